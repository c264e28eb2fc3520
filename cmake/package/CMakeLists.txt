# Stands at the top of the tarball, so that FetchContent can take rulec ready-built.
find_package(rulec CONFIG REQUIRED GLOBAL PATHS "${CMAKE_CURRENT_LIST_DIR}" NO_DEFAULT_PATH)
