rulec_gtest(kernels_test kernel_test.cpp LINK rulec_kernels)
