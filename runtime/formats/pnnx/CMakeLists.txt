rulec_library(
  rulec_pnnx archive.cpp dialect.cpp format.cpp lines.cpp op_table.cpp reader.cpp spelling.cpp writer.cpp
  LINK rulec_format rulec_ir PRIVATE rulec_zlib)
