rulec_gtest(onnx_test dialect_test.cpp encoder_test.cpp file_test.cpp round_trip_test.cpp
  LINK rulec_onnx rulec_onnx_ops rulec_libonnx)
