rulec_library(rulec_support name.cpp LINK rulec_llvm rulec_fmt)
