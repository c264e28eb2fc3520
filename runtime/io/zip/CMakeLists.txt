rulec_library(rulec_zip directory.cpp move.cpp read.cpp write.cpp LINK rulec_support PRIVATE rulec_zlib)
target_compile_definitions(rulec_zip PRIVATE ZLIB_CONST)
