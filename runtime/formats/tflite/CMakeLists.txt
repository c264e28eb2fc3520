rulec_library(rulec_tflite
  catalog.cpp guide.cpp inference.cpp metadata.cpp op_versions.cpp quantization.cpp reader.cpp
  subgraph_writer.cpp tflite.cpp writer.cpp
  LINK rulec_format PRIVATE rulec_flatbuffer rulec_eval rulec_zip)
