rulec_library(rulec_tflite
  catalog.cpp memory_plan.cpp metadata.cpp numerics.cpp op_versions.cpp preparation.cpp quantization.cpp
  quantization_flow.cpp reader.cpp requantization.cpp result_types.cpp sizes.cpp stored_tensors.cpp
  subgraph_writer.cpp tail.cpp tflite.cpp writer.cpp
  LINK rulec_files PRIVATE rulec_flatbuffer rulec_kernels rulec_zip)
