rulec_library(rulec_registry registry.cpp LINK rulec_format PRIVATE rulec_graph_text rulec_onnx)
