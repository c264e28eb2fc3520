find_path(ZLIB_INCLUDE_DIR zlib.h REQUIRED)
find_library(ZLIB_LIBRARY NAMES libz.a z REQUIRED)

rulec_library(rulec_validate comparison.cpp feeds.cpp npz.cpp reference.cpp validate.cpp zip.cpp
              LINK rulec_driver rulec_execute rulec_prepare PRIVATE rulec_eval rulec_format "${ZLIB_LIBRARY}")
target_include_directories(rulec_validate SYSTEM PRIVATE "${ZLIB_INCLUDE_DIR}")
