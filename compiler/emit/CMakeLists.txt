rulec_library(rulec_emit bytecode.cpp cpp.cpp cpp_function.cpp cpp_text.cpp LINK rulec_plan rulec_interpreter)
