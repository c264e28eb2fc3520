rulec_library(rulec_onnx_evaluate
  call.cpp elementwise.cpp evaluate.cpp generators.cpp movement.cpp reductions.cpp
  LINK rulec_eval rulec_ir)
