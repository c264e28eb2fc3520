# rulec_public_library(NAME sources... LINK libraries...)
#
# The library that users link as rulec::NAME, whether rulec is installed or part of their build.
function(rulec_public_library name)
  rulec_library(rulec_api_${name} ${ARGN})
  add_library(rulec::${name} ALIAS rulec_api_${name})
  set_property(GLOBAL APPEND PROPERTY RULEC_PUBLIC_LIBRARIES ${name})
endfunction()

rulec_public_library(runtime apply.cpp arguments.cpp builder.cpp change_log.cpp job_options.cpp limits.cpp
                     lineage.cpp model.cpp registered_host.cpp views.cpp LINK rulec_runtime PRIVATE rulec_custom rulec_job
                     rulec_translation rulec_onnx) # Only a program whose rules have bodies takes anything from the last.
target_include_directories(rulec_api_runtime PUBLIC "$<BUILD_INTERFACE:${rulec_SOURCE_DIR}/api/include>")

file(GLOB formats CONFIGURE_DEPENDS formats/*.cpp)
list(TRANSFORM formats REPLACE ".*/(.+)\\.cpp" "\\1")
foreach(format IN LISTS formats)
  rulec_public_library(${format} formats/${format}.cpp LINK rulec::runtime PRIVATE rulec_${format} rulec_onnx)
endforeach()
rulec_public_library(builtin builtin.cpp LINK rulec::runtime PRIVATE rulec_builtin)
list(TRANSFORM formats PREPEND rulec::)
rulec_public_library(compiler compiler.cpp LINK ${formats} PRIVATE rulec_compiler rulec_graph_text)
