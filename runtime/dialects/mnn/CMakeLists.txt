rulec_library(rulec_mnn
  attribute_list.cpp blob.cpp catalog.cpp fused_moves.cpp inference.cpp mnn.cpp numerics.cpp properties.cpp
  property_changes.cpp reader.cpp scales.cpp side_file.cpp writer.cpp
  LINK rulec_files PRIVATE rulec_flatbuffer rulec_kernels)
