rulec_library(rulec_printing excerpt.cpp printer.cpp regular.cpp spelling.cpp LINK rulec_ir)
