# find_package(rulec) gives rulec_add_rules(), the program rulec::rulec, and the libraries rulec::runtime,
# rulec::builtin, rulec::compiler and one for each format, such as rulec::onnx.

if(CMAKE_VERSION VERSION_LESS 3.25)
  set(rulec_FOUND FALSE)
  set(rulec_NOT_FOUND_MESSAGE "rulec needs CMake 3.25 or later")
  return()
endif()
cmake_policy(VERSION 3.25)

get_filename_component(_rulec_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(rulec_RULES_DIR "${_rulec_prefix}/share/rulec/rules")
include("${CMAKE_CURRENT_LIST_DIR}/rulec_add_rules.cmake")
if(TARGET rulec::rulec)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)

foreach(_rulec_name rulec generator)
  add_executable(rulec::${_rulec_name} IMPORTED)
  set_target_properties(rulec::${_rulec_name} PROPERTIES IMPORTED_LOCATION "${_rulec_prefix}/bin/rulec")
endforeach()

# The archives are all that the library needs, in the order in which to link them.
function(_rulec_import name)
  list(TRANSFORM ARGN PREPEND "${_rulec_prefix}/lib/rulec/" OUTPUT_VARIABLE archives)
  add_library(rulec::${name} INTERFACE IMPORTED)
  target_compile_features(rulec::${name} INTERFACE cxx_std_20)
  target_include_directories(rulec::${name} INTERFACE "${_rulec_prefix}/include"
                                                      "${_rulec_prefix}/include/rulec/private")
  target_link_libraries(rulec::${name} INTERFACE ${archives} Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(rulec::${name} INTERFACE LINKER:--gc-sections)
  # Validation loads ONNX Runtime from there.
  if("librulec_onnx.a" IN_LIST ARGN)
    target_link_options(rulec::${name} INTERFACE "LINKER:-rpath,${_rulec_prefix}/lib/rulec")
  endif()
endfunction()
include("${CMAKE_CURRENT_LIST_DIR}/rulecLibraries.cmake")
