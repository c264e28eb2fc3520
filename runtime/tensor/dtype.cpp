#include "runtime/tensor/dtype.h"

#include <array>

namespace rulec {
namespace {

struct Description {
  llvm::StringLiteral spelling;
  unsigned bitWidth;
};

/// In the order of the enumerators.
constexpr Description descriptions[] = {
    {"unknown", 0}, {"bool", 8},     {"i2", 2},         {"i4", 4},     {"i8", 8},         {"i16", 16},
    {"i32", 32},    {"i64", 64},     {"u2", 2},         {"u4", 4},     {"u8", 8},         {"u16", 16},
    {"u32", 32},    {"u64", 64},     {"f16", 16},       {"bf16", 16},  {"f32", 32},       {"f64", 64},
    {"f4e2m1", 4},  {"f8e4m3fn", 8}, {"f8e4m3fnuz", 8}, {"f8e5m2", 8}, {"f8e5m2fnuz", 8}, {"f8e8m0", 8},
    {"c32", 32},    {"c64", 64},     {"c128", 128},     {"string", 0}, {"opaque", 0},
};
static_assert(std::size(descriptions) == static_cast<size_t>(DType::Opaque) + 1);

/// All that lie between `Unknown` and `Opaque`.
constexpr auto spellable = [] {
  std::array<DType, std::size(descriptions) - 2> dtypes{};
  for (size_t i = 0; i < dtypes.size(); ++i)
    dtypes[i] = static_cast<DType>(i + 1);
  return dtypes;
}();

} // namespace

llvm::StringRef spelling(DType dtype) { return descriptions[static_cast<size_t>(dtype)].spelling; }

std::optional<DType> parseDType(llvm::StringRef spelling) {
  for (const DType dtype : spellable)
    if (rulec::spelling(dtype) == spelling)
      return dtype;
  return std::nullopt;
}

llvm::ArrayRef<DType> allDTypes() { return spellable; }

unsigned bitWidth(DType dtype) { return descriptions[static_cast<size_t>(dtype)].bitWidth; }

} // namespace rulec
