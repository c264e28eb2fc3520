rulec_library(rulec_files
  access.cpp files.cpp format.cpp origin.cpp output_lock.cpp scratch_folder.cpp temporary.cpp transaction.cpp
  LINK rulec_ir)
