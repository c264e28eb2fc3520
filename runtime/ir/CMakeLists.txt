rulec_library(rulec_ir
  arguments.cpp arithmetic.cpp attribute.cpp describe.cpp dim.cpp dim_polynomial.cpp effects.cpp element_count.cpp
  enumeration.cpp functions.cpp geometry.cpp graph.cpp inference.cpp influence.cpp influence_table.cpp layer_influence.cpp
  memo.cpp model.cpp naming.cpp node_order.cpp op_body.cpp properties.cpp quoting.cpp shapes.cpp
  call_convention.cpp executor.cpp input_sizes.cpp preparation.cpp stored_source.cpp symbolic_elements.cpp type.cpp
  values_by_name.cpp
  LINK rulec_support rulec_tensor rulec_kernels)
