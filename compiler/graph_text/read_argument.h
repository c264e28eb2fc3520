// Named arguments that are literals.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/ir/model.h"

namespace rulec::graph_text {

/// Whether `expr` is one of the calls that spell a literal and not an op.
bool isLiteralCall(const ast::Expr& expr);

/// `elements: type`
std::optional<Tensor> readTypedTensor(const ast::TypedExpr& typed, const Model& model,
                                      Diagnostics& diagnostics);

/// The literal, of the kind that its spelling has and without a name. What it points at lives as long as
/// `model`. Nothing once a mistake has been reported.
std::optional<Attribute> readLiteralArgument(const ast::Expr& expr, Model& model, Diagnostics& diagnostics);

/// A member of `enumeration`, or a list of them, written bare, qualified or as a string.
std::optional<Attribute> readMembers(const ast::Expr& expr, const Enumeration& enumeration, Model& model,
                                     Diagnostics& diagnostics);

} // namespace rulec::graph_text
