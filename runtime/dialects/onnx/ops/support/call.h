// What the kernel of an op sees of its node.
#pragma once

#include "runtime/dialects/onnx/ops/record.h"
#include "runtime/ir/model.h"
#include "runtime/kernels/writer.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec::onnx_format {

/// A node whose operands are constants that its schema accepts.
///
/// Arguments are read by name, wherever the op's version keeps them. One that cannot be read spoils the
/// call, whose result is then dropped, so kernels go on with a stand-in and need no test after each read.
/// A number, flag, dtype or text that is left out reads as its default, from the schema or the record.
class Call {
public:
  Call(const Node& node, size_t maxBytes) : node_(node), limits_{.maxBytes = maxBytes} {}

  /// From now on, the operands of that dtype read as f32, and a result has room for that.
  [[nodiscard]] bool widen(DType narrow);
  /// From now on, the elements of f32 operands read as what `function` makes of them.
  [[nodiscard]] bool mapSingles(double (*function)(double));

  const Node& node() const { return node_; }
  int64_t version() const { return node_.schema->sinceOpset; }
  DimTable& dims() const { return node_.graph()->model().dims(); }
  const kernels::Limits& limits() const { return limits_; }
  /// For steps on the way to the result, which are taken in f64 and may be as large as an operand.
  kernels::Limits scratchLimits() const { return {.maxBytes = node_.graph()->model().limits.tensor}; }

  /// An operand that the schema requires.
  const Tensor& operator[](size_t position) const { return *optionalOperand(position); }
  /// Null if it is left out.
  const Tensor* optionalOperand(size_t position) const;
  llvm::SmallVector<Tensor, 4> operands() const;

  bool has(llvm::StringRef name) const;
  int64_t integer(llvm::StringRef name) { return read<int64_t>(name, ArgumentKind::Int); }
  /// Spoils the call unless it is 0 or 1, as runtimes read other numbers differently.
  bool flag(llvm::StringRef name);
  double real(llvm::StringRef name) { return read<double>(name, ArgumentKind::Float); }
  DType dtype(llvm::StringRef name) { return read<DType>(name, ArgumentKind::DType); }
  llvm::StringRef text(llvm::StringRef name);
  /// Empty if it is absent.
  kernels::Ints integers(llvm::StringRef name);
  /// Null if it is absent.
  const Tensor* tensor(llvm::StringRef name);

  bool isSpoiled() const { return isSpoiled_; }

private:
  template <typename T> T read(llvm::StringRef name, ArgumentKind kind) {
    const std::optional<Word> word = readWord(name, kind);
    return word ? fromWord<T>(*word) : T();
  }
  bool replaceOperands(DType dtype, llvm::function_ref<std::optional<Tensor>(const Tensor&)> standInFor);
  std::optional<Word> readWord(llvm::StringRef name, ArgumentKind kind);

  const Node& node_;
  kernels::Limits limits_;
  /// By position.
  llvm::SmallDenseMap<size_t, Tensor, 1> standIns_;
  Arena arena_;
  bool isSpoiled_ = false;
};

} // namespace rulec::onnx_format
