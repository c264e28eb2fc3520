#include "runtime/tensor/tensor.h"

#include "runtime/support/hashing.h"
#include "runtime/tensor/element_memory.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/Support/xxhash.h>

#include <bit>

namespace rulec {

static_assert(std::endian::native == std::endian::little, "elements are read in place");

Tensor Tensor::view(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::StringRef bytes) {
  Tensor tensor;
  tensor.dtype_ = dtype;
  tensor.shape_.assign(shape.begin(), shape.end());
  tensor.bytes_ = bytes;
  return tensor;
}

Tensor Tensor::copy(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::StringRef bytes) {
  Tensor tensor = owning(dtype, shape, bytes.size());
  std::copy(bytes.begin(), bytes.end(), tensor.mutableData());
  return tensor;
}

Tensor Tensor::allocate(DType dtype, llvm::ArrayRef<int64_t> shape) {
  return owning(dtype, shape, *byteSize(dtype, shape));
}

Tensor Tensor::owning(DType dtype, llvm::ArrayRef<int64_t> shape, size_t size) {
  Tensor tensor = view(dtype, shape, {});
  tensor.storage_ = allocateElements(size);
  tensor.bytes_ = {tensor.storage_.get(), size};
  return tensor;
}

std::optional<size_t> Tensor::byteSize(DType dtype, llvm::ArrayRef<int64_t> shape) {
  int64_t bits = bitWidth(dtype);
  if (bits == 0)
    return std::nullopt;
  // An extent of 0 does not excuse the others, so that no stride of a tensor can overflow.
  for (const int64_t extent : shape)
    if (extent < 0 || llvm::MulOverflow(bits, std::max<int64_t>(extent, 1), bits))
      return std::nullopt;
  return llvm::is_contained(shape, 0) ? 0 : llvm::divideCeil(static_cast<size_t>(bits), size_t{8});
}

size_t Tensor::elementCount() const {
  size_t count = 1;
  for (const int64_t extent : shape_)
    count *= static_cast<size_t>(extent);
  return count;
}

Tensor Tensor::withShape(llvm::ArrayRef<int64_t> shape) const {
  Tensor tensor = *this;
  tensor.shape_.assign(shape.begin(), shape.end());
  return tensor;
}

bool Tensor::operator==(const Tensor& other) const {
  if (dtype_ != other.dtype_ || shape_ != other.shape_ || bytes_.size() != other.bytes_.size())
    return false;
  return bytes_.data() == other.bytes_.data() || bytes_ == other.bytes_;
}

uint64_t Tensor::hash() const {
  // Each sample of a mapped file may cost a page fault, so there are few.
  constexpr size_t sampleCount = 4;
  constexpr size_t sampleSize = 256;

  auto code = static_cast<uint64_t>(dtype_);
  for (const int64_t extent : shape_)
    code = hashWith(code, extent);
  if (bytes_.size() <= sampleCount * sampleSize)
    return hashWith(code, llvm::xxh3_64bits(bytes_));
  const size_t step = (bytes_.size() - sampleSize) / (sampleCount - 1);
  for (size_t i = 0; i < sampleCount; ++i)
    code = hashWith(code, llvm::xxh3_64bits(bytes_.substr(i * step, sampleSize)));
  return code;
}

} // namespace rulec
