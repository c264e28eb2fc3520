rulec_library(rulec_custom custom.cpp LINK rulec_ir)
