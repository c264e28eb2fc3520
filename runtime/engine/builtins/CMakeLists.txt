rulec_library(rulec_builtins
  attributes.cpp describing.cpp
  building.cpp dims.cpp generated.cpp inlining.cpp items.cpp lists.cpp matching.cpp scalars.cpp sizes.cpp
  strings.cpp tensors.cpp values.cpp
  readers.cpp text_holes.cpp
  copier.cpp expanding.cpp subgraphs.cpp succession.cpp
  LINK rulec_bodies rulec_kernels)
