#include "tools/inspect/draft/draft.h"

#include "compiler/check/patterns.h"
#include "runtime/io/printing/excerpt.h"
#include "runtime/io/printing/printer.h"
#include "runtime/io/printing/spelling.h"
#include "tools/inspect/draft/region.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace rulec::draft {
namespace {

using graph_text::spellLiteral;
using Lines = std::vector<std::string>;

constexpr size_t maxCopiedElements = 64;

/// Whether a pattern can compare it with a literal.
bool isPlain(ArgumentKind kind) { return (isList(kind) ? elementKind(kind) : kind) <= ArgumentKind::DType; }

std::string stemOf(llvm::StringRef name) {
  std::string stem = llvm::convertToSnakeFromCamelCase(name.substr(name.rfind('.') + 1));
  llvm::erase_if(stem, [](char c) { return !llvm::isAlnum(c) && c != '_'; });
  return stem.empty() || !llvm::isAlpha(stem.front()) ? "t" + stem : stem;
}

std::string section(llvm::StringRef keyword, const Lines& lines) {
  if (lines.size() == 1)
    return fmt::format("  {} {}\n", keyword, lines.front());
  return fmt::format("  {} {{\n    {}\n  }}\n", keyword, llvm::join(lines, "\n    "));
}

class Drafter {
public:
  Drafter(const Model& model, llvm::ArrayRef<const Node*> ops, llvm::ArrayRef<const Value*> starts,
          llvm::ArrayRef<const Value*> ends)
      : model_(model), ops_(ops), starts_(starts), ends_(ends) {}

  std::string run() {
    for (const Value* end : ends_)
      name(*end, "y");
    for (const Value* start : starts_)
      addLeaf(*start, "x");
    for (const Node* op : ops_)
      addOp(*op);

    Lines given;
    for (const Opsets::Import& import : ops_.front()->graph()->opsets().imports)
      if (!import.domain)
        given.push_back(fmt::format("opset {}", import.version));
    llvm::append_range(given, leaves_);
    llvm::append_range(given, statements_);
    given.push_back("output " + llvm::join(outputs_, ", "));
    Lines after;
    for (const Value* end : ends_)
      after.push_back(fmt::format("{0} = {0}", names_[end]));

    const bool areAligned = pattern_.size() == 1 && after.size() == 1;
    return fmt::format("dialect {}\n\n{}/// Say here why the rewrite is valid, and why it helps.\n"
                       "rule draft {{\n{}{}}}\n\ntest draft {{\n{}  expect unchanged\n}}\n",
                       model_.dialect().name(), declarations_, section("before", pattern_),
                       section(areAligned ? "after " : "after", after), section("given", given));
  }

private:
  /// Inner results always get a number, so that `reshape1` does not hide the function `reshape`.
  const std::string& name(const Value& value, const std::string& stem, bool isNumbered = false) {
    std::string& name = names_[&value];
    for (size_t number = 1; name.empty(); ++number) {
      const std::string candidate = number == 1 && !isNumbered ? stem : stem + std::to_string(number);
      if (spellName(candidate) == candidate && taken_.insert(candidate).second)
        name = candidate;
    }
    return name;
  }

  bool isInside(const Node* node) const { return llvm::is_contained(ops_, node); }
  const Tensor* constantOf(const Value& value) const {
    return llvm::is_contained(starts_, &value) ? nullptr : value.constant;
  }

  std::string target(const Value& value) {
    const Type& type = value.type;
    if (type.opaque)
      return names_[&value] + ": " + quoted(type.opaque.str(), '`');
    return type == Type() ? names_[&value] : names_[&value] + ": " + toString(type, model_.dims());
  }

  void addProperties(const Value& value, Lines& lines) {
    for (const Attribute* property : value.properties)
      lines.push_back(fmt::format("{}.{} = {}", names_[&value], property->name,
                                  graph_text::spellAttribute(*property, model_)));
  }

  void addLeaf(const Value& value, const std::string& stem) {
    if (names_.contains(&value))
      return;
    const std::string own = name(value, stem);
    if (const Tensor* tensor = constantOf(value)) {
      llvm::raw_string_ostream out(leaves_.emplace_back());
      out << "const " << own << ": " << graph_text::spellTensorType(*tensor) << " = ";
      if (tensor->elementCount() <= maxCopiedElements || tensor->dtype() == DType::String)
        graph_text::printElements(out, *tensor, /*abbreviate=*/false);
      else
        out << (tensor->dtype() == DType::Bool ? "true" : "1") << " // in place of the model's elements";
    } else {
      leaves_.push_back("input " + target(value));
    }
    addProperties(value, leaves_);
  }

  /// `axes = [1]`, which suits every opset.
  std::optional<std::string> asNamedArgument(const Node& op, const Use& operand) const {
    const Parameter* parameter = op.schema ? op.schema->operandAt(operand.position()) : nullptr;
    const Tensor* tensor = operand.value() ? constantOf(*operand.value()) : nullptr;
    if (!parameter || !tensor || !isPlain(parameter->kind) || parameter->presence == Presence::Variadic ||
        parameter->dtypeGroup != 0 || tensor->rank() != (isList(parameter->kind) ? 1 : 0))
      return std::nullopt;
    const std::optional<std::string> literal = spellLiteral(*tensor);
    return literal ? std::optional(spellDottedName(parameter->name.str()) + " = " + *literal) : std::nullopt;
  }

