rulec_library(rulec_source diagnostics.cpp print.cpp sources.cpp LINK rulec_support)
