#include "runtime/kernels/reader.h"

#include "runtime/kernels/narrow_float.h"

#include <llvm/Support/MathExtras.h>

#include <cstring>

namespace rulec::kernels {
namespace {

template <typename Stored> Stored loadUnaligned(const char* data, int64_t index) {
  Stored element;
  std::memcpy(&element, data + index * sizeof(Stored), sizeof(Stored));
  return element;
}

template <typename Stored, typename Number>
bool loadNative(const char* data, Run run, Number* __restrict out) {
  if (run.stride == 1)
    for (size_t i = 0; i < run.count; ++i)
      out[i] =
          static_cast<Number>(loadUnaligned<Stored>(data, run.start + i)); // NOLINT(*-signed-char-misuse)
  else
    for (size_t i = 0; i < run.count; ++i)
      out[i] = static_cast<Number>(loadUnaligned<Stored>(data, run[i])); // NOLINT(*-signed-char-misuse)
  return true;
}

template <typename Number, typename Decode>
bool loadCodes(const Tensor& tensor, Run run, Number* out, Decode decode) {
  const unsigned bits = bitWidth(tensor.dtype());
  for (size_t i = 0; i < run.count; ++i)
    out[i] = static_cast<Number>(decode(codeAt(tensor.bytes().data(), run[i], bits), bits));
  return true;
}

template <typename Number> bool loadInteger(const Tensor& tensor, Run run, Number* out) {
  const char* data = tensor.bytes().data();
  switch (tensor.dtype()) {
  case DType::Bool:
    return loadCodes(tensor, run, out, [](uint32_t code, unsigned) { return code != 0; });
  case DType::I2:
  case DType::I4:
    return loadCodes(tensor, run, out,
                     [](uint32_t code, unsigned bits) { return llvm::SignExtend64(code, bits); });
  case DType::U2:
  case DType::U4:
    return loadCodes(tensor, run, out, [](uint32_t code, unsigned) { return code; });
  case DType::I8:
    return loadNative<int8_t>(data, run, out);
  case DType::I16:
    return loadNative<int16_t>(data, run, out);
  case DType::I32:
    return loadNative<int32_t>(data, run, out);
  case DType::I64:
    return loadNative<int64_t>(data, run, out);
  case DType::U8:
    return loadNative<uint8_t>(data, run, out);
  case DType::U16:
    return loadNative<uint16_t>(data, run, out);
  case DType::U32:
    return loadNative<uint32_t>(data, run, out);
  case DType::U64:
    return loadNative<uint64_t>(data, run, out) &&
           std::all_of(out, out + run.count, [](Number n) { return n >= 0; });
  default:
    return false;
  }
}

} // namespace

bool load(const Tensor& tensor, Run run, double* out) {
  if (run.stride == 0 && run.count > 1) {
    if (!load(tensor, {run.start}, out))
      return false;
    std::fill(out + 1, out + run.count, double{*out});
    return true;
  }
  if (tensor.dtype() == DType::F32)
    return loadNative<float>(tensor.bytes().data(), run, out);
  if (tensor.dtype() == DType::F64)
    return loadNative<double>(tensor.bytes().data(), run, out);
  if (tensor.dtype() == DType::F8E8M0)
    return loadCodes(tensor, run, out, [](uint32_t code, unsigned) {
      return code == 0xff ? std::numeric_limits<double>::quiet_NaN()
                          : std::ldexp(1.0, static_cast<int>(code) - 127);
    });
  if (const NarrowFloat* format = NarrowFloat::of(tensor.dtype()))
    return loadCodes(tensor, run, out, [format](uint32_t code, unsigned) { return format->decode(code); });
  return loadInteger(tensor, run, out);
}

bool load(const Tensor& tensor, Run run, int64_t* out) { return loadInteger(tensor, run, out); }

template <typename Float> bool allFinite(llvm::ArrayRef<Float> values) {
  using Bits = std::conditional_t<std::is_same_v<Float, float>, uint32_t, uint64_t>;
  constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<Float>::infinity());
  constexpr auto exponentUnit = std::bit_cast<Bits>(std::numeric_limits<Float>::min());
  // Only an exponent of all ones carries into the sign bit.
  Bits carries = 0;
  for (const Float value : values)
    carries |= (std::bit_cast<Bits>(value) & exponent) + exponentUnit;
  return std::countl_one(carries) == 0;
}
template bool allFinite(llvm::ArrayRef<float> values);
template bool allFinite(llvm::ArrayRef<double> values);

Cursor::Cursor(Ints shape, Ints strides, int64_t start) : offset_(start) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1)
      continue;
    if (!axes_.empty() && strides[axis] == axes_.back().stride * axes_.back().extent)
      axes_.back().extent *= shape[axis];
    else
      axes_.push_back({shape[axis], strides[axis]});
  }
  if (axes_.empty())
    axes_.push_back({1, 1});
}

Run Cursor::next(size_t maxCount) {
  const Axis& inner = axes_.front();
  const Run run{offset_, std::min<size_t>(maxCount, inner.extent - inner.index), inner.stride};
  auto step = static_cast<int64_t>(run.count);
  for (Axis& axis : axes_) {
    axis.index += step;
    offset_ += step * axis.stride;
    if (axis.index < axis.extent)
      break;
    offset_ -= axis.extent * axis.stride;
    axis.index = 0;
    step = 1;
  }
  return run;
}

} // namespace rulec::kernels
