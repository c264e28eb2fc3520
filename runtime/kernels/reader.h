// Reading the elements of any dtype as one of the two types that kernels compute in, double and int64_t.
// Kernels work a block at a time, so none is instantiated per dtype and all have plain inner loops.
#pragma once

#include "runtime/kernels/shapes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace rulec::kernels {

/// A few blocks fit the first-level cache.
inline constexpr size_t blockSize = 512;

/// Whether elements can be read as numbers. Bools read as 0 and 1.
inline bool isNumeric(DType dtype) { return dtype == DType::Bool || isInteger(dtype) || isFloat(dtype); }

/// Evenly spaced elements of a tensor.
struct Run {
  int64_t start = 0;
  size_t count = 1;
  int64_t stride = 1;

  int64_t operator[](size_t i) const { return start + static_cast<int64_t>(i) * stride; }
};

/// Fails unless the dtype is numeric. Large integers are rounded.
[[nodiscard]] bool load(const Tensor& tensor, Run run, double* out);
/// Fails unless the dtype is an integer or bool, and for a u64 past INT64_MAX.
[[nodiscard]] bool load(const Tensor& tensor, Run run, int64_t* out);

/// The bits of an element that is 16 or fewer wide.
inline uint32_t codeAt(const char* data, int64_t index, unsigned bits) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(data) + index * bits / 8;
  if (bits == 16)
    return bytes[0] | bytes[1] << 8;
  return (bytes[0] >> (index * bits % 8)) & ((1U << bits) - 1);
}

/// Has no branch, so that it vectorizes. For float and double.
template <typename Float> bool allFinite(llvm::ArrayRef<Float> values);

/// Walks a strided view of a tensor in row-major order, in runs that are as long as the strides allow.
class Cursor {
public:
  Cursor(Ints shape, Ints strides, int64_t start = 0);
  /// Over a tensor of shape `from`, which must broadcast to `to`.
  static Cursor broadcasting(Ints from, Ints to) { return {to, broadcastStrides(from, to.size())}; }

  /// Between 1 and `maxCount` elements. The view must not be empty.
  Run next(size_t maxCount);

  /// Loads the next `count` elements.
  template <typename Number> [[nodiscard]] bool read(const Tensor& tensor, size_t count, Number* out) {
    for (size_t done = 0; done < count;) {
      const Run run = next(count - done);
      if (!load(tensor, run, out + done))
        return false;
      done += run.count;
    }
    return true;
  }

private:
  struct Axis {
    int64_t extent;
    int64_t stride;
    int64_t index = 0;
  };
  /// The innermost first. Never empty.
  llvm::SmallVector<Axis, 4> axes_;
  int64_t offset_;
};

/// Shows `visit` the elements in order, until it returns false. True if it saw and accepted them all.
template <typename Number>
bool forEachBlock(const Tensor& tensor, llvm::function_ref<bool(llvm::MutableArrayRef<Number>)> visit) {
  Number block[blockSize];
  const size_t total = tensor.elementCount();
  for (size_t done = 0; done < total; done += blockSize) {
    const size_t count = std::min(blockSize, total - done);
    if (!load(tensor, {static_cast<int64_t>(done), count}, block) || !visit({block, count}))
      return false;
  }
  return true;
}

/// Whether `holds` is true of every element, of which it reads no more blocks than it must. False if an
/// element cannot be read as a `Number`.
template <typename Number = double, typename Predicate>
bool everyElement(const Tensor& tensor, Predicate holds) {
  return forEachBlock<Number>(tensor,
                              [&](llvm::ArrayRef<Number> block) { return llvm::all_of(block, holds); });
}

} // namespace rulec::kernels
