rulec_library(rulec_dump checked.cpp listing.cpp plan.cpp selection.cpp LINK rulec_plan PRIVATE rulec_graph_text)
