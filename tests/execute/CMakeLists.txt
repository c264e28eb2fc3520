rulec_gtest(execute_test executor_test.cpp LINK rulec_execute rulec_kernels rulec_onnx)
