rulec_library(rulec_translation signature_choice.cpp translation.cpp LINK rulec_ir PRIVATE rulec_bodies)
