#include "tests/language/property/trace.h"

#include "runtime/io/printing/printer.h"
#include "runtime/io/printing/spelling.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace rulec::property {
namespace {

/// What is not in the graph yet goes by its structure, since each attempt builds it anew. So do constants,
/// since a repeated name may be bound to either of two equal ones.
void print(llvm::raw_ostream& out, const Value* value) {
  if (!value) {
    out << "none";
    return;
  }
  if (value->constant) {
    graph_text::printElements(out, *value->constant, /*abbreviate=*/false);
    return;
  }
  const Node& node = *value->producer();
  if (node.isLive()) {
    out << graph_text::spellValue(*value);
    return;
  }
  llvm::ListSeparator comma;
  out << node.op().str() << '(';
  for (const Use& operand : node.operands())
    print(out << comma, operand.value());
  for (const Attribute& attribute : node.attributes())
    out << comma << attribute.name.str() << " = "
        << graph_text::spellAttribute(attribute, node.graph()->model());
  out << ")[" << value->position() << ']';
}

} // namespace

std::string describe(const RewriteEvent& event) {
  std::set<std::string> matched;
  for (const Node* node : event.matched)
    matched.insert(graph_text::spellValue(*node->result()));

  std::string text = fmt::format("{} at {}", event.rule.name, llvm::join(matched, ", "));
  llvm::raw_string_ostream out(text);
  for (const RewriteEvent::Replacement& replacement : event.replacements)
    print(out << "; " << graph_text::spellValue(*replacement.old) << " = ", replacement.substitute);
  for (const PropertyChange& change : event.propertyChanges)
    out << "; " << graph_text::spellValue(*change.value) << '.' << change.property->name.str() << " = "
        << graph_text::spellProperty(*change.property, change.after,
                                     change.value->producer()->graph()->model());
  return text;
}

bool Trace::allow(const RewriteEvent& event) {
  ruleNames.push_back(event.rule.name);
  rewrites.push_back(describe(event));
  return true;
}

void Trace::rejected(const RuleInfo& rule, const Node& root, llvm::StringRef reason) {
  faults.push_back(fmt::format("{} is rejected at {}: {}", rule.name, graph_text::spellNode(root), reason));
}

} // namespace rulec::property
