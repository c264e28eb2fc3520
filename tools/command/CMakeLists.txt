rulec_library(
  rulec_command
  aids.cpp apply.cpp check.cpp command.cpp compare.cpp draft.cpp dump.cpp emit_cpp.cpp find.cpp format.cpp heap.cpp
  help.cpp inputs.cpp job_options.cpp list.cpp lsp.cpp messages.cpp modes.cpp only.cpp ops.cpp options.cpp
  out_of_memory.cpp print.cpp settings.cpp side_output.cpp statistics.cpp test.cpp validation.cpp verify.cpp
  LINK rulec_driver
  PRIVATE rulec_cache rulec_compiler rulec_draft rulec_dump rulec_find rulec_formatter rulec_graph_text rulec_job
          rulec_lint rulec_lsp rulec_registry rulec_report rulec_signature rulec_testing rulec_verify)
set_source_files_properties(help.cpp PROPERTIES COMPILE_DEFINITIONS RULEC_VERSION="${rulec_VERSION}")

function(rulec_link_command program)
  rulec_configure_target(${program})
  target_link_libraries(${program} PRIVATE rulec_command ${ARGN})
  # ONNX Runtime may need a newer libstdc++ than the system's, and gets its own only if the process has loaded
  # none. The shared library of UndefinedBehaviorSanitizer would load one.
  target_link_options(${program} PRIVATE -static-libstdc++ $<$<CXX_COMPILER_ID:GNU>:-static-libubsan>)
  # Loading it is a tenth of a short run. AddressSanitizer needs the shared one to see exceptions.
  target_link_options(${program} PRIVATE $<$<CONFIG:Release>:-static-libgcc>)
endfunction()

# rulec_command_with_rules(PROGRAM LIBRARY files...)
#
# The rulec command, with the files compiled into LIBRARY as its rule set `builtin`.
function(rulec_command_with_rules program library)
  rulec_add_rules(${library} NAME builtin FILES ${ARGN})

  add_executable(${program} "${rulec_SOURCE_DIR}/tools/command/main.cpp")
  # --explain needs the text of a built-in rule.
  rulec_embed_files(${program} builtin_files.inc ${ARGN})
  rulec_link_command(${program} ${library})
endfunction()

add_executable(rulec-bootstrap bootstrap_main.cpp)
rulec_link_command(rulec-bootstrap)
add_executable(rulec::generator ALIAS rulec-bootstrap)

file(GLOB_RECURSE builtin_rules CONFIGURE_DEPENDS "${rulec_SOURCE_DIR}/rules/*.rules")
rulec_command_with_rules(rulec rulec_builtin ${builtin_rules})
add_executable(rulec::rulec ALIAS rulec)
