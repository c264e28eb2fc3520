#include "runtime/dialects/pnnx/writer.h"

#include "runtime/dialects/pnnx/convention.h"
#include "runtime/dialects/pnnx/last_operand.h"
#include "runtime/dialects/pnnx/op_table.h"
#include "runtime/dialects/pnnx/reader.h"
#include "runtime/dialects/pnnx/spelling.h"
#include "runtime/ir/arguments.h"
#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace rulec::pnnx {
namespace {

using Kind = ArgumentKind;

bool isName(llvm::StringRef text) { return isToken(text) && !text.contains('='); }

const OpSchema* nativeSchemaOf(const Node& node) {
  return node.schema && !node.schema->isDeclared ? node.schema : nullptr;
}

/// The line of the op that a new one stands for, if it is of the same type. Its spellings carry over.
const Line* precedentOf(const Node& node) {
  return node.origin && node.isOp() && node.origin->op() == node.op() ? recordOf(*node.origin) : nullptr;
}

/// Hands out names that differ from each other and from all that were reserved.
class Names {
public:
  explicit Names(Model& model) : model_(model) {}

  /// Whether the name is valid, and was free.
  bool reserve(llvm::StringRef name) { return isName(name) && taken_.insert(name).second; }

  llvm::StringRef fresh(llvm::StringRef stem) {
    size_t& number = nextNumbers_[stem];
    std::string name;
    do
      name = fmt::format("{}{}", stem, number++);
    while (taken_.contains(name));
    return *taken_.insert(model_.save(name)).first;
  }

private:
  Model& model_;
  llvm::DenseSet<llvm::StringRef> taken_;
  llvm::StringMap<size_t> nextNumbers_;
};

class Writer {
public:
  explicit Writer(Model& model)
      : model_(model), graph_(model.mainGraph()), record_(recordOf(model)), opNames_(model) {}

  llvm::Expected<Contents> run() {
    nameAll();
    for (const Node& node : graph_.nodes())
      if (llvm::Error error = addNode(node))
        return failure("cannot write the op {:?}: {}", node.name, toString(std::move(error)));
    addOutputs();
    if (record_) {
      contents_.listing.hasByteOrderMark = record_->listing.hasByteOrderMark;
      contents_.listing.newline = record_->listing.newline;
      contents_.archive.isZip64 = record_->archive.isZip64;
      contents_.archive.notes = record_->archive.notes;
      for (const auto& [name, bytes] : record_->archive.entries)
        if (!record_->weightNames.contains(name))
          if (llvm::Error error = addEntry(name, bytes))
            return error;
    }
    return std::move(contents_);
  }

private:
  static llvm::StringRef typeOf(const Node& node) {
    return node.isOp() ? node.op().str() : node.kind() == NodeKind::Input ? inputType : constantType;
  }

  /// New names follow pnnx's custom: a number for an operand, and for an op its type and a number.
  void nameAll() {
    Names valueNames(model_);
    std::vector<Value*> unnamedValues;
    for (const Node& node : graph_.nodes()) {
      if (node.record)
        opNames_.reserve(node.name);
      for (Value& result : node.results())
        if (!valueNames.reserve(result.name))
          unnamedValues.push_back(&result);
    }
    for (Value* value : unnamedValues)
      value->name = valueNames.fresh("");
    for (const Line* line : outputLines())
      opNames_.reserve(line->name);

    std::vector<Node*> unnamedNodes;
    for (Node& node : graph_.nodes())
      if (!node.record && !opNames_.reserve(node.name))
        unnamedNodes.push_back(&node);
    for (Node* node : unnamedNodes)
      node->name =
          opNames_.fresh(node->kind() == NodeKind::Input ? "pnnx_input_" : fmt::format("{}_", typeOf(*node)));
  }

  std::vector<const Line*> outputLines() const {
    std::vector<const Line*> lines;
    if (record_)
      for (const Line& line : record_->listing.lines)
        if (line.type == outputType)
          lines.push_back(&line);
    return lines;
  }

  void addOutputs() {
    const Node& outputs = graph_.outputs();
    for (const Line* original : outputLines())
      connect(contents_.listing.lines.emplace_back(*original), outputs);
    if (record_)
      return;
    for (const Use& use : outputs.operands()) {
      Line& line = contents_.listing.lines.emplace_back();
      line.type = outputType;
      line.name = opNames_.fresh("pnnx_output_");
      line.operands.push_back({{}, {}, use.position()});
      connect(line, outputs);
    }
  }

