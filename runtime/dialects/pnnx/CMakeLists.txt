rulec_library(
  rulec_pnnx convention.cpp dialect.cpp expression_influence.cpp format.cpp last_operand.cpp lines.cpp numerics.cpp
  op_table.cpp reader.cpp script.cpp spelling.cpp traced_sizes.cpp writer.cpp
  LINK rulec_files rulec_ir rulec_zip)
