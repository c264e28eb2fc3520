#include "runtime/dialects/tflite/op_versions.h"
#include "runtime/dialects/tflite/quantization.h"
#include "runtime/dialects/tflite/requantization.h"
#include "runtime/dialects/tflite/result_types.h"
#include "runtime/dialects/tflite/writer.h"
#include "runtime/support/error.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSet.h>

namespace rulec::tflite_format {
namespace {

/// The fields of `Operator` that are opaque attributes of the same name.
constexpr const char* opaqueFields[] = {"custom_options", "mutating_variable_inputs", "intermediates"};

bool isOpaqueField(const Attribute& attribute) {
  return llvm::is_contained(opaqueFields, attribute.name.str()) &&
         (attribute.kind == ArgumentKind::Opaque || attribute.kind == ArgumentKind::Str);
}

/// The record of the op that a built node stands for, if that was the same op.
const OpRecord* likeOrigin(const Node& node) {
  return node.origin && node.origin->op() == node.op() ? recordOf(*node.origin) : nullptr;
}

class SubgraphWriter {
public:
  SubgraphWriter(const Graph& graph, SharedTables& shared)
      : graph_(graph), record_(recordOf(graph)), shared_(shared), catalog_(shared.catalog),
        arena_(shared.arena), table_(record_ ? record_->table->copy(arena_) : create("SubGraph")),
        tensors_(table_.tables("tensors")) {}

  llvm::Expected<WrittenSubgraph> run() {
    if (llvm::Error error = writeTensors())
      return error;
    std::vector<const Table*> ops;
    for (const Node& node : graph_.nodes())
      if (node.isOp())
        if (llvm::Error error = writeOp(node).moveInto(ops.emplace_back()))
          return failure("{}: {}", node.op(), llvm::toString(std::move(error)));
    if (!record_ || table_.has("operators"))
      table_.setTables("operators", ops, arena_);

    llvm::SmallVector<int64_t> inputs;
    for (const Value* input : graph_.inputs())
      if (isListedInput(input))
        inputs.push_back(positionOf(input));
    setIndices(table_, "inputs", inputs, record_);
    setIndices(table_, "outputs", operandsOf(graph_.outputs()), record_);
    if (!record_)
      table_.setBytes("name", graph_.name.empty() ? "main" : graph_.name);
    return WrittenSubgraph{&graph_, &table_, tensors_.origins()};
  }

private:
  Table& create(llvm::StringRef name) { return Table::create(catalog_.table(name), arena_); }

  /// An empty list that the file left out stays out.
  void setIndices(Table& table, const char* field, llvm::ArrayRef<int64_t> indices, bool isFromFile) {
    if (!indices.empty() || !isFromFile || table.has(field))
      table.setIntegers(field, indices, arena_);
  }

  int64_t positionOf(const Value* value) const {
    return value ? tensors_.positionOf(indices_.at(value)) : -1;
  }

  llvm::SmallVector<int64_t> operandsOf(const Node& node) const {
    return llvm::to_vector(
        llvm::map_range(node.operands(), [&](const Use& use) { return positionOf(use.value()); }));
  }

  llvm::Error writeTensors() {
    const llvm::ArrayRef<TensorRecord> old =
        record_ ? llvm::ArrayRef(record_->tensors) : llvm::ArrayRef<TensorRecord>();
    for (const TensorRecord& tensor : old)
      names_.insert(tensor.table->bytes("name"));
    for (const Node& node : graph_.nodes())
      for (const Value& value : node.results())
        names_.insert(value.name);

    std::vector<Table*> written(old.size());
    for (const Node& node : graph_.nodes()) {
      for (const Value& value : node.results()) {
        const TensorRecord* record = recordOf(value);
        Table& tensor = record ? record->table->copy(arena_) : create("Tensor");
        if (llvm::Error error = writeTensor(value, tensor))
          return failure("tensor '{}': {}", tensor.bytes("name"), llvm::toString(std::move(error)));
        // A value that was replaced but is still computed shares its record with its heir.
        const bool keepsPlace = record && !written[record->index];
        indices_[&value] = keepsPlace ? record->index : tensors_.add(tensor);
        tensors_[indices_[&value]] = &tensor;
        (keepsPlace ? written[record->index] : written.emplace_back()) = &tensor;
      }
    }
    for (const TensorRecord& record : old) {
      Table*& tensor = written[record.index];
      if (!tensor && record.mustStay) {
        tensor = &record.table->copy(arena_);
        shared_.buffers.refer(*tensor, "buffer", tensor->integer("buffer"));
      }
      tensors_[record.index] = tensor;
      tensors_.setKept(record.index, tensor != nullptr);
    }
    table_.setTables("tensors", tensors_.close(), arena_);
    for (Table* tensor : written)
      if (tensor && quantizationDetails(*tensor))
        renumberDetails(*tensor);
    return llvm::Error::success();
  }

  void renumberDetails(Table& tensor) {
    Table& details = quantizationDetails(tensor)->copy(arena_);
    for (const char* field : detailTensorFields)
      if (details.has(field))
        details.setInteger(field, tensors_.positionOf(details.integer(field)));
    Table& quantization = tensor.table("quantization")->copy(arena_);
    quantization.setTable("details", details);
    tensor.setTable("quantization", quantization);
  }