  llvm::Error addNode(const Node& node) {
    for (const Value& result : node.results())
      if (!spellType(Type::unranked(result.type.dtype)))
        return failure("PNNX has no dtype {}", spelling(result.type.dtype));
    Line& line = contents_.listing.lines.emplace_back();
    if (const Line* original = recordOf(node)) {
      line = *original;
      for (const Item& weight : line.weights) {
        const auto* entry = record_->archive.entries.find(fmt::format("{}.{}", line.name, weight.key));
        if (llvm::Error error = addEntry(entry->first, entry->second))
          return error;
      }
    } else if (llvm::Error error = describe(node, line)) {
      return error;
    }
    connect(line, node);
    return llvm::Error::success();
  }

  /// Empty where pnnx would state none.
  llvm::StringRef typeText(const Value& value) {
    const ValueRecord* record = recordOf(value);
    if (record && !provablyDiffer(record->type, value.type, model_.dims()))
      return record->typeText;
    return value.type.shape.empty() || isPythonList(value) ? "" : model_.save(*spellType(value.type));
  }

  /// Brings the names and types of a line up to date. It keeps its text if that still holds.
  void connect(Line& line, const Node& node) {
    const auto statedTypes = std::exchange(line.types, {});
    llvm::SmallDenseMap<llvm::StringRef, llvm::StringRef, 8> typesNow;
    bool isCurrent = true;
    const auto update = [&](llvm::StringRef& name, const Value& value) {
      isCurrent &= std::exchange(name, value.name) == value.name;
      if (const llvm::StringRef type = typesNow[name] = typeText(value); !type.empty())
        line.types.push_back({name, type});
    };
    for (Line::Operand& operand : line.operands)
      update(operand.name, *node.operand(operand.position));
    line.results.resize(node.results().size());
    for (auto [name, result] : llvm::zip_equal(line.results, node.results()))
      update(name, result);
    for (const Item& stated : statedTypes)
      isCurrent &= typesNow.lookup(stated.key) == stated.value;
    if (!isCurrent)
      line.text = {};
  }

  /// Fills in the line of a node that is not from the file.
  llvm::Error describe(const Node& node, Line& line) {
    line.type = typeOf(node);
    line.name = node.name;
    if (node.kind() == NodeKind::Constant)
      return addWeight(line, "data", *node.result()->constant);
    if (node.kind() == NodeKind::Input)
      return node.inputDefault() ? failure("an input of PNNX has no default") : llvm::Error::success();
    if (!isName(line.type) || llvm::is_contained({inputType, outputType, constantType}, line.type))
      return failure("{:?} cannot be the type of an op", line.type);

    auto attributes = llvm::to_vector(node.attributes());
    llvm::sort(attributes,
               [](const Attribute& a, const Attribute& b) { return a.name.str() < b.name.str(); });
    for (const Attribute& attribute : attributes)
      if (llvm::Error error = addAttribute(node, attribute, line))
        return error;
    if (const OpSchema* schema = nativeSchemaOf(node))
      addAbsentArguments(node, *schema, line);
    llvm::sort(line.parameters, [](const Item& a, const Item& b) { return a.key < b.key; });
    return addOperands(node, line);
  }

  llvm::Error addAttribute(const Node& node, const Attribute& attribute, Line& line) {
    llvm::StringRef key = attribute.name.str();
    if (key.starts_with(lastOperandFlag) && nativeSchemaOf(node) && node.schema->find(attribute.name))
      return llvm::Error::success();
    if (attribute.kind == Kind::Tensor)
      key.consume_front("@");
    if (!isName(key) || llvm::is_contained({'@', '$', '#'}, key.front()))
      return failure("{:?} cannot be the name of a parameter", key);
    if (attribute.kind == Kind::Tensor)
      return addWeight(line, key, *attribute.as<const Tensor*>());

    const Line* precedent = precedentOf(node);
    if (const Item* item = precedent ? findItem(precedent->parameters, key) : nullptr) {
      const Attribute old =
          readParameter(*item, node.schema ? node.schema->find(attribute.name) : nullptr, scratch_);
      if (old.kind == attribute.kind && sameArgument(old.kind, old.value, attribute.value)) {
        line.parameters.push_back(*item);
        return llvm::Error::success();
      }
    }
    const bool preferInts = !node.results().empty() && isInteger(node.result()->type.dtype);
    llvm::Expected<std::string> text = spellValue(attribute.kind, attribute.value, preferInts);
    if (!text)
      return failure("its parameter {:?} is {}", key, toString(text.takeError()));
    line.parameters.push_back({key, model_.save(*text)});
    return llvm::Error::success();
  }

