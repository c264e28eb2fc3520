rulec_library(rulec_tensor dtype.cpp element_memory.cpp tensor.cpp LINK rulec_support)
