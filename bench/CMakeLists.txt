# The rulec command with other rules as its `builtin`, for timing generated matchers.
rulec_command_with_rules(rulec-ten rulec_ten_rules "${CMAKE_CURRENT_SOURCE_DIR}/rules/ten.rules")
rulec_command_with_rules(rulec-typed rulec_typed_rules "${CMAKE_CURRENT_SOURCE_DIR}/rules/typed.rules")

# many_rules.py writes these.
set(thousand "${CMAKE_CURRENT_BINARY_DIR}/thousand")
rulec_command_with_rules(rulec-thousand rulec_thousand_rules "${thousand}/decoys.rules" "${thousand}/ten.rules")
set_target_properties(rulec-thousand rulec_thousand_rules PROPERTIES EXCLUDE_FROM_ALL ON)
set_target_properties(rulec-ten rulec-typed rulec-thousand rulec_ten_rules rulec_typed_rules rulec_thousand_rules
                      PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
