#pragma once

#include "runtime/tensor/dtype.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <memory>
#include <optional>

namespace rulec {

/// A constant array. Copies share the elements, which never change once the tensor is filled.
///
/// Elements are little-endian and row-major, and may be unaligned, since they are often a view of a mapped
/// file. Those narrower than a byte are packed, the first in the low bits. A string is a 64-bit length
/// followed by its bytes.
class Tensor {
public:
  using Shape = llvm::SmallVector<int64_t, 4>;

  Tensor() = default;
  /// `bytes` must outlive every copy.
  static Tensor view(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::StringRef bytes);
  static Tensor copy(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::StringRef bytes);
  /// Uninitialized and aligned, to be filled through `mutableData`. `byteSize` must accept the arguments.
  static Tensor allocate(DType dtype, llvm::ArrayRef<int64_t> shape);

  /// Nothing if an extent is negative, the size overflows, or elements have no fixed width.
  static std::optional<size_t> byteSize(DType dtype, llvm::ArrayRef<int64_t> shape);

  DType dtype() const { return dtype_; }
  llvm::ArrayRef<int64_t> shape() const { return shape_; }
  size_t rank() const { return shape_.size(); }
  size_t elementCount() const;
  llvm::StringRef bytes() const { return bytes_; }
  char* mutableData() { return storage_.get(); }

  /// The same elements under another shape with as many.
  Tensor withShape(llvm::ArrayRef<int64_t> shape) const;

  /// A loose tensor was computed by a rule, in f64 or i64, and has yet to be given the dtype it is stored in.
  bool isLoose() const { return loose_; }
  void setLoose(bool loose) { loose_ = loose; }

  /// Equal dtype, shape and bytes.
  bool operator==(const Tensor& other) const;
  /// Consistent with `==`, and quick: it reads a bounded sample of the bytes.
  uint64_t hash() const;

private:
  static Tensor owning(DType dtype, llvm::ArrayRef<int64_t> shape, size_t size);

  DType dtype_ = DType::Unknown;
  bool loose_ = false;
  /// A model may have very many small constants, whose rank is low.
  llvm::SmallVector<int64_t, 2> shape_;
  llvm::StringRef bytes_;
  std::shared_ptr<char[]> storage_;
};

} // namespace rulec
