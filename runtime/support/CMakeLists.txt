rulec_library(rulec_support limits.cpp name.cpp LINK rulec_llvm rulec_fmt)
