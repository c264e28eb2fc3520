add_subdirectory(guides)

rulec_library(
  rulec_verify
  agreement.cpp builder.cpp counterexample.cpp description.cpp edit_limits.cpp edit_structure.cpp edit_values.cpp
  follow_hint.cpp hints.cpp instance.cpp isolate.cpp judge.cpp loaded.cpp numbers.cpp overlap.cpp pairs.cpp search.cpp
  settle.cpp skeleton.cpp sketching.cpp subject.cpp verify.cpp
  LINK rulec_compiler
  PRIVATE rulec_bodies rulec_graph_text rulec_guides rulec_probe rulec_registry rulec_testing rulec_validate)
