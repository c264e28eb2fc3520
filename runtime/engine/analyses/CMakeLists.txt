rulec_library(rulec_analyses
  duplicates.cpp inlining_growth.cpp jumps.cpp offsets.cpp signs.cpp sizes.cpp
  LINK rulec_ir)
