rulec_library(rulec_testing compare.cpp compare_data.cpp diff.cpp examples.cpp rule_tests.cpp
              LINK rulec_compiler rulec_driver rulec_graph_text PRIVATE rulec_explain rulec_trace)
