rulec_library(rulec_rewrite
  constant_dtype.cpp duplicate_table.cpp inlining_growth.cpp jump_table.cpp match_context.cpp node_builder.cpp
  offset_table.cpp rewrite.cpp rewrite_dead_nodes.cpp rewrite_names.cpp rewrite_order.cpp rewrite_progress.cpp
  sign_table.cpp size_table.cpp
  LINK rulec_ir)
