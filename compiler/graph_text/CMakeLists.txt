rulec_library(
  rulec_graph_text
  excerpt.cpp graph_format.cpp printer.cpp read_argument.cpp read_call.cpp read_tensor.cpp read_type.cpp reader.cpp
  spelling.cpp
  LINK rulec_format rulec_rewrite rulec_syntax)
