# Built for the stable ABI, so that it loads in a Python other than the one whose headers were found.
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.SABIModule)
Python_add_library(rulec_probe MODULE USE_SABI 3.9 WITH_SOABI probe.cpp)
rulec_configure_target(rulec_probe)
target_link_libraries(rulec_probe PRIVATE rulec_builtin rulec_onnx)
