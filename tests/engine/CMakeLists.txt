rulec_gtest(engine_test driver_test.cpp graph_test.cpp rewrite_test.cpp toy_dialect.cpp value_groups_test.cpp
  LINK rulec_driver)
