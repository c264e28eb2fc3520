# rulec_add_bodies(STACK)
#
# Compiles the .rules files in the stack's folder `bodies` into `rulec::rules::STACKBodies(dialect)`.
#
# The compiler needs the stack, and the stack needs its bodies. So they join only at the last link, which
# is not that of an archive, nor that of the compiler itself.
function(rulec_add_bodies stack)
  set(sources "${CMAKE_CURRENT_SOURCE_DIR}/${stack}/bodies")
  file(GLOB files CONFIGURE_DEPENDS "${sources}/*.rules" "${CMAKE_CURRENT_SOURCE_DIR}/*.rules")
  cmake_path(RELATIVE_PATH sources BASE_DIRECTORY "${rulec_SOURCE_DIR}")
  set(name ${stack}Bodies)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${stack}")
  add_custom_command(
    OUTPUT "${folder}/${name}.cpp" "${folder}/${name}.h"
    COMMAND rulec-bodies ${name} "${sources}" "${folder}"
    DEPENDS rulec-bodies ${files}
    WORKING_DIRECTORY "${rulec_SOURCE_DIR}"
    COMMENT "Compiling the bodies of ${stack}"
    VERBATIM)

  set(library rulec_${stack}_bodies)
  rulec_library(${library} "${folder}/${name}.cpp" LINK rulec_interpreter)
  if(NOT stack STREQUAL onnx)
    target_link_libraries(${library} PRIVATE rulec_onnx)
  endif()
  set(is_archive "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,STATIC_LIBRARY>")
  set(is_compiler "$<STREQUAL:$<TARGET_PROPERTY:NAME>,rulec-bodies>")
  target_link_libraries(rulec_${stack} INTERFACE "$<$<NOT:$<OR:${is_archive},${is_compiler}>>:${library}>")
endfunction()
