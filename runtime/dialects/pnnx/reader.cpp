#include "runtime/dialects/pnnx/reader.h"

#include "runtime/dialects/pnnx/op_table.h"
#include "runtime/dialects/pnnx/pnnx.h"
#include "runtime/dialects/pnnx/spelling.h"
#include "runtime/dialects/pnnx/traced_sizes.h"
#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Path.h>

namespace rulec::pnnx {
namespace {

using Kind = ArgumentKind;
using Attributes = llvm::SmallVector<Attribute, 12>;

/// Whether all that the item says is whether an argument is there.
bool onlyTellsPresence(const Line& line, Item item, const OpSchema& schema, const Parameter& parameter) {
  if (spellingOf(schema, parameter).hasFlag)
    return item.value == (findItem(line.weights, item.key) ? "True" : "False");
  return item.value == "None" && parameter.presence == Presence::Optional && !parameter.hasDefault();
}

class Reader {
public:
  Reader(Model& model, ModelRecord& record) : model_(model), record_(record), graph_(model.addGraph({})) {}

  llvm::Error run() {
    for (Line& line : record_.listing.lines)
      if (llvm::Error error = read(line))
        return failure("line {}: {}", line.number, toString(std::move(error)));
    graph_.setOutputs(outputs_);
    forgetAccidentalSizes(graph_);
    return llvm::Error::success();
  }

private:
  struct Definition {
    Value* value;
    ValueRecord* record;
    size_t line;
    /// The first line that states its type.
    size_t typeLine = 0;
  };

  llvm::Error read(Line& line) {
    for (const Line::Operand& operand : line.operands)
      if (!definitions_.contains(operand.name))
        return failure("the input {:?} is not an output of an earlier op", operand.name);
    if (llvm::Error error = line.type == outputType ? readOutput(line) : readNode(line))
      return error;
    for (const Item& item : line.types)
      if (llvm::Error error = readType(line, item))
        return error;
    return llvm::Error::success();
  }

  llvm::Error readOutput(Line& line) {
    if (!line.results.empty() || !line.weights.empty())
      return failure("a {} has neither outputs nor weights", outputType);
    for (Line::Operand& operand : line.operands) {
      operand.position = outputs_.size();
      outputs_.push_back(definitions_.at(operand.name).value);
    }
    return llvm::Error::success();
  }

  llvm::Error readNode(Line& line) {
    llvm::Expected<Node&> node = line.type == inputType      ? readInput(line)
                                 : line.type == constantType ? readConstant(line)
                                                             : readOp(line);
    if (!node)
      return node.takeError();
    node->name = line.name;
    node->record = &line;
    for (auto [result, name] : llvm::zip_equal(node->results(), line.results)) {
      auto* record = new (model_.arena().Allocate<ValueRecord>()) ValueRecord{result.type, {}};
      const auto [first, isNew] = definitions_.try_emplace(name, Definition{&result, record, line.number});
      if (!isNew)
        return failure("{:?} is already an output on line {}", name, first->second.line);
      result.name = name;
      result.record = record;
    }
    return llvm::Error::success();
  }

  llvm::Expected<Node&> readInput(const Line& line) {
    if (!line.operands.empty() || line.results.size() != 1 || !line.weights.empty())
      return failure("a {} has one output, and neither inputs nor weights", inputType);
    return *graph_.addInput(line.results.front(), {})->producer();
  }

  llvm::Expected<Node&> readConstant(const Line& line) {
    if (!line.operands.empty() || line.results.size() != 1 || line.weights.size() != 1)
      return failure("a {} has one output, one weight and no inputs", constantType);
    llvm::Expected<Tensor> tensor = readWeight(line, line.weights.front());
    if (!tensor)
      return tensor.takeError();
    Node& node = model_.createConstant(graph_, std::move(*tensor));
    graph_.append(node);
    return node;
  }

  llvm::Expected<Node&> readOp(Line& line) {
    if (line.type.starts_with("<"))
      return failure("{:?} is not the type of an op", line.type);
    const Name op(line.type);
    const OpSchema* schema = model_.schemaFor(graph_, op);
    Attributes attributes;
    for (const Item& item : line.parameters) {
      const Parameter* parameter = schema ? schema->find(Name(item.key)) : nullptr;
      if (!parameter || !onlyTellsPresence(line, item, *schema, *parameter))
        attributes.push_back(readParameter(item, parameter, model_.arena()));
    }
    if (llvm::Error error = readWeights(line, schema, attributes))
      return error;
    if (schema)
      placeOperands(line, *schema, attributes);

    llvm::SmallVector<Value*, 4> operands;
    for (const Line::Operand& operand : line.operands) {
      operands.resize(std::max(operands.size(), operand.position + 1));
      operands[operand.position] = definitions_.at(operand.name).value;
    }
    Node& node = model_.createOp(graph_, op, schema, operands, attributes, line.results.size());
    graph_.append(node);
    return node;
  }

