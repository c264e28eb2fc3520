#include "runtime/support/name.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Allocator.h>

#include <mutex>
#include <vector>

namespace rulec {
namespace {

struct NameTable {
  std::mutex mutex;
  llvm::StringMap<uint32_t, llvm::BumpPtrAllocator> ids{{"", 0}};
  std::vector<llvm::StringRef> spellings{""};
};

NameTable& nameTable() {
  static NameTable table;
  return table;
}

} // namespace

Name::Name(llvm::StringRef spelling) {
  NameTable& table = nameTable();
  const std::scoped_lock lock(table.mutex);
  auto [entry, isNew] = table.ids.try_emplace(spelling, table.spellings.size());
  if (isNew)
    table.spellings.push_back(entry->getKey());
  id_ = entry->getValue();
}

llvm::StringRef Name::str() const {
  NameTable& table = nameTable();
  const std::scoped_lock lock(table.mutex);
  return table.spellings[id_];
}

} // namespace rulec
