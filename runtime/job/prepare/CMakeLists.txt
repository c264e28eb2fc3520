rulec_library(rulec_prepare prepare.cpp sizes.cpp LINK rulec_ir
              PRIVATE rulec_onnx rulec_tflite)
