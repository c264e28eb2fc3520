#include "compiler/syntax/ast.h"

#include <array>

namespace rulec::ast {

llvm::StringRef spelling(BinaryOperator op) {
  static constexpr std::array spellings = {
      "or", "and", "==", "!=", "<",  "<=", ">", ">=", "in", "not in", "??",
      "|",  "^",   "&",  "<<", ">>", "+",  "-", "*",  "/",  "%",      "**"};
  static_assert(spellings.size() == static_cast<size_t>(BinaryOperator::Power) + 1);
  return spellings[static_cast<size_t>(op)];
}

} // namespace rulec::ast
