rulec_library(rulec_fuzz_target fuzzer.cpp target.cpp LINK rulec_builtin rulec_command rulec_format)
rulec_gtest(findings_test findings_test.cpp LINK rulec_fuzz_target)

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE rulec_fuzz_target)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
