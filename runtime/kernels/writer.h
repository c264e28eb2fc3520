// The one place where kernels allocate and fill their results.
#pragma once

#include "runtime/kernels/reader.h"
#include "runtime/support/limits.h"

namespace rulec::kernels {

/// It is never defined, so a program in which `{}` stands for the limits below does not link.
size_t maxBytesMustBeGiven();

/// What a kernel may do. Past these it gives nothing.
struct Limits {
  /// It has no default, since it follows from the limits of the call.
  size_t maxBytes = maxBytesMustBeGiven();
  /// In a matrix product, the one kernel whose work can outgrow its operands and its result.
  size_t maxMultiplications = size_t{1} << 31;
  /// Finite elements must give finite results.
  bool staysFinite = false;
  /// If set, it is told when a result would exceed `maxBytes`.
  Limit* exceeded = nullptr;
};

/// What may happen to a number on its way into a dtype. It is always rounded to a float dtype, and a float
/// must never overflow an integer dtype.
enum class Conversion : uint8_t {
  /// Nothing else. Only 0 and 1 are bools.
  Exact,
  /// It may lose its fraction, and all but zero is true.
  Truncating,
  /// An integer may also lose its high bits.
  Wrapping,
};

/// Fills a new tensor from front to back.
class Writer {
public:
  /// Nothing if the tensor would be too large, or the dtype has no fixed width.
  static std::optional<Writer> create(DType dtype, Ints shape, const Limits& limits);

  /// How many elements lie ahead.
  size_t remaining() const { return size_ - position_; }
  /// Goes back, to overwrite elements.
  void seek(size_t position) { position_ = position; }
  const Tensor& tensor() const { return tensor_; }
  Tensor finish() { return std::move(tensor_); }

  /// `source` must have the writer's dtype.
  void copy(const Tensor& source, Run run);
  /// Copies from `cursor` until the tensor is full.
  void fill(const Tensor& source, Cursor cursor);

  /// Fail if a number does not convert.
  [[nodiscard]] bool put(llvm::ArrayRef<double> values, Conversion conversion = Conversion::Exact);
  [[nodiscard]] bool put(Ints values, Conversion conversion = Conversion::Exact);

private:
  Writer(Tensor tensor, bool staysFinite);

  template <typename Stored, typename Number> void putNative(llvm::ArrayRef<Number> values);
  void putCode(uint32_t code);
  bool putFloats(llvm::ArrayRef<double> values);
  bool putBlock(llvm::ArrayRef<double> values, Conversion conversion);

  Tensor tensor_;
  size_t size_;
  size_t position_ = 0;
  unsigned bits_;
  bool staysFinite_;
};

} // namespace rulec::kernels
