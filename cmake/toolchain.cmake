# How every target of the project is compiled and linked.

include(CheckLinkerFlag)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# A target is compiled as one file, which halves the build, since headers are most of what a compiler reads.
option(RULEC_UNITY_BUILD "Compile each of rulec's targets as one file" ON)
set(CMAKE_UNITY_BUILD ${RULEC_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON) # So that checkouts can share a compiler cache.
# GCC takes a source that such a file includes for a header, in which an unnamed namespace would be a fault.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# The libraries also go into Python modules, which share a process with other copies of ONNX and protobuf.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Clang's sanitizers are archives too, and must export their allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_link_options(LINKER:--exclude-libs,ALL)
endif()

add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

find_program(RULEC_CCACHE ccache)
if(RULEC_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these settings it caches nothing that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER "${RULEC_CCACHE}" sloppiness=pch_defines,time_macros depend_mode=true)
endif()

check_linker_flag(CXX -fuse-ld=lld RULEC_HAVE_LLD)
if(RULEC_HAVE_LLD)
  add_link_options(-fuse-ld=lld)
endif()