  /// Puts each operand where its role belongs, and those without one in the places that are left.
  ///
  /// One with a role that the schema lacks goes last. Opaque attributes then keep rules from taking a
  /// parameter of that name for absent, and from rebuilding the op.
  void placeOperands(Line& line, const OpSchema& schema, Attributes& attributes) {
    llvm::SmallDenseSet<size_t, 8> taken;
    llvm::SmallVector<Line::Operand*, 4> strays;
    for (Line::Operand& operand : line.operands) {
      if (operand.role.empty())
        continue;
      const Parameter* parameter = llvm::find_if(schema.operands(), [&](const Parameter& candidate) {
        const Spelling& spelling = spellingOf(schema, candidate);
        return spelling.key == operand.role || spelling.otherKey == operand.role;
      });
      if (parameter != schema.operands().end() && taken.insert(parameter->position).second)
        operand.position = parameter->position;
      else
        strays.push_back(&operand);
    }
    size_t next = 0;
    for (Line::Operand& operand : line.operands) {
      while (taken.contains(next))
        ++next;
      if (operand.role.empty())
        operand.position = next++;
    }
    if (const Name flag(strays.size() == 1 ? lastOperandFlag.str() + strays.front()->role.str() : "");
        flag && schema.find(flag)) {
      strays.front()->position = line.operands.size() - 1;
      attributes.push_back({flag, Kind::Bool, toWord(true)});
      return;
    }
    next = std::max<size_t>(next, schema.operandCount);
    for (Line::Operand* stray : strays) {
      stray->position = next++;
      attributes.push_back({Name(fmt::format("${}", stray->role)), Kind::Opaque, toWord(Text())});
      if (!findItem(line.parameters, stray->role))
        attributes.push_back({Name(stray->role), Kind::Opaque, toWord(Text())});
    }
  }

  /// A weight keeps its `@` if a parameter has its name.
  llvm::Error readWeights(const Line& line, const OpSchema* schema, Attributes& attributes) {
    for (const Item& item : line.weights) {
      llvm::Expected<Tensor> tensor = readWeight(line, item);
      if (!tensor)
        return tensor.takeError();
      const Name key(item.key);
      const Parameter* parameter = schema ? schema->find(key) : nullptr;
      const bool isTaken =
          (parameter && (parameter->kind != Kind::Tensor || parameter->storage != Storage::Attribute)) ||
          llvm::any_of(attributes, [&](const Attribute& other) { return other.name == key; });
      attributes.push_back({isTaken ? Name(fmt::format("@{}", key)) : key, Kind::Tensor,
                            toWord(model_.save(std::move(*tensor)))});
    }
    return llvm::Error::success();
  }

  llvm::Expected<Tensor> readWeight(const Line& line, Item item) {
    const std::optional<Type> type = parseType(item.value, model_.dims());
    if (!type || type->dtype == DType::Unknown || !llvm::all_of(type->shape, std::mem_fn(&Dim::isNumber)))
      return failure("the weight {:?} needs a shape and a dtype, such as (2,3)f32, not {:?}", item.key,
                     item.value);
    const std::string name = fmt::format("{}.{}", line.name, item.key);
    const llvm::StringRef file = llvm::sys::path::filename(record_.binPath);
    const auto* entry = record_.archive.entries.find(name);
    if (entry == record_.archive.entries.end())
      return failure("{:?} lacks the weight {:?}", file, name);
    const auto shape = llvm::map_to_vector<4>(type->shape.array(), std::mem_fn(&Dim::value));
    if (Tensor::byteSize(type->dtype, shape) != entry->second.size())
      return failure("the weight {:?} is {}, but has {} bytes in {:?}", name, item.value,
                     entry->second.size(), file);
    record_.weightNames.insert(entry->first);
    return Tensor::view(type->dtype, shape, entry->second);
  }

  llvm::Error readType(const Line& line, Item item) {
    const auto found = definitions_.find(item.key);
    if (found == definitions_.end())
      return failure("#{} gives a type to an operand that no op has produced", item.key);
    Definition& definition = found->second;
    ValueRecord& record = *definition.record;
    if (definition.typeLine != 0 && item.value == record.typeText)
      return llvm::Error::success();
    const std::optional<Type> type = parseType(item.value, model_.dims());
    if (!type)
      return failure("#{} needs a shape and a dtype, such as (?,3)f32, not {:?}", item.key, item.value);
    if (definition.typeLine != 0)
      return failure("{:?} is {} here, but {} on line {}", item.key, item.value, record.typeText,
                     definition.typeLine);
    definition.typeLine = line.number;
    record.typeText = item.value;
    // To pnnx an empty shape is an unknown one.
    if (!definition.value->constant)
      definition.value->type = record.type = type->shape.empty() ? Type::unranked(type->dtype) : *type;
    return llvm::Error::success();
  }

  Model& model_;
  ModelRecord& record_;
  Graph& graph_;
  llvm::DenseMap<llvm::StringRef, Definition> definitions_;
  std::vector<Value*> outputs_;
};

} // namespace

Attribute readParameter(Item item, const Parameter* parameter, Arena& arena) {
  const Name name(item.key);
  const Kind kind = parameter ? parameter->kind : guessKind(item.value, arena);
  // Where PyTorch takes several axes, it takes one for a list of one.
  const bool isOneAxis = kind == Kind::Ints && item.key == "dim" && !item.value.starts_with("(");
  if (const auto word =
          parseValue(isOneAxis ? fmt::format("({})", item.value) : item.value.str(), kind, arena))
    return {name, kind, *word};
  return {name, Kind::Opaque, toWord(Text::copy(arena, item.value))};
}

llvm::Expected<std::unique_ptr<Model>> readModel(std::unique_ptr<ModelRecord> record, const Limits& limits) {
  auto model = std::make_unique<Model>(dialect(), limits);
  if (llvm::Error error = Reader(*model, *record).run())
    return error;
  model->record = std::move(record);
  return model;
}

} // namespace rulec::pnnx
