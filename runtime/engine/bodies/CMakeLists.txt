rulec_library(rulec_bodies evaluate.cpp expander.cpp infer.cpp influence.cpp translate.cpp
              LINK rulec_rewrite)
