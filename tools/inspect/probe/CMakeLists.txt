rulec_library(rulec_probe spell_word.cpp stepper.cpp walker.cpp LINK rulec_graph_text rulec_plan)
