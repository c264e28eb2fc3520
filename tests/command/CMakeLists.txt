rulec_gtest(graph_text_test compare_test.cpp graph_text_test.cpp LINK rulec_registry rulec_testing)
rulec_gtest(command_test command_test.cpp rule_tests_test.cpp
            LINK rulec_builtin rulec_command rulec_compiler rulec_testing)
