# Gives one of our own targets the include root and our warnings.
function(rulec_configure_target target)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${rulec_SOURCE_DIR}>")
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
endfunction()

# rulec_library(NAME sources... [LINK libraries...])
#
# A static library. Whatever links it gets the libraries after LINK too, except those that follow PRIVATE.
function(rulec_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  rulec_configure_target(${name})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
endfunction()
