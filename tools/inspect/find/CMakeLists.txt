rulec_library(rulec_find print_match.cpp query.cpp LINK rulec_explain PRIVATE rulec_grammar)
