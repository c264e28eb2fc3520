rulec_library(rulec_lint constant_guards.cpp lint.cpp meaning.cpp subsumption.cpp
              LINK rulec_compiler rulec_probe rulec_testing)
