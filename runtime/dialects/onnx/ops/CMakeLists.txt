# A library of its own, without ONNX's headers, so that an edit of an op compiles quickly.
rulec_library(rulec_onnx_ops
  activations.cpp arithmetic.cpp casts.cpp constants.cpp control_flow.cpp convolution.cpp einsum.cpp generators.cpp
  indexing.cpp linear_algebra.cpp logic.cpp normalization.cpp other_domains.cpp padding.cpp quantization.cpp
  random.cpp rearranging.cpp record.cpp reductions.cpp reshaping.cpp sampling.cpp selection.cpp sequences.cpp
  slicing.cpp time_series.cpp transcendental.cpp support/call.cpp support/corrections.cpp support/defaults.cpp
  support/elementwise.cpp support/site.cpp support/wide_steps.cpp ../dtypes.cpp
  LINK rulec_kernels rulec_ir)
