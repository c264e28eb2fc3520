// The values of single tokens. Each function reports what is wrong with its token, and still returns a value.
#pragma once

#include "compiler/syntax/token.h"

namespace rulec::syntax {

/// The radix of a number that has `letter` after its leading zero.
unsigned radixOfPrefix(char letter);

int64_t intValue(const Token& token, bool isNegated, Diagnostics& diagnostics);
double floatValue(const Token& token, Diagnostics& diagnostics);
/// The text of a name or a string, without its quotes and with its escapes resolved.
std::string textValue(const Token& token, Diagnostics& diagnostics);

} // namespace rulec::syntax
