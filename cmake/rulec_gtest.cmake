find_package(GTest CONFIG REQUIRED)

# rulec_gtest(NAME sources... [LINK libraries...])
#
# A GoogleTest program, run as one CTest test. RULEC_SOURCE_DIR is the repository's root, as a string.
function(rulec_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  rulec_configure_target(${name})
  # Optimizing assertions takes far longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE RULEC_SOURCE_DIR="${rulec_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_LINK} GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name})
endfunction()
