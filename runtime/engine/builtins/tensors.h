// The rule language's functions on tensors. Arithmetic broadcasts as in NumPy and gives loose tensors: of
// f64, or of i64 if all operands are integers. Overflow, division by zero, a result that is not finite where
// its operands are, and a result over 2 GiB all give nothing, which declines the match.
#pragma once

#include "runtime/engine/builtins/optionals.h"
#include "runtime/support/list.h"
#include "runtime/tensor/dtype.h"

#include <optional>

namespace rulec::builtins {

std::optional<const Tensor*> addTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> subtractTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> multiplyTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> divideTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> floorDivideTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> moduloTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> powerTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> minimumTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> maximumTensors(MatchContext& cx, const Tensor* a, const Tensor* b);

/// These give tensors of bool.
std::optional<const Tensor*> equalTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> notEqualTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> lessTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
std::optional<const Tensor*> lessEqualTensors(MatchContext& cx, const Tensor* a, const Tensor* b);

std::optional<const Tensor*> negateTensor(MatchContext& cx, const Tensor* tensor);
std::optional<const Tensor*> absTensor(MatchContext& cx, const Tensor* tensor);
std::optional<const Tensor*> sqrtTensor(MatchContext& cx, const Tensor* tensor);
std::optional<const Tensor*> expTensor(MatchContext& cx, const Tensor* tensor);
std::optional<const Tensor*> logTensor(MatchContext& cx, const Tensor* tensor);
std::optional<const Tensor*> floorTensor(MatchContext& cx, const Tensor* tensor);
std::optional<const Tensor*> ceilTensor(MatchContext& cx, const Tensor* tensor);
std::optional<const Tensor*> roundTensor(MatchContext& cx, const Tensor* tensor);

std::optional<const Tensor*> matmulTensors(MatchContext& cx, const Tensor* a, const Tensor* b);
/// These drop the axes.
std::optional<const Tensor*> sumTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> axes);
std::optional<const Tensor*> minTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> axes);
std::optional<const Tensor*> maxTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> axes);
/// Floats are rounded once, or cut to integers. The result is not loose.
std::optional<const Tensor*> castTensor(MatchContext& cx, const Tensor* tensor, DType dtype);

/// Moving elements keeps their dtype and looseness.
std::optional<const Tensor*> reshapeTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> shape);
std::optional<const Tensor*> transposeTensor(MatchContext& cx, const Tensor* tensor,
                                             List<int64_t> permutation);
std::optional<const Tensor*> reverseAxes(MatchContext& cx, const Tensor* tensor);
std::optional<const Tensor*> broadcastTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> shape);
std::optional<const Tensor*> takeTensor(MatchContext& cx, const Tensor* tensor, List<int64_t> indices,
                                        int64_t axis);
/// `start:stop:step` along one axis.
std::optional<const Tensor*> sliceAxis(MatchContext& cx, const Tensor* tensor, int64_t axis,
                                       Opt<int64_t> start, Opt<int64_t> stop, int64_t step);

/// These keep a dtype that all elements share.
std::optional<const Tensor*> concatTensors(MatchContext& cx, List<const Tensor*> tensors, int64_t axis);
std::optional<const Tensor*> selectTensors(MatchContext& cx, const Tensor* condition, const Tensor* ifTrue,
                                           const Tensor* ifFalse);

/// Every number but zero is true.
std::optional<bool> allElements(MatchContext& cx, const Tensor* tensor);
std::optional<bool> anyElement(MatchContext& cx, const Tensor* tensor);

/// These decline unless the conversion is exact.
std::optional<List<int64_t>> tensorInts(MatchContext& cx, const Tensor* tensor);
std::optional<List<double>> tensorFloats(MatchContext& cx, const Tensor* tensor);
/// Of the only element.
std::optional<bool> boolItem(const Tensor* tensor);

const Tensor* tensorFromInt(MatchContext& cx, int64_t value);
const Tensor* tensorFromFloat(MatchContext& cx, double value);
const Tensor* tensorFromBool(MatchContext& cx, bool value);
const Tensor* tensorFromInts(MatchContext& cx, List<int64_t> values);
const Tensor* tensorFromFloats(MatchContext& cx, List<double> values);
const Tensor* tensorFromBools(MatchContext& cx, List<bool> values);

} // namespace rulec::builtins
