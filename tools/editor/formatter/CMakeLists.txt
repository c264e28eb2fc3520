rulec_library(rulec_formatter formatter.cpp lines.cpp LINK rulec_syntax PRIVATE rulec_grammar)
