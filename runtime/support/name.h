#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace rulec {

/// The name of an op or an argument, interned for the life of the process. Safe to use from any thread.
/// Ids are small and dense but depend on the order of first use, so no output may depend on them.
class Name {
public:
  /// The empty name.
  Name() = default;
  explicit Name(llvm::StringRef spelling);

  llvm::StringRef str() const;
  uint32_t id() const { return id_; }

  explicit operator bool() const { return id_ != 0; }
  bool operator==(const Name&) const = default;

private:
  uint32_t id_ = 0;
};

} // namespace rulec
