// The element-wise operations that rules and formats share.
#pragma once

#include "runtime/kernels/elementwise.h"

namespace rulec::kernels::ops {

extern const UnaryOp negate, abs, sign, floor, ceil, roundToEven, sqrt, exp, log, logicalNot, bitNot;

extern const BinaryOp add, subtract, multiply, power;
/// Integers are divided as in C.
extern const BinaryOp divide, remainder;
/// As in Python.
extern const BinaryOp floorDivide, modulo;
/// A NaN wins.
extern const BinaryOp minimum, maximum;
/// These give 0 or 1.
extern const BinaryOp equal, notEqual, less, lessEqual, greater, greaterEqual;
/// The first three also serve for bools. A shift is by 0 to 63, and drops the bits that leave the dtype.
extern const BinaryOp bitAnd, bitOr, bitXor, shiftLeft, shiftRight;

} // namespace rulec::kernels::ops
