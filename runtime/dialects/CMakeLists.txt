# The one list of inference stacks. Each has a folder NAME here, with a library rulec_NAME that defines
# `rulec::stacks::NAME()` (see stack.h). Messages name their files' extensions in this order.
set(stacks onnx tflite mnn pnnx webdnn custom)
set_property(GLOBAL PROPERTY RULEC_STACKS ${stacks})

foreach(stack IN LISTS stacks)
  add_subdirectory(${stack})
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${stack}/bodies")
    rulec_add_bodies(${stack})
  endif()
endforeach()
add_subdirectory(registry)
