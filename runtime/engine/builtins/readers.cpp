#include "runtime/engine/builtins/readers.h"

#include "runtime/engine/analyses/analyses.h"
#include "runtime/engine/driver/rule_set.h"
#include "runtime/engine/rewrite/match_memo.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rulec::builtins {

bool mayListReaders(MatchContext& cx) {
  Retries& retries = cx.analyses().retries;
  const Attempt attempt = retries.current;
  if (!attempt.root || attempt.rule->priority > 0 || retries.afterLull.contains({attempt.root, attempt.rule}))
    return true;
  retries.postponed.push_back(attempt.pinned());
  return false;
}

List<Value*> valuesBehind(MatchContext& cx, Value* value, int64_t distances) {
  llvm::SmallVector<Value*> found;
  llvm::SmallVector<const Value*> front{value};
  for (auto left = static_cast<uint64_t>(distances); left != 0; left >>= 1) {
    llvm::SmallSetVector<Node*, 8> readers;
    for (const Value* each : front) {
      if (!cx.spend(1 + each->useCount()))
        return {};
      for (const Use& use : each->uses())
        if (use.user()->isOp() && use.user()->graph() == &cx.graph() && !use.user()->results().empty())
          readers.insert(use.user());
    }
    front.clear();
    for (const Node* reader : readers) {
      if (left & 1)
        found.push_back(reader->result());
      if (left > 1)
        llvm::append_range(front, llvm::make_pointer_range(reader->results()));
    }
  }
  llvm::sort(found, [](const Value* a, const Value* b) { return a->producer()->isBefore(*b->producer()); });
  found.erase(llvm::unique(found), found.end());
  return List<Value*>::copy(cx.scratch(), found);
}

List<Value*> earlierLeads(MatchContext& cx, Value* value, Value* lead) {
  std::vector<Value*>& leads = cx.memo().leadsAt(*value, cx.graph());
  llvm::erase_if(leads, [](const Value* each) { return !each->producer()->isLive(); });
  return List<Value*>::copy(
      cx.scratch(), llvm::ArrayRef(leads).take_until([&](const Value* each) { return each == lead; }));
}

void noteLead(MatchContext& cx, Value* value, Value* lead) {
  lead->producer()->pin();
  if (std::vector<Value*>& leads = cx.memo().leadsAt(*value, cx.graph()); !llvm::is_contained(leads, lead))
    leads.push_back(lead);
}

void watchReaders(MatchContext& cx) { cx.analyses().retries.deferCurrent(); }

} // namespace rulec::builtins
