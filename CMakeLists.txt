cmake_minimum_required(VERSION 3.26)
# C is enabled because LLVM's package file probes for its dependencies with it.
project(rulec VERSION 0.1.0 LANGUAGES C CXX)

option(RULEC_BUILD_TESTS "Build rulec's tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/rulec_library.cmake)
include(cmake/rulec_antlr_generate.cmake)
include(cmake/rulec_add_rules.cmake)

add_subdirectory(runtime)
add_subdirectory(grammar)
add_subdirectory(compiler)

if(RULEC_BUILD_TESTS)
  enable_testing()
  include(cmake/rulec_gtest.cmake)
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(tests/python_module)
endif()
