#include "runtime/ir/schema.h"

#include <map>
#include <mutex>

namespace rulec {

const Enumeration& declareEnumeration(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> members) {
  Enumeration enumeration{Name(name).str(), {}, true};
  for (const llvm::StringRef member : members)
    enumeration.members.push_back(Name(member).str());

  static std::mutex mutex;
  static auto& interned =
      *new std::map<std::pair<llvm::StringRef, std::vector<llvm::StringRef>>, Enumeration>;
  const std::scoped_lock lock(mutex);
  return interned.try_emplace({enumeration.name, enumeration.members}, enumeration).first->second;
}

} // namespace rulec
