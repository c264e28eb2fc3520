rulec_library(rulec_plan
  decision_tree.cpp early_guards.cpp excerpt.cpp function_builder.cpp lower_each.cpp lower_expression.cpp
  lower_pattern.cpp plan.cpp tree_entries.cpp unread_lists.cpp
  LINK rulec_check)
