rulec_gtest(ir_test dim_test.cpp geometry_test.cpp tensor_test.cpp LINK rulec_ir)