  void addOperand(const Node& op, const Use& operand, Lines& matched, Lines& built) {
    const Value* value = operand.value();
    if (!value) {
      matched.emplace_back("_?");
      built.emplace_back("none");
      return;
    }
    const Tensor* tensor = constantOf(*value);
    const Parameter* parameter = op.schema ? op.schema->operandAt(operand.position()) : nullptr;
    const bool isNew = !names_.contains(value);
    addLeaf(*value, !tensor                                    ? "x"
                    : parameter && op.schema->operandCount > 2 ? stemOf(parameter->name.str())
                                                               : "c");
    built.push_back(names_[value]);
    const std::optional<std::string> literal = tensor ? spellLiteral(*tensor) : std::nullopt;
    matched.push_back(literal ? *literal : names_[value] + (tensor && isNew ? ": const" : ""));
  }

  void addAttributes(const Node& op, Lines& matched, Lines& built) const {
    bool needsRest = false;
    for (const Attribute& attribute : op.attributes()) {
      built.push_back(spellDottedName(attribute.name.str()) + " = " +
                      graph_text::spellAttribute(attribute, model_, {}));
      // A NaN equals nothing, and an empty list is spelled in a way that only graphs have.
      const llvm::StringRef text = built.back();
      if (isPlain(attribute.kind) && !text.ends_with("nan") && !text.ends_with(")"))
        matched.push_back(built.back());
      else
        needsRest = true;
    }
    if (needsRest)
      matched.emplace_back("**_");
  }

  void declare(const Node& op) {
    if (!declared_.insert(op.op().str()).second)
      return;
    Lines parameters{"*operands"};
    for (const Attribute& attribute : op.attributes())
      if (attribute.kind != ArgumentKind::Opaque)
        parameters.push_back(
            fmt::format("{}: {}", spellName(attribute.name.str()), check::Type::of(attribute.kind)));
    declarations_ +=
        fmt::format("op {}({}) -> {}\n\n", spellDottedName(op.op().str()), llvm::join(parameters, ", "),
                    llvm::join(Lines(op.results().size(), "_"), ", "));
  }

  void addOp(const Node& op) {
    if (!op.schema)
      declare(op);
    llvm::ArrayRef<Use> positional = op.operands();
    Lines named;
    for (; !positional.empty(); positional = positional.drop_back()) {
      if (std::optional<std::string> argument = asNamedArgument(op, positional.back()))
        named.insert(named.begin(), std::move(*argument));
      else if (positional.back().value())
        break;
    }
    Lines matched;
    Lines built;
    for (const Use& operand : positional)
      addOperand(op, operand, matched, built);
    llvm::append_range(matched, named);
    llvm::append_range(built, named);
    addAttributes(op, matched, built);

    Lines results;
    Lines targets;
    bool isShared = false;
    for (const Value& result : op.results()) {
      const bool isEnd = llvm::is_contained(ends_, &result);
      const bool isReadOutside =
          llvm::any_of(result.uses(), [&](const Use& use) { return !isInside(use.user()); });
      const bool isReadInside =
          llvm::any_of(result.uses(), [&](const Use& use) { return isInside(use.user()); });
      isShared |= isReadInside && isReadOutside && !isEnd;
      const bool hasName = isEnd || isReadInside || isReadOutside;
      if (hasName)
        name(result, stemOf(op.op().str()), /*isNumbered=*/true);
      results.push_back(isEnd || isReadInside ? names_[&result] : "_");
      targets.push_back(hasName ? target(result) : "_");
      if (isEnd || isReadOutside)
        outputs_.push_back(names_[&result]);
    }

    const std::string callee = spellDottedName(op.op().str());
    pattern_.push_back(fmt::format("{} = {}{}({})", llvm::join(results, ", "), isShared ? "shared " : "",
                                   callee, llvm::join(matched, ", ")));
    statements_.push_back(
        fmt::format("{} = {}({})", llvm::join(targets, ", "), callee, llvm::join(built, ", ")));
    for (const Value& result : op.results())
      if (names_.contains(&result))
        addProperties(result, statements_);
  }

  const Model& model_;
  llvm::ArrayRef<const Node*> ops_;
  llvm::ArrayRef<const Value*> starts_;
  llvm::ArrayRef<const Value*> ends_;

  std::map<const Value*, std::string> names_;
  llvm::StringSet<> taken_;
  llvm::StringSet<> declared_;
  std::string declarations_;
  Lines pattern_;
  Lines leaves_;
  Lines statements_;
  Lines outputs_;
};

llvm::Error findValues(const Model& model, llvm::ArrayRef<llvm::StringRef> names,
                       llvm::SetVector<const Value*>& values) {
  for (const llvm::StringRef name : names) {
    llvm::Expected<const Value*> value = findValue(model, name);
    if (!value)
      return value.takeError();
    values.insert(*value);
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::string> draftRule(const Model& model, llvm::ArrayRef<llvm::StringRef> from,
                                      llvm::ArrayRef<llvm::StringRef> to) {
  llvm::SetVector<const Value*> starts;
  llvm::SetVector<const Value*> ends;
  if (llvm::Error error = findValues(model, from, starts))
    return error;
  if (llvm::Error error = findValues(model, to, ends))
    return error;
  llvm::Expected<std::vector<const Node*>> ops = opsBetween(starts.getArrayRef(), ends.getArrayRef());
  if (!ops)
    return ops.takeError();
  if (ops->size() > check::maxPatternOps)
    return failure("there are {} ops between them, and a pattern can have {}", ops->size(),
                   check::maxPatternOps);
  for (const Node* op : *ops) {
    if (op->hasSubgraphs())
      return failure("{} lies between them, and a pattern cannot spell its subgraph",
                     graph_text::describeNode(*op));
  }
  return Drafter(model, *ops, starts.getArrayRef(), ends.getArrayRef()).run();
}

} // namespace rulec::draft
