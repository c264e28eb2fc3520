rulec_library(rulec_driver
  budget.cpp driver.cpp pass_order.cpp rule_selection.cpp run_log.cpp settings.cpp worklist.cpp
  LINK rulec_rewrite)
