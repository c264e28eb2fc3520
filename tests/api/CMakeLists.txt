foreach(name device engine)
  rulec_add_rules(${name}_rules FILES ${name}.rules)
  rulec_configure_target(${name}_rules)
  target_compile_options(${name}_rules PRIVATE -O0)
endforeach()

rulec_gtest(api_test device_test.cpp files_test.cpp options_test.cpp own_ir_test.cpp
            LINK device_rules engine_rules rulec::compiler)

foreach(program client front)
  add_executable(api_${program} ${program}.cpp)
  rulec_configure_target(api_${program})
  target_link_libraries(api_${program} PRIVATE rulec::builtin rulec::compiler)
endforeach()
