rulec_library(rulec_check
  appends.cpp calls.cpp check.cpp checker.cpp constraints.cpp declarations.cpp descriptions.cpp element_patterns.cpp
  exclusivity.cpp expr_builder.cpp expressions.cpp host_functions.cpp loops.cpp node_function.cpp op_bodies.cpp
  op_calls.cpp op_declarations.cpp
  op_results.cpp op_signature.cpp operators.cpp options.cpp overloads.cpp pattern_items.cpp patterns.cpp primitive.cpp
  properties.cpp rules.cpp statements.cpp subgraphs.cpp text_patterns.cpp type.cpp variant.cpp
  LINK rulec_syntax rulec_runtime)
