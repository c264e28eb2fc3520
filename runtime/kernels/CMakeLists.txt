rulec_library(rulec_kernels
  elements.cpp elementwise.cpp indexing.cpp movement.cpp ops.cpp reader.cpp reduction.cpp shapes.cpp writer.cpp
  LINK rulec_tensor rulec_support)

# These hold the loops that every weight passes through, which GCC does not vectorize at -O2.
# GCC 12 can crash on a header that was precompiled at another level.
set_source_files_properties(ops.cpp reader.cpp writer.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
