rulec_library(rulec_source diagnostics.cpp print.cpp sources.cpp text.cpp LINK rulec_support)
