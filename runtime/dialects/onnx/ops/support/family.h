// The words in which the records of every family are written.
#pragma once

#include "runtime/dialects/onnx/ops/record.h"
#include "runtime/dialects/onnx/ops/support/call.h"
#include "runtime/dialects/onnx/ops/support/site.h"
#include "runtime/ir/influence_table.h"
#include "runtime/kernels/ops.h"

namespace rulec::onnx_format {

namespace ops = kernels::ops;
using kernels::Ints;
using kernels::Shape;

using enum Influence;
using influence::positional;

using Kind = ArgumentKind;

constexpr ParameterNote note(llvm::StringLiteral names, Kind kind) { return {names, kind}; }

inline bool always(const Node& /*node*/) { return true; }

/// For an op whose result IEEE 754 fixes. Runtimes take narrower floats through f32, and may skip the
/// rounding in between.
inline bool unlessNarrow(const Node& node) {
  return llvm::none_of(node.results(), [](const Value& result) { return bitWidth(result.type.dtype) < 32; });
}

} // namespace rulec::onnx_format
