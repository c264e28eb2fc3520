rulec_gtest(syntax_test diagnostics_test.cpp dump.cpp errors_test.cpp tree_test.cpp
            LINK rulec_syntax rulec_test_support)
target_compile_definitions(
  syntax_test PRIVATE RULEC_GENERATED_PARSER="${rulec_BINARY_DIR}/grammar/generated/grammar/RulesParser.cpp")
