rulec_library(rulec_registry registry.cpp
  LINK rulec_files
  PRIVATE rulec_custom rulec_mnn rulec_onnx rulec_pnnx rulec_tflite rulec_webdnn)
