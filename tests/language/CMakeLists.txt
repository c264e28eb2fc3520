file(GLOB language_rules CONFIGURE_DEPENDS rules/*.rules)
rulec_add_rules(language_rules FILES ${language_rules})
rulec_add_rules(order_rules FILES order/a.rules order/b.rules order/faulty.rules order/passes.rules)
rulec_add_rules(partner_rules FILES order/partner.rules)

# Each is compiled on its own, as its user would.
file(GLOB example_files CONFIGURE_DEPENDS "${rulec_SOURCE_DIR}/examples/passes/*.rules")
foreach(file IN LISTS example_files)
  cmake_path(GET file STEM stem)
  rulec_add_rules(example_${stem} FILES "${file}")
  list(APPEND example_passes ${stem})
  list(APPEND example_rules example_${stem})
endforeach()

include(docs_rules.cmake)
set(docs_folder "${CMAKE_CURRENT_BINARY_DIR}/docs")
rulec_add_docs_rules("${docs_folder}")

# Generated code must pass our own warnings. Optimizing it would take far longer than running it.
rulec_precompile(rulec_matcher_headers <runtime/engine/builtins/builtins.h> <runtime/engine/builtins/generated.h>)
rulec_configure_target(rulec_matcher_headers)
target_compile_options(rulec_matcher_headers PRIVATE -O0)
foreach(target language_rules order_rules partner_rules ${docs_rules} ${example_rules})
  rulec_configure_target(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM rulec_matcher_headers)
endforeach()

rulec_gtest(
  language_test
  compile.cpp docs_test.cpp image_test.cpp mistakes_test.cpp order_test.cpp rules_test.cpp
  LINK language_rules order_rules partner_rules ${docs_rules} rulec_builtin rulec_compiler rulec_test_support
       rulec_testing)
rulec_name_list(language_test docs_rules.inc RULEC_EXAMPLE ${docs_rules})
target_compile_definitions(language_test PRIVATE RULEC_DOCS_RULES="${docs_folder}")

rulec_gtest(example_passes_test compile.cpp example_passes_test.cpp
            LINK ${example_rules} rulec_compiler rulec_lint rulec_test_support rulec_testing)
rulec_name_list(example_passes_test example_passes.inc RULEC_PASS ${example_passes})

add_subdirectory(property)
