#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <initializer_list>
#include <optional>

namespace rulec {

/// An element type.
enum class DType : uint8_t {
  Unknown,
  Bool,
  I2,
  I4,
  I8,
  I16,
  I32,
  I64,
  U2,
  U4,
  U8,
  U16,
  U32,
  U64,
  F16,
  BF16,
  F32,
  F64,
  F4E2M1,
  F8E4M3FN,
  F8E4M3FNUZ,
  F8E5M2,
  F8E5M2FNUZ,
  F8E8M0,
  C32,
  C64,
  C128,
  String,
  /// Not a tensor of any of the above: a sequence, a map, a resource.
  Opaque,
};

/// The spelling in rules: the enumerator in lower case.
llvm::StringRef spelling(DType dtype);
/// Never `Unknown` or `Opaque`.
std::optional<DType> parseDType(llvm::StringRef spelling);
/// Every dtype that rules can spell.
llvm::ArrayRef<DType> allDTypes();

/// 8 for `Bool`; 0 where elements have no fixed width.
unsigned bitWidth(DType dtype);
inline bool isSigned(DType dtype) { return dtype >= DType::I2 && dtype <= DType::I64; }
inline bool isUnsigned(DType dtype) { return dtype >= DType::U2 && dtype <= DType::U64; }
inline bool isInteger(DType dtype) { return isSigned(dtype) || isUnsigned(dtype); }
inline bool isFloat(DType dtype) { return dtype >= DType::F16 && dtype <= DType::F8E8M0; }
/// Also true of a dtype that is not known, and of a container.
inline bool mayBeFloat(DType dtype) {
  return !isInteger(dtype) && dtype != DType::Bool && dtype != DType::String;
}

class DTypeSet {
public:
  DTypeSet() = default;
  DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes)
      insert(dtype);
  }
  static DTypeSet all() {
    DTypeSet set;
    set.bits_ = ~uint64_t{0};
    return set;
  }

  void insert(DType dtype) { bits_ |= uint64_t{1} << static_cast<unsigned>(dtype); }
  bool contains(DType dtype) const { return (bits_ >> static_cast<unsigned>(dtype)) & 1; }
  bool operator==(const DTypeSet&) const = default;

private:
  uint64_t bits_ = 0;
};

} // namespace rulec
