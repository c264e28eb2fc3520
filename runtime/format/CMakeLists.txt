rulec_library(rulec_format files.cpp format.cpp LINK rulec_ir)
