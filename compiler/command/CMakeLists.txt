rulec_library(
  rulec_command
  apply.cpp check.cpp command.cpp emit_cpp.cpp help.cpp inputs.cpp list.cpp messages.cpp modes.cpp options.cpp
  print.cpp statistics.cpp test.cpp verify.cpp
  LINK rulec_driver PRIVATE rulec_compiler rulec_graph_text rulec_registry rulec_testing rulec_verify)
set_source_files_properties(help.cpp PROPERTIES COMPILE_DEFINITIONS RULEC_VERSION="${rulec_VERSION}")

add_executable(rulec-bootstrap bootstrap_main.cpp)
rulec_configure_target(rulec-bootstrap)
target_link_libraries(rulec-bootstrap PRIVATE rulec_command)

file(GLOB_RECURSE builtin_rules CONFIGURE_DEPENDS "${rulec_SOURCE_DIR}/rules/*.rules")
rulec_add_rules(rulec_builtin NAME builtin FILES ${builtin_rules})

add_executable(rulec main.cpp)
rulec_configure_target(rulec)
target_link_libraries(rulec PRIVATE rulec_command rulec_builtin)

# ONNX Runtime may need a newer libstdc++ than the system's, and gets its own only if the process has loaded
# none. The shared library of UndefinedBehaviorSanitizer would load one.
foreach(program rulec rulec-bootstrap)
  target_link_options(${program} PRIVATE -static-libstdc++ $<$<CXX_COMPILER_ID:GNU>:-static-libubsan>)
endforeach()
