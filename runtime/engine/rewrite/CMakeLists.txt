rulec_library(rulec_rewrite
  constant_dtype.cpp local_rewrite.cpp match_context.cpp node_builder.cpp node_recipes.cpp property_edits.cpp
  rewrite.cpp rewrite_dead_nodes.cpp rewrite_names.cpp rewrite_order.cpp rewrite_progress.cpp staged_subgraphs.cpp type_function.cpp
  LINK rulec_analyses)
