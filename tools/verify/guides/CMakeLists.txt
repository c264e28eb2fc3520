# A stack has a guide if there is a NAME/guide.cpp here, which defines `const OpGuide& rulec::guides::NAME()`.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.cpp)
list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE stacks)
list(REMOVE_DUPLICATES stacks)

rulec_library(rulec_guides generic.cpp guides.cpp proposals.cpp ${sources} LINK rulec_ir PRIVATE rulec_kernels rulec_mnn rulec_onnx_ops rulec_registry rulec_tflite)
rulec_name_list(rulec_guides guides.inc RULEC_GUIDE ${stacks})
