rulec_library(rulec_tensor dtype.cpp tensor.cpp LINK rulec_support)
