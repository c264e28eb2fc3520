#include "runtime/dialects/registry/registry.h"

#include "runtime/dialects/stack.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec {

namespace stacks {
#define RULEC_STACK(name) Stack name();
#include "stacks.inc"
} // namespace stacks

namespace {

struct Registry {
  Registry() {
#define RULEC_STACK(name) add(#name, stacks::name());
#include "stacks.inc"
    llvm::sort(dialects, [](const Dialect* a, const Dialect* b) { return a->name() < b->name(); });
  }

  void add(llvm::StringRef name, const Stack& stack) {
    llvm::append_range(dialects, stack.dialects);
    llvm::append_range(formats, stack.formats);
    for (const Dialect* dialect : stack.dialects)
      stackNames[dialect] = name;
  }

  std::vector<const Dialect*> dialects;
  std::vector<const Format*> formats;
  llvm::SmallDenseMap<const Dialect*, llvm::StringRef> stackNames;
};

const Registry& registry() {
  static const Registry instance;
  return instance;
}

} // namespace

llvm::ArrayRef<const Dialect*> dialects() { return registry().dialects; }

std::vector<llvm::StringRef> dialectNames() {
  std::vector<llvm::StringRef> names;
  for (const Dialect* dialect : dialects())
    names.push_back(dialect->name());
  return names;
}

const Dialect* findDialect(llvm::StringRef name) {
  for (const Dialect* dialect : dialects())
    if (dialect->name() == name)
      return dialect;
  return nullptr;
}

llvm::StringRef stackOf(const Dialect& dialect) { return registry().stackNames.lookup(&dialect); }

llvm::ArrayRef<const Format*> dialectFormats() { return registry().formats; }

} // namespace rulec
