rulec_library(rulec_translation loop_ranks.cpp signature_choice.cpp translation.cpp LINK rulec_ir PRIVATE rulec_bodies)
