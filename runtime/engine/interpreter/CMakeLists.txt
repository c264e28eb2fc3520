rulec_library(rulec_interpreter image.cpp interpreter.cpp module.cpp thunks.cpp LINK rulec_builtins)
