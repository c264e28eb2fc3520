#include "runtime/kernels/writer.h"
#include "runtime/support/limits.h"

#include "runtime/kernels/narrow_float.h"

#include <llvm/Support/MathExtras.h>

#include <cstring>

namespace rulec::kernels {
namespace {

template <size_t Width> void copyStrided(const char* source, Run run, char* out) {
  for (size_t i = 0; i < run.count; ++i)
    std::memcpy(out + i * Width, source + run[i] * Width, Width);
}

/// A double that rounds to any narrower float as `value` itself would: dropped bits leave a trace.
double roundToOdd(int64_t value) {
  constexpr int64_t exactUpTo = int64_t{1} << 53;
  constexpr int64_t dropped = 0x7ff;
  if (value >= -exactUpTo && value <= exactUpTo)
    return static_cast<double>(value);
  return static_cast<double>((value & ~dropped) | (value & dropped ? dropped + 1 : 0));
}

bool fits(Ints values, DType dtype) {
  const unsigned bits = dtype == DType::Bool ? 1 : bitWidth(dtype);
  const int64_t low = isSigned(dtype) ? llvm::minIntN(bits) : 0;
  const int64_t high = llvm::maxIntN(isSigned(dtype) || bits == 64 ? bits : bits + 1);
  return llvm::all_of(values, [=](int64_t value) { return value >= low && value <= high; });
}

/// The least size that rounds to infinity.
double overflowThreshold(DType dtype) {
  const NarrowFloat* format = NarrowFloat::of(dtype);
  if (!format)
    return 0x1.ffffffp127;
  const double largest = format->decode(format->largest);
  return largest + (largest - format->decode(format->largest - 1)) / 2;
}

bool overflows(llvm::ArrayRef<double> values, DType dtype) {
  const double threshold = overflowThreshold(dtype);
  return llvm::any_of(values,
                      [=](double value) { return std::abs(value) >= threshold && !std::isinf(value); });
}

} // namespace

std::optional<Writer> Writer::create(DType dtype, Ints shape, const Limits& limits) {
  const std::optional<size_t> bytes = Tensor::byteSize(dtype, shape);
  if (bytes > limits.maxBytes && limits.exceeded && !*limits.exceeded)
    *limits.exceeded = &rulec::Limits::tensor;
  if (!bytes || *bytes > limits.maxBytes || shape.size() > maxRank)
    return std::nullopt;
  return Writer(Tensor::allocate(dtype, shape), limits.staysFinite);
}

Writer::Writer(Tensor tensor, bool staysFinite)
    : tensor_(std::move(tensor)), size_(tensor_.elementCount()), bits_(bitWidth(tensor_.dtype())),
      staysFinite_(staysFinite) {
  // Packed elements are merged into their bytes, and the padding after the last must be zero.
  if (bits_ < 8)
    std::fill_n(tensor_.mutableData(), tensor_.bytes().size(), 0);
}

void Writer::putCode(uint32_t code) {
  const size_t bit = position_++ * bits_;
  char* byte = tensor_.mutableData() + bit / 8;
  if (bits_ == 16) {
    std::memcpy(byte, &code, 2);
    return;
  }
  const uint32_t mask = ((1U << bits_) - 1) << (bit % 8);
  *byte = static_cast<char>((static_cast<uint8_t>(*byte) & ~mask) | ((code << (bit % 8)) & mask));
}

template <typename Stored, typename Number> void Writer::putNative(llvm::ArrayRef<Number> values) {
  Stored* out = reinterpret_cast<Stored*>(tensor_.mutableData()) + position_;
  llvm::transform(values, out, [](Number value) { return static_cast<Stored>(value); });
  position_ += values.size();
}

void Writer::copy(const Tensor& source, Run run) {
  const char* data = source.bytes().data();
  if (bits_ < 8) {
    for (size_t i = 0; i < run.count; ++i)
      putCode(codeAt(data, run[i], bits_));
    return;
  }
  const size_t width = bits_ / 8;
  char* out = tensor_.mutableData() + position_ * width;
  position_ += run.count;
  if (run.stride == 1) {
    std::copy_n(data + run.start * width, run.count * width, out);
    return;
  }
  static constexpr void (*byWidth[])(const char*, Run, char*) = {
      copyStrided<1>, copyStrided<2>, copyStrided<4>, copyStrided<8>, copyStrided<16>};
  byWidth[std::countr_zero(width)](data, run, out);
}

void Writer::fill(const Tensor& source, Cursor cursor) {
  while (remaining() > 0)
    copy(source, cursor.next(remaining()));
}

bool Writer::putFloats(llvm::ArrayRef<double> values) {
  const DType dtype = tensor_.dtype();
  if (dtype == DType::F64) {
    putNative<double>(values);
    return true;
  }
  if (dtype == DType::F32) {
    const float* stored = reinterpret_cast<const float*>(tensor_.mutableData()) + position_;
    putNative<float>(values);
    return !staysFinite_ || allFinite(llvm::ArrayRef(stored, values.size())) || !overflows(values, dtype);
  }
  const NarrowFloat* format = NarrowFloat::of(dtype);
  if (!format || (staysFinite_ && format->hasInfinity && overflows(values, dtype)))
    return false;
  for (const double value : values) {
    const std::optional<uint32_t> code = format->encode(value);
    if (!code)
      return false;
    putCode(*code);
  }
  return true;
}

bool Writer::putBlock(llvm::ArrayRef<double> values, Conversion conversion) {
  if (isFloat(tensor_.dtype()))
    return putFloats(values);
  const bool takesTruth = tensor_.dtype() == DType::Bool && conversion != Conversion::Exact;
  int64_t integers[blockSize];
  for (size_t i = 0; i < values.size(); ++i) {
    const double value = takesTruth ? values[i] != 0 : values[i];
    const bool isInRange = value >= -0x1p63 && value < 0x1p63;
    if (!isInRange)
      return false;
    integers[i] = static_cast<int64_t>(value);
    if (conversion == Conversion::Exact && static_cast<double>(integers[i]) != value)
      return false;
  }
  return put(Ints(integers, values.size()));
}

bool Writer::put(llvm::ArrayRef<double> values, Conversion conversion) {
  for (size_t done = 0; done < values.size(); done += blockSize)
    if (!putBlock(values.drop_front(done).take_front(blockSize), conversion))
      return false;
  return true;
}

bool Writer::put(Ints values, Conversion conversion) {
  const DType dtype = tensor_.dtype();
  if (isFloat(dtype))
    return llvm::all_of(values, [&](int64_t value) {
      return putFloats(dtype == DType::F64 ? static_cast<double>(value) : roundToOdd(value));
    });

  const bool takesAny =
      dtype == DType::Bool ? conversion != Conversion::Exact : conversion == Conversion::Wrapping;
  if (!isNumeric(dtype) || (!takesAny && !fits(values, dtype)))
    return false;
  if (bits_ == 64)
    putNative<int64_t>(values);
  else if (bits_ == 32)
    putNative<uint32_t>(values);
  else
    for (const int64_t value : values)
      putCode(dtype == DType::Bool ? value != 0 : static_cast<uint32_t>(value));
  return true;
}

} // namespace rulec::kernels
