rulec_library(rulec_format files.cpp format.cpp op_guide.cpp LINK rulec_ir)
