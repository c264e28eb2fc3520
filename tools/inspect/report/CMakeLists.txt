rulec_library(rulec_report drawing.cpp page.cpp report.cpp LINK rulec_trace PRIVATE rulec_files)
