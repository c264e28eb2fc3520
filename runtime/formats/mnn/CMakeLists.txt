rulec_library(rulec_mnn
  attribute_list.cpp blob.cpp catalog.cpp guide.cpp inference.cpp mnn.cpp properties.cpp reader.cpp side_file.cpp
  writer.cpp
  LINK rulec_format PRIVATE rulec_flatbuffer rulec_eval)
