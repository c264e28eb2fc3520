rulec_library(rulec_guides
  guides.cpp mnn/guide.cpp onnx/arithmetic.cpp onnx/guide.cpp onnx/movement.cpp tflite/guide.cpp
  LINK rulec_ir)
