rulec_library(rulec_onnx_evaluate
  call.cpp einsum.cpp elementwise.cpp evaluate.cpp generators.cpp movement.cpp narrow_floats.cpp reductions.cpp
  selection.cpp wide_steps.cpp
  LINK rulec_kernels rulec_ir)
