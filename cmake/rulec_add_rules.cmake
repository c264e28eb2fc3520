# rulec_add_rules(TARGET FILES a.rules... [NAME name])
#
# A static library of the rules in FILES, compiled to C++. Whatever links it can include "NAME.h" and call
# rulec::rules::NAME(dialect). NAME defaults to TARGET, made into a C++ name. The code is generated anew when
# one of the files changes, or one that they import.
function(rulec_add_rules target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAME FILES)
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_FILES)
    message(FATAL_ERROR "usage: rulec_add_rules(TARGET FILES a.rules... [NAME name])")
  endif()
  if(NOT DEFINED arg_NAME)
    string(MAKE_C_IDENTIFIER "${target}" arg_NAME)
  endif()

  # The generated code records paths as rulec is given them, so they must not depend on the machine.
  set(absolute_files "")
  set(relative_files "")
  foreach(file IN LISTS arg_FILES)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND absolute_files "${file}")
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    list(APPEND relative_files "${file}")
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.generated")
  set(base "${folder}/${arg_NAME}")
  # Many rule files make several sources, which compile side by side and of which an edit changes few.
  set(sources "${base}.cpp")
  list(LENGTH arg_FILES file_count)
  if(file_count GREATER 4)
    foreach(part RANGE 1 6)
      list(APPEND sources "${base}.${part}.cpp")
    endforeach()
  endif()
  list(LENGTH sources part_count)

  add_custom_command(
    OUTPUT ${sources} "${base}.h"
    COMMAND rulec::generator --emit-cpp -o "${folder}" --name "${arg_NAME}" --depfile "${base}.d"
            --parts ${part_count} -- ${relative_files}
    DEPENDS rulec::generator ${absolute_files}
    DEPFILE "${base}.d"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Compiling the rules of ${target}"
    VERBATIM)

  add_library(${target} STATIC ${sources} "${base}.h")
  # The parts reuse each other's local names.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} PUBLIC rulec::runtime)
endfunction()
