rulec_library(rulec_flatbuffer decode.cpp encode.cpp flatten.cpp layout.cpp table.cpp LINK rulec_ir)
