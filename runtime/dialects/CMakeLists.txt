# The one list of inference stacks. Each has a folder NAME here, with a library rulec_NAME that defines
# `rulec::stacks::NAME()` (see stack.h). Messages name their files' extensions in this order.
set(stacks onnx tflite mnn pnnx webdnn custom)

foreach(stack IN LISTS stacks)
  add_subdirectory(${stack})
endforeach()
add_subdirectory(registry)