  /// A constant is named after what it is for: `y/shape`.
  llvm::StringRef freshName(const Value& value) {
    std::string stem = value.producer()->isOp() ? value.producer()->op().str().lower() : "constant";
    if (value.constant && value.useCount() > 0) {
      const Use& use = *value.uses().begin();
      const Node& user = *use.user();
      const Parameter* parameter = user.schema ? user.schema->operandAt(use.position()) : nullptr;
      if (parameter && !user.results().empty() && !user.result()->name.empty())
        stem = fmt::format("{}/{}", user.result()->name, parameter->name);
    }
    std::string name = stem;
    for (size_t& suffix = lastSuffixes_[stem]; !names_.insert(name).second;)
      name = fmt::format("{}_{}", stem, ++suffix);
    return llvm::StringRef(name).copy(arena_);
  }

  llvm::Error writeTensor(const Value& value, Table& tensor) {
    const TensorRecord* record = recordOf(value);
    if (!value.name.empty())
      tensor.setBytes("name", value.name);
    else if (!record || !tensor.bytes("name").empty())
      tensor.setBytes("name", freshName(value));

    const llvm::StringRef data = value.constant ? value.constant->bytes() : "";
    const bool keepsData =
        record && (value.constant ? data.data() == record->data.data() && data.size() == record->data.size()
                                  : !value.producer()->isOp() || record->data.empty());
    const size_t buffer = keepsData ? tensor.integer("buffer") : value.constant ? shared_.bufferFor(data) : 0;
    shared_.buffers.refer(tensor, "buffer", buffer);
    if (value.constant && value.type.dtype == DType::String)
      return failure("constant strings cannot be written");
    if (value.producer()->inputDefault())
      return failure("an input cannot have a default");

    const bool isResized =
        record && record_->isResized && value.type.hasRank && (record->isInput || value.producer()->isOp());
    if (!record || isResized || (value.constant && !keepsData) ||
        (record->isInput && contradicts(value.type, tensor)))
      if (llvm::Error error = writeType(value, tensor))
        return error;
    return writeQuantization(value, tensor, arena_);
  }

  /// A rule that changes the interface can give an input another type.
  bool contradicts(const Type& type, const Table& tensor) const {
    const auto fits = [](Dim dim, int64_t size) { return !dim.isNumber() || dim.value() == size; };
    return catalog_.typeOf(tensor.integer("type")).dtype != type.dtype ||
           (type.hasRank &&
            !std::ranges::equal(type.shape.array(), tensor.scalars("shape").integers(), fits));
  }

  /// What the result measures while the inputs have the sizes that the file lists. Runtimes that allocate
  /// ahead of time go by this, also where a size is dynamic.
  llvm::SmallVector<int64_t> listedShape(const Value& value, const Table& tensor) {
    DimTable& dims = graph_.model().dims();
    const List<Dim> shape = value.type.shape;
    llvm::SmallVector<int64_t> listed = tensor.scalars("shape").integers();
    if (listed.size() != shape.size())
      listed.assign(shape.size(), 1);
    const auto listedFor = [&](const Value& operand) {
      const Table& table = *tensors_[indices_.at(&operand)];
      return dims.shape(llvm::map_to_vector(table.scalars("shape").integers(), Dim::number));
    };
    const List<Dim> inferred =
        llvm::all_of(shape, std::mem_fn(&Dim::isNumber)) ? shape : shapeGiven(listedFor, value);
    for (const auto [axis, size] : llvm::enumerate(listed)) {
      if (shape[axis].isNumber())
        size = shape[axis].value();
      else if (inferred.size() == shape.size() && inferred[axis].isNumber())
        size = inferred[axis].value();
    }
    return listed;
  }

  llvm::Error writeType(const Value& value, Table& tensor) {
    const Type& type = value.type;
    if (type.dtype == DType::Unknown)
      return failure("its dtype is not known, and must be stated");
    const std::optional<int64_t> tensorType = catalog_.tensorTypeOf(type);
    if (!tensorType)
      return failure("{} has no type {}", catalog_.name(), toString(type, graph_.model().dims()));
    const llvm::SmallVector<int64_t> shape = listedShape(value, tensor);
    llvm::SmallVector<int64_t> signature;
    for (const auto [dim, size] : llvm::zip_equal(type.shape.array(), shape)) {
      if (size > INT32_MAX)
        return failure("the size {} does not fit 32 bits", size);
      signature.push_back(dim.isNumber() ? size : -1);
    }
    tensor.setInteger("type", *tensorType);
    tensor.setInteger("has_rank", type.hasRank);
    tensor.setIntegers("shape", shape, arena_);
    if (signature == shape)
      tensor.clear("shape_signature");
    else
      tensor.setIntegers("shape_signature", signature, arena_);
    return llvm::Error::success();
  }

