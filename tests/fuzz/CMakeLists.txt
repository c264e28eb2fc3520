rulec_library(rulec_fuzz_target target.cpp LINK rulec_builtin rulec_command rulec_files)
rulec_gtest(findings_test findings_test.cpp LINK rulec_fuzz_target)

# Every build compiles the entry point, so that it cannot rot.
add_library(rulec_fuzz_entry OBJECT fuzzer.cpp)
target_link_libraries(rulec_fuzz_entry PUBLIC rulec_fuzz_target)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE rulec_fuzz_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
