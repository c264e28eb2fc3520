#include "runtime/dialects/onnx/ops/support/call.h"

#include "runtime/ir/arguments.h"
#include "runtime/kernels/elementwise.h"

namespace rulec::onnx_format {

bool Call::widen(DType narrow) {
  limits_.maxBytes *= 2;
  return replaceOperands(narrow, [&](const Tensor& operand) {
    return kernels::cast(operand, DType::F32, kernels::Conversion::Wrapping, scratchLimits());
  });
}

bool Call::mapSingles(double (*function)(double)) {
  return replaceOperands(DType::F32, [&](const Tensor& operand) {
    return kernels::mapFloats(function, operand, DType::F32, scratchLimits());
  });
}

bool Call::replaceOperands(DType dtype, llvm::function_ref<MaybeTensor(const Tensor&)> standInFor) {
  for (const Use& use : node_.operands()) {
    if (!use.value() || use.value()->constant->dtype() != dtype)
      continue;
    MaybeTensor standIn = standInFor(*use.value()->constant);
    if (!standIn)
      return false;
    standIns_.try_emplace(use.position(), std::move(*standIn));
  }
  return true;
}

const Tensor* Call::optionalOperand(size_t position) const {
  if (const auto standIn = standIns_.find(position); standIn != standIns_.end())
    return &standIn->second;
  const Value* operand = node_.operand(position);
  return operand ? operand->constant : nullptr;
}

llvm::SmallVector<Tensor, 4> Call::operands() const {
  llvm::SmallVector<Tensor, 4> tensors;
  for (const Use& use : node_.operands())
    if (use.value())
      tensors.push_back((*this)[use.position()]);
  return tensors;
}

bool Call::has(llvm::StringRef name) const { return hasArgument(node_, Name(name)); }

bool Call::flag(llvm::StringRef name) {
  const int64_t value = integer(name);
  isSpoiled_ = isSpoiled_ || (value != 0 && value != 1);
  return value == 1;
}

llvm::StringRef Call::text(llvm::StringRef name) { return read<Text>(name, ArgumentKind::Str).str(); }

kernels::Ints Call::integers(llvm::StringRef name) {
  return has(name) ? read<List<int64_t>>(name, ArgumentKind::Ints).array() : kernels::Ints();
}

const Tensor* Call::tensor(llvm::StringRef name) {
  return has(name) ? read<const Tensor*>(name, ArgumentKind::Tensor) : nullptr;
}

std::optional<Word> Call::readWord(llvm::StringRef name, ArgumentKind kind) {
  const std::optional<Word> word = readArgument(node_, Name(name), kind, arena_);
  isSpoiled_ = isSpoiled_ || !word;
  return word;
}

} // namespace rulec::onnx_format
