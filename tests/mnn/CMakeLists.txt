rulec_gtest(mnn_test file_test.cpp LINK rulec_flatbuffer rulec_mnn)
