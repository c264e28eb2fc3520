// Exponentials, logarithms, and the circular and hyperbolic functions.
#include "runtime/dialects/onnx/ops/support/elementwise.h"
#include "runtime/dialects/onnx/ops/support/family.h"

#include <cmath>

namespace rulec::onnx_format {

llvm::ArrayRef<OpRecord> transcendentalOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Exp", .infer = keepsShape, .compute = unary<ops::exp>},
      {.ops = "Log", .infer = keepsShape, .compute = unary<ops::log>},
      {.ops = "Erf", .infer = keepsShape, .compute = math<std::erf>, .accepts = Accepts::NoNaN},
      {.ops = "Sin", .infer = keepsShape, .compute = math<std::sin>},
      {.ops = "Cos", .infer = keepsShape, .compute = math<std::cos>},
      {.ops = "Tan", .compute = math<std::tan>},
      {.ops = "Asin", .compute = math<std::asin>},
      {.ops = "Acos", .compute = math<std::acos>},
      {.ops = "Atan", .compute = math<std::atan>},
      {.ops = "Sinh", .compute = math<std::sinh>},
      {.ops = "Cosh", .compute = math<std::cosh>},
      {.ops = "Tanh", .infer = keepsShape, .compute = math<std::tanh>, .accepts = Accepts::NoNaN},
      {.ops = "Asinh", .compute = math<std::asinh>},
      {.ops = "Acosh", .compute = math<std::acosh>},
      {.ops = "Atanh", .compute = math<std::atanh>},
  };
  return records;
}

} // namespace rulec::onnx_format
