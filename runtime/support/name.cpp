#include "runtime/support/name.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Allocator.h>

#include <array>
#include <bit>
#include <memory>
#include <mutex>

namespace rulec {
namespace {

class NameTable {
public:
  NameTable() { intern(""); }

  uint32_t intern(llvm::StringRef spelling) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, isNew] = ids_.try_emplace(spelling, ids_.size());
    const uint32_t id = entry->getValue();
    if (isNew && std::has_single_bit(id + 1))
      blocks_[std::bit_width(id + 1)] = std::make_unique<llvm::StringRef[]>(id + 1);
    if (isNew)
      spellingOf(id) = entry->getKey();
    return id;
  }

  /// Needs no lock: blocks never move, and whoever holds an id comes after the call that made it.
  llvm::StringRef& spellingOf(uint32_t id) {
    return blocks_[std::bit_width(id + 1)][id + 1 - std::bit_floor(id + 1)];
  }

private:
  std::mutex mutex_;
  llvm::StringMap<uint32_t, llvm::BumpPtrAllocator> ids_;
  /// Each is twice as long as the one before.
  std::array<std::unique_ptr<llvm::StringRef[]>, 33> blocks_;
};

NameTable& nameTable() {
  static NameTable table;
  return table;
}

} // namespace

Name::Name(llvm::StringRef spelling) {
  if (spelling.empty())
    return;
  // Readers and type inference ask for the same few names again and again.
  thread_local std::array<uint32_t, 256> recentIds{};
  uint32_t& recent =
      recentIds[static_cast<uint8_t>(spelling.size() * 31 + spelling.front() * 7 + spelling.back())];
  NameTable& table = nameTable();
  if (table.spellingOf(recent) != spelling)
    recent = table.intern(spelling);
  id_ = recent;
}

llvm::StringRef Name::str() const { return nameTable().spellingOf(id_); }

} // namespace rulec
