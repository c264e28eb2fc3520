rulec_add_rules(engine_rules FILES engine.rules)
rulec_configure_target(engine_rules)
target_compile_options(engine_rules PRIVATE -O0)

rulec_gtest(api_test files_test.cpp options_test.cpp own_ir_test.cpp LINK engine_rules rulec::compiler)

foreach(program client front)
  add_executable(api_${program} ${program}.cpp)
  rulec_configure_target(api_${program})
  target_link_libraries(api_${program} PRIVATE rulec::builtin rulec::compiler)
endforeach()
