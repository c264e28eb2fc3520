#include "runtime/job/trace/change.h"

#include "runtime/io/printing/excerpt.h"
#include "runtime/io/printing/printer.h"
#include "runtime/io/printing/spelling.h"
#include "runtime/support/text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::trace {
namespace {

constexpr size_t maxLinesPerSide = 24;
/// Of the operands or results of one node. Rules that grow without end build millions.
constexpr size_t maxEdges = 16;

Edge edgeOf(const Value* value, bool mayBeLiteral = false) {
  if (!value)
    return {nullptr, "none", {}, false, false};
  std::optional<std::string> literal =
      mayBeLiteral && value->constant ? graph_text::spellLiteral(*value->constant) : std::nullopt;
  return {value, literal.value_or(value->isOmitted ? "_" : graph_text::spellValue(*value)),
          toString(value->type, value->producer()->graph()->model().dims()), value->constant != nullptr,
          literal.has_value()};
}

std::vector<std::string> namesOf(llvm::ArrayRef<Edge> edges, size_t total) {
  std::vector<std::string> names;
  for (const Edge& edge : edges)
    names.push_back(edge.name);
  if (total > edges.size())
    names.push_back(fmt::format("... {} more", total - edges.size()));
  return names;
}

Step stepOf(const Node& node) {
  Step step;
  for (const Value& result : node.results().take_front(maxEdges))
    step.results.push_back(edgeOf(&result));
  const std::string targets = llvm::join(namesOf(step.results, node.results().size()), ", ");
  if (!node.isOp()) {
    step.attributes = {
        llvm::StringRef(graph_text::spellContents(*node.result())).split("const ").second.str()};
    step.text = fmt::format("const {}: {}", targets, step.attributes.front());
    return step;
  }
  step.op = spellDottedName(node.op().str());
  step.name = node.name.str();
  step.attributes = graph_text::spellAttributes(node);
  for (const Use& operand : node.operands().take_front(maxEdges))
    step.operands.push_back(edgeOf(operand.value(), /*mayBeLiteral=*/true));
  std::vector<std::string> arguments = namesOf(step.operands, node.operands().size());
  llvm::append_range(arguments, step.attributes);
  step.text =
      fmt::format("{}{}{}({})", targets, targets.empty() ? "" : " = ", step.op, llvm::join(arguments, ", "));
  return step;
}

Change::Edit editOf(const PropertyChange& change) {
  const auto lineFor = [&](Word word) {
    return fmt::format(
        "{}.{} = {}", graph_text::spellValue(*change.value), spellName(change.property->name.str()),
        graph_text::spellProperty(*change.property, word, change.value->producer()->graph()->model()));
  };
  return {change.before ? lineFor(*change.before) : "", lineFor(change.after)};
}

/// A constant whose elements stand where it is read needs no line of its own.
bool isShownInPlace(const Node& node, const RewriteEvent& event) {
  return !node.isOp() && graph_text::spellLiteral(*node.result()->constant) &&
         llvm::none_of(event.replacements,
                       [&](const Replacement& each) { return each.substitute == node.result(); });
}

void addLines(std::vector<std::string>& lines, llvm::ArrayRef<Step> steps, llvm::StringRef mark) {
  // The last ones compute what is replaced.
  if (steps.size() > maxLinesPerSide)
    lines.push_back(fmt::format("{}// {} more", mark, steps.size() - maxLinesPerSide));
  for (const Step& step : steps.take_back(maxLinesPerSide))
    lines.push_back((step.stays ? "  " : mark.str()) + step.text);
}

std::string headingOf(const Change& change) {
  return printable(
      fmt::format("{} ({}:{}) at {}", change.rule->name, change.rule->file, change.rule->line, change.place));
}

} // namespace

std::vector<std::string> diffLines(const Change& change) {
  std::vector<std::string> lines;
  addLines(lines, change.before, "- ");
  addLines(lines, change.built, "+ ");
  for (const auto& [old, substitute, isExisting] : llvm::ArrayRef(change.replacements).take_front(maxEdges))
    if (isExisting)
      lines.push_back(old.id == substitute.id ? fmt::format("- output {}", old.name)
                                              : fmt::format("+ {} = {}", old.name, substitute.name));
  for (const auto& [before, after] : change.edits) {
    if (!before.empty())
      lines.push_back("- " + before);
    lines.push_back("+ " + after);
  }
  if (change.editCount > change.edits.size())
    lines.push_back(fmt::format("+ // {} more", change.editCount - change.edits.size()));
  return lines;
}

std::string spellChange(const Change& change) {
  return headingOf(change) + "\n" + llvm::join(diffLines(change), "\n");
}

/// Names move to the new values, so the old ones are written down first.
bool Recorder::allow(const RewriteEvent& event) {
  pending_.reset();
  if (!wants(event))
    return true;
  Change& change = pending_.emplace();
  change.rule = &event.rule;
  change.place = graph_text::describeNode(*event.matched.front());
  matched_.assign(event.matched.begin(), event.matched.end());
  llvm::sort(matched_, [](const Node* a, const Node* b) { return a->isBefore(*b); });
  matched_.erase(llvm::unique(matched_), matched_.end());
  for (const Node* node : matched_)
    change.before.push_back(stepOf(*node));
  for (const auto& [old, substitute] : event.replacements)
    change.replacements.push_back({edgeOf(old), edgeOf(substitute), substitute->producer()->isLive()});
  llvm::append_range(change.edits, llvm::map_range(event.propertyChanges.take_front(maxEdges), editOf));
  change.editCount = event.propertyChanges.size();
  unread_.clear();
  return true;
}

void Recorder::erasing(const Node& node) {
  const bool isLiteral = node.literal() != nullptr;
  if (pending_ && node.isOp() && !isLiteral && !llvm::is_contained(matched_, &node))
    unread_.push_back(stepOf(node));
}

void Recorder::applied(const RewriteEvent& event) {
  if (!pending_)
    return;
  Change& change = *pending_;
  for (auto [node, step] : llvm::zip_equal(matched_, change.before))
    step.stays = node->isLive();
  // Readers are erased first.
  change.before.insert(change.before.begin(), unread_.rbegin(), unread_.rend());
  for (const Node* node : event.built)
    if (!isShownInPlace(*node, event))
      change.built.push_back(stepOf(*node));
  record(std::move(change));
}

void Tracer::record(Change change) {
  using Colors = llvm::raw_ostream::Colors;
  out_ << headingOf(change) << '\n';
  for (const std::string& line : diffLines(change)) {
    const bool hasColor = out_.has_colors() && line.front() != ' ';
    if (hasColor)
      out_.changeColor(line.front() == '-' ? Colors::RED : Colors::GREEN);
    out_ << line;
    if (hasColor)
      out_.resetColor();
    out_ << '\n';
  }
  out_ << '\n';
}

} // namespace rulec::trace
