rulec_library(rulec_tflite
  catalog.cpp guide.cpp inference.cpp memory_plan.cpp metadata.cpp numerics.cpp op_versions.cpp
  quantization.cpp quantization_flow.cpp reader.cpp sizes.cpp subgraph_writer.cpp tail.cpp tflite.cpp writer.cpp
  LINK rulec_format PRIVATE rulec_flatbuffer rulec_eval rulec_zip)
