rulec_library(rulec_analyses
  duplicates.cpp equal_elements.cpp holders.cpp inlining_growth.cpp jumps.cpp offsets.cpp signs.cpp
  stored_bytes.cpp value_groups.cpp value_names.cpp watchers.cpp
  LINK rulec_ir)