  /// Readers of PNNX know few defaults, so a line says what it lacks, unless its precedent did not either.
  static void addAbsentArguments(const Node& node, const OpSchema& schema, Line& line) {
    const Line* precedent = precedentOf(node);
    // An operand that stands in for a parameter comes before it.
    llvm::SmallDenseSet<llvm::StringRef, 8> givenOperands;
    for (const Parameter& parameter : schema.parameters) {
      const auto [key, whenAbsent, hasFlag, otherKey] = spellingOf(schema, parameter);
      const bool isGiven = hasArgument(node, parameter.name);
      if (isGiven && parameter.storage == Storage::Operand)
        givenOperands.insert(key);
      if (givenOperands.contains(key) || findItem(line.parameters, key) || (isGiven && !hasFlag))
        continue;
      const Item* old = precedent ? findItem(precedent->parameters, key) : nullptr;
      if (hasFlag)
        line.parameters.push_back({key, isGiven ? "True" : "False"});
      else if (old && old->value == "None" && !parameter.hasDefault())
        line.parameters.push_back(*old);
      else if (!whenAbsent.empty() && (!precedent || old || hasArgument(*node.origin, parameter.name)))
        line.parameters.push_back({key, whenAbsent});
    }
  }

  /// Operands that all have roles may stand in any order, and pnnx's is not always the schema's.
  static void orderLike(const Line& precedent, Line& line) {
    const auto placeOf = [&](const Line::Operand& operand) {
      return llvm::find_if(precedent.operands,
                           [&](const Line::Operand& old) { return old.role == operand.role; });
    };
    if (llvm::none_of(line.operands, [](const Line::Operand& operand) { return operand.role.empty(); }))
      llvm::stable_sort(line.operands, [&](const Line::Operand& a, const Line::Operand& b) {
        return placeOf(a) < placeOf(b);
      });
  }

  static llvm::Error addOperands(const Node& node, Line& line) {
    const OpSchema* schema = nativeSchemaOf(node);
    const Line* precedent = precedentOf(node);
    llvm::SmallDenseMap<size_t, llvm::StringRef> oldRoles;
    if (precedent)
      for (const Line::Operand& operand : precedent->operands)
        oldRoles[operand.position] = operand.role;

    for (const Use& use : node.operands()) {
      if (!use.value())
        continue;
      const size_t position = use.position();
      const bool followsGap = position != line.operands.size();
      const Parameter* parameter = schema ? schema->operandAt(position) : nullptr;
      llvm::StringRef role = oldRoles.lookup(position);
      if (parameter && parameter->presence != Presence::Variadic) {
        // pnnx calls modules with positional arguments, and functions with named ones.
        const bool isPositional = oldRoles.contains(position) ? role.empty()
                                                              : line.type.starts_with("nn.") &&
                                                                    parameter->presence == Presence::Required;
        const Spelling& spelling = spellingOf(*schema, *parameter);
        if (role.empty() || role != spelling.otherKey)
          role = isPositional && !followsGap ? "" : spelling.key;
      } else if (followsGap) {
        return failure("it leaves out an operand before its last, and nothing would tell which");
      } else if (parameter && &use == &node.operands().back() && !keyOfLastOperand(node).empty()) {
        role = keyOfLastOperand(node);
      } else if (parameter && schema->find(Name(lastOperandFlag.str() + role.str()))) {
        // The operand that computed a parameter was here, but this one does not.
        role = "";
      }
      line.operands.push_back({{}, role, position});
    }
    if (precedent)
      orderLike(*precedent, line);
    return llvm::Error::success();
  }

  llvm::Error addWeight(Line& line, llvm::StringRef key, const Tensor& tensor) {
    const std::optional<std::string> type = spellType(Type::of(tensor, model_.dims()));
    if (!type)
      return failure("PNNX has no dtype {}", spelling(tensor.dtype()));
    if (tensor.rank() == 0)
      return failure("its weight {:?} has rank 0, which pnnx cannot read", key);
    line.weights.push_back({key, model_.save(*type)});
    return addEntry(model_.save(fmt::format("{}.{}", line.name, key)), tensor.bytes());
  }

  llvm::Error addEntry(llvm::StringRef name, llvm::StringRef bytes) {
    if (name.size() > UINT16_MAX)
      return failure("the name of a weight is too long for a zip archive");
    const auto [entry, isNew] = contents_.archive.entries.try_emplace(name, bytes);
    if (!isNew && entry->second != bytes)
      return failure("two different weights would be called {:?}", name);
    return llvm::Error::success();
  }

  Model& model_;
  const Graph& graph_;
  const ModelRecord* record_;
  Names opNames_;
  Arena scratch_;
  Contents contents_;
};

} // namespace

llvm::Expected<Contents> layOut(Model& model) {
  if (model.graphs().size() > 1)
    return failure("a PNNX file holds one graph, and no functions");
  return Writer(model).run();
}

} // namespace rulec::pnnx
