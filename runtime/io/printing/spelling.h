// Constants, written so that they read back exactly and hold no control codes.
#pragma once

#include "runtime/ir/attribute.h"
#include "runtime/ir/quoting.h"
#include "runtime/tensor/tensor.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <string>

namespace rulec::graph_text {

/// What makes an empty list one of a kind, as in `floats([])`.
inline constexpr std::pair<ArgumentKind, llvm::StringRef> listFunctions[] = {
    {ArgumentKind::Bools, "bools"},   {ArgumentKind::Ints, "ints"},     {ArgumentKind::Floats, "floats"},
    {ArgumentKind::Strs, "strs"},     {ArgumentKind::DTypes, "dtypes"}, {ArgumentKind::Tensors, "tensors"},
    {ArgumentKind::Graphs, "graphs"},
};
/// Empty for a kind that is no list.
llvm::StringRef listFunction(ArgumentKind kind);

/// The shortest decimal that `round` turns back into `value`.
std::string spellFloat(double value, llvm::function_ref<double(double)> round);

/// `f32[2, 3]`
std::string spellTensorType(const Tensor& tensor);

/// A list if the tensor is small, one element if all are the same, and otherwise its bytes in base64, for
/// which `...` stands if `abbreviate` is set.
void printElements(llvm::raw_ostream& out, const Tensor& tensor, bool abbreviate);
/// Likewise, but never one element for all.
void printEveryElement(llvm::raw_ostream& out, const Tensor& tensor, bool abbreviate);
/// `elements: type`. It never gives one element for all, since `inf:` or `true:` would not parse.
void printTypedElements(llvm::raw_ostream& out, const Tensor& tensor, bool abbreviate);

} // namespace rulec::graph_text
