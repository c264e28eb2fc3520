# One target for each third-party library.
# All are linked statically where an archive exists; docs/building.md says why.

find_package(Threads REQUIRED)

find_package(fmt 12 CONFIG REQUIRED)
add_library(rulec_fmt STATIC "${CMAKE_CURRENT_LIST_DIR}/fmt.cpp")
target_include_directories(rulec_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)

# The archives are named as files because the LLVMSupport target also links zlib and zstd, as shared
# libraries, for compression code that rulec never calls.
find_package(LLVM CONFIG REQUIRED)
add_library(rulec_llvm INTERFACE)
target_include_directories(rulec_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(rulec_llvm INTERFACE $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>
                                           Threads::Threads ${CMAKE_DL_LIBS})
add_library(rulec_llvm_lsp INTERFACE)
target_link_libraries(rulec_llvm_lsp INTERFACE $<TARGET_FILE:LLVMSupportLSP> rulec_llvm)

# For zip archives.
find_path(ZLIB_HEADER_DIR zlib.h REQUIRED)
find_library(ZLIB_ARCHIVE NAMES libz.a z REQUIRED)
add_library(rulec_zlib INTERFACE)
target_include_directories(rulec_zlib SYSTEM INTERFACE "${ZLIB_HEADER_DIR}")
target_link_libraries(rulec_zlib INTERFACE "${ZLIB_ARCHIVE}")

# Not every package of ANTLR's runtime has a CMake file.
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_LIBRARY NAMES libantlr4-runtime.a antlr4-runtime REQUIRED)
add_library(rulec_antlr INTERFACE)
target_include_directories(rulec_antlr SYSTEM INTERFACE "${ANTLR_INCLUDE_DIR}")
target_compile_definitions(rulec_antlr INTERFACE ANTLR4CPP_STATIC)
target_link_libraries(rulec_antlr INTERFACE "${ANTLR_LIBRARY}" Threads::Threads)

# ONNX's package file names protobuf's targets but does not always look for them.
find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)
add_library(rulec_libonnx INTERFACE)
target_link_libraries(rulec_libonnx INTERFACE ONNX::onnx)
