rulec_library(
  rulec_syntax
  divisor_comment.cpp expression_builder.cpp item_parser.cpp layout.cpp lexer.cpp literals.cpp
  operators.cpp parse.cpp syntax_error.cpp
  LINK rulec_source rulec_tensor PRIVATE rulec_grammar)
