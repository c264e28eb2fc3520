rulec_library(rulec_registry guides.cpp registry.cpp
  LINK rulec_format
  PRIVATE rulec_custom rulec_graph_text rulec_mnn rulec_onnx rulec_pnnx rulec_tflite rulec_webdnn)
