rulec_library(rulec_explain cause.cpp declines.cpp explanation.cpp facts.cpp misses.cpp unevaluated.cpp LINK rulec_driver rulec_probe)
