rulec_library(rulec_lint constant_guards.cpp file_order.cpp lint.cpp meaning.cpp rival_index.cpp subsumption.cpp
              LINK rulec_compiler rulec_explain rulec_probe rulec_testing PRIVATE rulec_guides rulec_verify)
