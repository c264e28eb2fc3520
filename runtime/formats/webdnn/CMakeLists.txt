rulec_library(rulec_webdnn webdnn.cpp LINK rulec_ir)
