rulec_gtest(eval_test kernel_test.cpp LINK rulec_eval)
