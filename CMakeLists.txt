cmake_minimum_required(VERSION 3.25)
# C is enabled because LLVM's package file probes for its dependencies with it.
project(rulec VERSION 0.1.0 LANGUAGES C CXX)

string(COMPARE NOTEQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" rulec_is_embedded)

option(RULEC_BUILD_TESTS "Build rulec's tests" ${PROJECT_IS_TOP_LEVEL})
option(RULEC_BUILD_PYTHON "Build the Python module" ${RULEC_BUILD_TESTS})
option(RULEC_FETCH_DEPENDENCIES "Install the libraries that rulec needs into .deps/" ${rulec_is_embedded})
set(RULEC_BUNDLED "${rulec_SOURCE_DIR}/.deps/bundled")

# Another project builds only what it links.
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ${rulec_is_embedded})

include(cmake/fetch_dependencies.cmake)
include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/rulec_library.cmake)
include(cmake/rulec_antlr_generate.cmake)
include(cmake/rulec_add_rules.cmake)
include(cmake/rulec_add_bodies.cmake)
include(cmake/rulec_embed_files.cmake)

# Here and in every folder, a subfolder may include only from those that are added before it.
add_subdirectory(runtime)
add_subdirectory(grammar)
add_subdirectory(compiler)
add_subdirectory(api)
add_subdirectory(tools)

if(PROJECT_IS_TOP_LEVEL)
  # All that is installed.
  add_custom_target(packaged)
  include(cmake/install.cmake)
endif()

if(RULEC_BUILD_TESTS)
  enable_testing()
  include(cmake/rulec_gtest.cmake)
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
