rulec_gtest(pnnx_test file_test.cpp LINK rulec_command rulec_pnnx)
