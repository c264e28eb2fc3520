rulec_library(rulec_check
  calls.cpp check.cpp checker.cpp constraints.cpp declarations.cpp exclusivity.cpp expr_builder.cpp
  expressions.cpp host_functions.cpp op_calls.cpp op_signature.cpp operators.cpp options.cpp overloads.cpp patterns.cpp
  op_declarations.cpp op_results.cpp
  primitive.cpp rules.cpp type.cpp variant.cpp
  appends.cpp loops.cpp statements.cpp subgraphs.cpp
  element_patterns.cpp pattern_items.cpp text_patterns.cpp
  descriptions.cpp properties.cpp
  LINK rulec_syntax rulec_runtime)
