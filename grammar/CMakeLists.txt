rulec_antlr_generate(rulec_grammar RulesParser.g4)
target_include_directories(rulec_grammar PRIVATE "${rulec_SOURCE_DIR}")

# Rules.tokens numbers the tokens for ANTLR. The lexer gets the same numbers as an enum, in a header that
# needs nothing of ANTLR's.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Rules.tokens)
add_custom_command(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/generated/grammar/RulesParser.cpp" APPEND
                   DEPENDS Rules.tokens)
file(STRINGS Rules.tokens enumerators REGEX "^[A-Z]")
list(JOIN enumerators ",\n  " enumerators)
file(CONFIGURE OUTPUT generated/grammar/token_kind.h @ONLY CONTENT [[
#pragma once

namespace rulec::grammar {

enum class TokenKind : unsigned char {
  @enumerators@
};

} // namespace rulec::grammar
]])
