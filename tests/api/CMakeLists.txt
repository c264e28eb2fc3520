rulec_add_rules(engine_rules FILES engine.rules)
rulec_configure_target(engine_rules)
target_compile_options(engine_rules PRIVATE -O0)

rulec_gtest(api_test files_test.cpp own_ir_test.cpp LINK engine_rules rulec::compiler)

add_executable(api_client client.cpp)
rulec_configure_target(api_client)
target_link_libraries(api_client PRIVATE rulec::builtin rulec::compiler)
