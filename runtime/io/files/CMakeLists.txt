rulec_library(rulec_format
  access.cpp files.cpp format.cpp op_guide.cpp origin.cpp output_lock.cpp temporary.cpp transaction.cpp
  LINK rulec_ir)
