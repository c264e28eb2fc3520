# rulec_embed_files(TARGET NAME paths...)
#
# Lets the sources of TARGET include NAME, the elements of an array with the path and the text of each file.
function(rulec_embed_files target name)
  string(REPLACE "${rulec_SOURCE_DIR}/" "" paths "${ARGN}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.texts")
  add_custom_command(
    OUTPUT "${folder}/${name}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${folder}/${name}" "-DFILES=${paths}" -P cmake/embed_files.cmake
    DEPENDS ${ARGN} "${rulec_SOURCE_DIR}/cmake/embed_files.cmake"
    WORKING_DIRECTORY "${rulec_SOURCE_DIR}"
    VERBATIM)
  target_sources(${target} PRIVATE "${folder}/${name}")
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()
