find_package(GTest CONFIG REQUIRED)

add_custom_target(test_programs)

# Optimizing assertions takes far longer than running them. A precompiled header needs the same options.
set(rulec_test_options -O0 -fPIC)
rulec_precompile(rulec_test_headers <gmock/gmock.h>)
target_compile_options(rulec_test_headers PRIVATE ${rulec_test_options})
target_link_libraries(rulec_test_headers PRIVATE GTest::gmock)

# rulec_gtest(NAME sources... [LINK libraries...])
#
# A GoogleTest program, run as one CTest test. RULEC_SOURCE_DIR is the repository's root, as a string.
function(rulec_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  rulec_configure_target(${name})
  target_compile_options(${name} PRIVATE ${rulec_test_options})
  target_precompile_headers(${name} REUSE_FROM rulec_test_headers)
  target_compile_definitions(${name} PRIVATE RULEC_SOURCE_DIR="${rulec_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_LINK} GTest::gmock_main)
  add_dependencies(test_programs ${name})
  add_test(NAME ${name} COMMAND ${name})
  # These tests need nothing but the build, so none has a reason not to run.
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "  SKIPPED ;DISABLED TEST;Running 0 tests")
endfunction()
