rulec_library(rulec_interpreter interpreter.cpp LINK rulec_rewrite)
