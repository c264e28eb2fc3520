rulec_library(rulec_draft draft.cpp region.cpp LINK rulec_check rulec_graph_text)
