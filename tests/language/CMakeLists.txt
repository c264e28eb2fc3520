file(GLOB language_rules CONFIGURE_DEPENDS rules/*.rules)
rulec_add_rules(language_rules FILES ${language_rules})
rulec_add_rules(order_rules FILES order/a.rules order/b.rules order/faulty.rules order/passes.rules)
rulec_add_rules(partner_rules FILES order/partner.rules)
foreach(target language_rules order_rules partner_rules)
  # Generated code must pass our own warnings. Optimizing it would take far longer than running it.
  rulec_configure_target(${target})
  target_compile_options(${target} PRIVATE -O0)
endforeach()

rulec_gtest(
  language_test
  compile.cpp docs_test.cpp mistakes_test.cpp order_test.cpp rules_test.cpp
  LINK language_rules order_rules partner_rules rulec_builtin rulec_compiler rulec_test_support rulec_testing)

add_subdirectory(property)
