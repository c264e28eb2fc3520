rulec_library(rulec_explain cause.cpp explanation.cpp facts.cpp misses.cpp LINK rulec_driver rulec_probe)
