rulec_gtest(tflite_test file_test.cpp quantization_test.cpp
            LINK rulec_builtin rulec_command rulec_compiler rulec_flatbuffer rulec_testing rulec_tflite)
