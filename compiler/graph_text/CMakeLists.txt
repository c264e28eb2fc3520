rulec_library(rulec_graph_text
  formats.cpp graph_format.cpp read_argument.cpp read_call.cpp read_tensor.cpp read_type.cpp reader.cpp
  LINK rulec_files rulec_printing rulec_rewrite rulec_syntax PRIVATE rulec_registry)
