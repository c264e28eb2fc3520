# The rulec command with other rules as its `builtin`, for timing generated matchers.
function(rulec_with_rules program)
  rulec_add_rules(${program}-rules NAME builtin FILES ${ARGN})
  add_executable(${program} "${rulec_SOURCE_DIR}/compiler/command/main.cpp")
  rulec_configure_target(${program})
  target_link_libraries(${program} PRIVATE rulec_command ${program}-rules)
  set_target_properties(${program} ${program}-rules PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

rulec_with_rules(rulec-ten rules/ten.rules)

# many_rules.py writes these.
set(thousand "${CMAKE_CURRENT_BINARY_DIR}/thousand")
rulec_with_rules(rulec-thousand "${thousand}/decoys.rules" "${thousand}/ten.rules")
set_target_properties(rulec-thousand rulec-thousand-rules PROPERTIES EXCLUDE_FROM_ALL ON)
