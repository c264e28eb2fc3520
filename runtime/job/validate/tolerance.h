// How far rounding may move a float output.
#pragma once

#include "runtime/ir/model.h"
#include "runtime/job/validate/columns.h"

namespace rulec::validate {

/// For each output, from the coarsest rounding on the way to it.
std::vector<double> defaultTolerances(const Model& model);

/// The element that is furthest off, of those that rounding does not explain. Both tensors have one type.
/// `columns` are those of `expected`.
///
/// An output that is small because its terms cancel has errors on the scale of the terms. That shows in its
/// `neighbours`: what the same model gives for inputs that differ in the last place.
std::optional<size_t> findExcess(const Tensor& expected, const Tensor& actual, double tolerance,
                                 const ColumnScales& columns,
                                 llvm::function_ref<std::vector<Tensor>()> neighbours);

} // namespace rulec::validate
