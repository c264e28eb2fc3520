rulec_library(rulec_interpreter image.cpp interpreter.cpp machine.cpp module.cpp LINK rulec_builtins)
