#include "tools/test/diff.h"

#include "runtime/io/printing/printer.h"
#include "runtime/ir/naming.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace rulec::comparison {

void alignNames(Model& expected, Model& actual) {
  assignNames(expected);
  llvm::DenseSet<const Node*> paired;
  llvm::StringSet<> claimed;
  std::vector<std::pair<const Node*, const Node*>> pending{
      {&expected.mainGraph().outputs(), &actual.mainGraph().outputs()}};
  while (!pending.empty()) {
    const auto [wanted, found] = pending.back();
    pending.pop_back();
    for (const auto& [a, b] : llvm::zip(wanted->operands(), found->operands())) {
      if (!a.value() || !b.value())
        continue;
      const Node* original = a.value()->producer();
      const Node* twin = b.value()->producer();
      const bool areAlike = original->op() == twin->op() || (a.value()->isOutput() && b.value()->isOutput());
      if (!areAlike || twin->kind() == NodeKind::Input || paired.contains(original) || paired.contains(twin))
        continue;
      paired.insert(original);
      paired.insert(twin);
      for (auto [from, to] : llvm::zip(original->results(), twin->results())) {
        to.name = actual.save(from.name);
        claimed.insert(to.name);
      }
      pending.emplace_back(original, twin);
    }
  }
  for (const Node& node : actual.mainGraph().nodes())
    for (Value& result : node.results())
      if (!paired.contains(&node) && claimed.contains(result.name))
        result.name = {};
  assignNames(actual);
}

std::vector<std::string> linesOf(Model& model) {
  std::string text;
  llvm::raw_string_ostream out(text);
  graph_text::printStatements(out, model, {.abbreviate = true, .showDeclaredProperties = true});
  llvm::StringSet<> unread;
  for (const Node& node : model.mainGraph().nodes())
    if (node.kind() == NodeKind::Constant && node.result()->useCount() == 0)
      unread.insert(graph_text::spellNode(node));
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim(), '\n'))
    if (!unread.contains(line))
      lines.push_back(line.str());
  return lines;
}

std::string diff(llvm::ArrayRef<std::string> old, llvm::ArrayRef<std::string> fresh) {
  const llvm::StringSet<> inOld(llvm::from_range, old);
  const llvm::StringSet<> inFresh(llvm::from_range, fresh);
  std::vector<std::string> lines;
  while (!old.empty() || !fresh.empty()) {
    while (!old.empty() && !inFresh.contains(old.front()))
      lines.push_back("- " + old.consume_front());
    while (!fresh.empty() && !inOld.contains(fresh.front()))
      lines.push_back("+ " + fresh.consume_front());
    if (!fresh.empty())
      lines.push_back("  " + fresh.consume_front());
    old = old.drop_front(old.empty() ? 0 : 1);
  }
  return llvm::join(lines, "\n");
}

} // namespace rulec::comparison