  llvm::Expected<const Table*> writeOp(const Node& node) {
    const OpRecord* record = recordOf(node);
    const OpRecord* pattern = record ? record : likeOrigin(node);
    Table& op = pattern ? pattern->table->copy(arena_) : create("Operator");
    if (record)
      shared_.codes.refer(op, "opcode_index", codeOfKeptOp(node, *record));
    else if (llvm::Error error = describeBuiltOp(node, op))
      return error;
    if (trailingOptions.areSet(op))
      shared_.opsWithTrailingOptions.push_back(&op);

    // The IR drops the operands that are left out at the end, but kernels may count them.
    llvm::SmallVector<int64_t> inputs = operandsOf(node);
    const flatbuffer::Scalars oldInputs = op.scalars("inputs");
    const BuiltinOp* builtin = catalog_.find(node.op());
    if (!oldInputs.empty() && oldInputs[oldInputs.size() - 1] == -1)
      inputs.resize(std::max(inputs.size(), oldInputs.size()), -1);
    else if (!record && builtin && builtin->listsAllOperands)
      inputs.resize(builtin->schema.operandCount, -1);
    setIndices(op, "inputs", inputs, pattern);
    setIndices(
        op, "outputs",
        llvm::to_vector(llvm::map_range(node.results(), [&](const Value& it) { return positionOf(&it); })),
        pattern);

    llvm::SmallVector<int64_t> intermediates = op.scalars("intermediates").integers();
    for (int64_t& index : intermediates) {
      if (index != -1 && !(record_ && static_cast<size_t>(index) < record_->tensors.size() &&
                           record_->tensors[index].mustStay))
        return failure("its intermediates are tensors of another file");
      index = tensors_.positionOf(index);
    }
    setIndices(op, "intermediates", intermediates, true);
    return &op;
  }

  /// Other scales may need a later version of the op.
  size_t codeOfKeptOp(const Node& node, const OpRecord& record) {
    const std::optional<int64_t> needed = touchesNewScales(node) ? versionNeededBy(node) : std::nullopt;
    const BuiltinOp* builtin = needed ? catalog_.find(node.op()) : nullptr;
    return builtin && *needed > record.code->integer("version") ? shared_.codeFor(builtin->code, "", *needed)
                                                                : record.table->integer("opcode_index");
  }

  llvm::Error describeBuiltOp(const Node& node, Table& op) {
    const BuiltinOp* builtin = catalog_.find(node.op());
    llvm::StringRef customCode = builtin ? "" : node.op().str();
    if (!builtin && !customCode.consume_front(customPrefix))
      return failure("{} has no such op; the name of a custom op starts with `custom.`", catalog_.name());
    for (const Attribute& attribute : node.attributes())
      if (!isOpaqueField(attribute) && !(builtin && builtin->schema.find(attribute.name)))
        return failure("the argument `{}` cannot be stored; a custom op has only `custom_options`",
                       attribute.name);

    op.clear(trailingOptions.offset);
    op.clear(trailingOptions.size);
    for (const char* field : opaqueFields) {
      if (const Attribute* attribute = node.attribute(Name(field)))
        op.setBytes(field, attribute->as<Text>().str());
      else if (!op.bytes(field).empty())
        op.clear(field);
    }
    if (const OpRecord* origin = node.origin ? recordOf(*node.origin) : nullptr;
        origin && origin->table->has("debug_metadata_index"))
      op.setFrom("debug_metadata_index", *origin->table);

    const int64_t code = builtin ? builtin->code : catalog_.customCode();
    const OpRecord* like = likeOrigin(node);
    const std::optional<int64_t> needed = versionNeededBy(node);
    int64_t version = needed.value_or(like ? 1 : shared_.highestVersionOf(code, customCode));
    if (like)
      version =
          std::max(like->code->integer("version"), needed == versionNeededBy(*node.origin) ? 1 : version);
    shared_.codes.refer(op, "opcode_index", shared_.codeFor(code, customCode, version));
    return builtin && builtin->options ? writeOptions(node, *builtin, op) : llvm::Error::success();
  }

  llvm::Error writeOptions(const Node& node, const BuiltinOp& builtin, Table& op) {
    // Some readers insist on a table that has numbers in it, even if all are at their defaults.
    const bool isExpected =
        likeOrigin(node) ? op.has(*builtin.optionsField)
                         : llvm::any_of(builtin.options->parameters(), std::mem_fn(&Parameter::hasDefault));
    if (!isExpected && node.attributes().empty())
      return llvm::Error::success();
    llvm::Expected<Table*> options = builtin.options->unflatten(node.attributes(), arena_);
    if (!options)
      return options.takeError();
    op.setTable(*builtin.optionsField, **options);
    return llvm::Error::success();
  }

  const Graph& graph_;
  const GraphRecord* record_;
  SharedTables& shared_;
  const Catalog& catalog_;
  Arena& arena_;
  Table& table_;
  TableList tensors_;
  llvm::DenseMap<const Value*, size_t> indices_;
  llvm::StringSet<> names_;
  llvm::StringMap<size_t> lastSuffixes_;
};

} // namespace

llvm::Expected<WrittenSubgraph> writeSubgraph(const Graph& graph, SharedTables& shared) {
  return SubgraphWriter(graph, shared).run();
}

} // namespace rulec::tflite_format
