rulec_library(rulec_html_report drawing.cpp page.cpp report.cpp LINK rulec_trace PRIVATE rulec_format)
