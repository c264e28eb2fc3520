rulec_add_rules(property_rules FILES features.rules)

# A library, so that the brute force is optimized.
rulec_library(
  rulec_property_support invariants.cpp naive_matcher.cpp random_graph.cpp referee.cpp trace.cpp tree_walk.cpp
  LINK rulec_check rulec_graph_text)

rulec_gtest(property_test property_test.cpp LINK property_rules rulec_compiler rulec_onnx rulec_property_support)
