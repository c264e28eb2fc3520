rulec_library(rulec_trace change.cpp cycle.cpp LINK rulec_driver rulec_printing)
