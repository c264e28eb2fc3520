rulec_library(rulec_files
  access.cpp files.cpp format.cpp origin.cpp output_lock.cpp temporary.cpp transaction.cpp
  LINK rulec_ir)
