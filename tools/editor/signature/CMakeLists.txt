rulec_library(rulec_signature signature.cpp LINK rulec_ir PRIVATE rulec_compiler)
