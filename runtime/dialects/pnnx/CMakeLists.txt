rulec_library(
  rulec_pnnx dialect.cpp expression_influence.cpp format.cpp inference.cpp lines.cpp numerics.cpp op_table.cpp
  reader.cpp script.cpp spelling.cpp traced_sizes.cpp writer.cpp
  LINK rulec_files rulec_ir rulec_zip)
