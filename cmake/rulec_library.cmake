# Gives one of our own targets the include root and our warnings.
function(rulec_configure_target target)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${rulec_SOURCE_DIR}>")
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
endfunction()

# rulec_precompile(NAME headers...)
#
# A target whose precompiled headers others reuse, which saves a quarter of the build.
# Sources still include what they need.
function(rulec_precompile name)
  set(empty "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  file(CONFIGURE OUTPUT "${empty}" CONTENT "")
  add_library(${name} OBJECT "${empty}")
  target_link_libraries(${name} PRIVATE rulec_fmt rulec_llvm)
  target_precompile_headers(
    ${name} PRIVATE <algorithm> <array> <cmath> <deque> <functional> <map> <memory> <optional> <string> <variant>
    <vector> <fmt/format.h> <llvm/ADT/DenseSet.h> <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h>
    <llvm/ADT/StringMap.h> <llvm/Support/Error.h> ${ARGN})
endfunction()

rulec_precompile(rulec_headers)

# rulec_library(NAME sources... [LINK libraries...])
#
# A static library. Whatever links it gets the libraries after LINK too, except those that follow PRIVATE.
function(rulec_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  rulec_configure_target(${name})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
  target_precompile_headers(${name} REUSE_FROM rulec_headers)
endfunction()

# rulec_name_list(TARGET FILE MACRO names...)
#
# Lets the sources of TARGET include FILE, which calls MACRO with each name.
function(rulec_name_list target file macro)
  list(TRANSFORM ARGN REPLACE ".+" "${macro}(\\0)" OUTPUT_VARIABLE calls)
  list(JOIN calls "\n" calls)
  file(CONFIGURE OUTPUT "generated/${file}" CONTENT "${calls}\n#undef ${macro}\n")
  target_include_directories(${target} SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()
