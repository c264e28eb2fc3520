rulec_library(rulec_webdnn numerics.cpp webdnn.cpp LINK rulec_ir)
