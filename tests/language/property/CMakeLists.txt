rulec_add_rules(property_rules FILES features.rules)
rulec_add_rules(asking_rules FILES asking.rules)
rulec_add_rules(idle_rules FILES idle.rules)
rulec_add_rules(marking_rules FILES marking.rules)

# A library, so that the brute force is optimized.
rulec_library(
  rulec_property_support
  auditor.cpp invariants.cpp naive_matcher.cpp random_graph.cpp referee.cpp text.cpp trace.cpp tree_walk.cpp
  LINK rulec_check rulec_graph_text rulec_onnx)

rulec_gtest(
  property_test
  idle_rules_test.cpp marking_test.cpp property_test.cpp shortcuts_test.cpp
  LINK asking_rules idle_rules marking_rules property_rules rulec_builtin rulec_compiler rulec_property_support)
