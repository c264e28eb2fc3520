// The elements of constants.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/ir/type.h"
#include "runtime/support/limits.h"
#include "runtime/tensor/tensor.h"

namespace rulec::graph_text {

/// A number or a bool, as written.
struct Number {
  /// Set unless it is written as a float.
  std::optional<int64_t> integer;
  double real = 0;
};
std::optional<Number> asNumber(const ast::Expr& expr);

/// The elements of a list, or else `expr` alone.
llvm::ArrayRef<ast::Expr> elementsOf(const ast::Expr& expr);

/// The argument, if `expr` is `function(argument)`; else null.
const ast::Expr* soleArgumentOf(const ast::Expr& expr, llvm::StringRef function);

// These give nothing once a mistake has been reported.

std::optional<std::string> readBase64(const ast::Expr& string, Diagnostics& diagnostics);

/// A flat list, one element to fill the shape with, or `base64("...")`. Without a rank in `type`, a list
/// has rank 1 and an element rank 0.
std::optional<Tensor> readTensor(const ast::Expr& elements, const Type& type, Span typeSpan,
                                 const Limits& limits, Diagnostics& diagnostics);

/// An element or a flat list that has no type of its own. Numbers give a loose tensor.
std::optional<Tensor> readUntypedTensor(const ast::Expr& elements, Diagnostics& diagnostics);

} // namespace rulec::graph_text
