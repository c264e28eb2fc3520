#include "runtime/dialects/tflite/reader.h"

#include "runtime/dialects/tflite/metadata.h"
#include "runtime/dialects/tflite/quantization.h"
#include "runtime/dialects/tflite/records.h"
#include "runtime/dialects/tflite/sizes.h"
#include "runtime/io/files/files.h"
#include "runtime/io/flatbuffer/codec.h"
#include "runtime/support/error.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::tflite_format {
namespace {

llvm::Error checkIndex(llvm::StringRef noun, int64_t index, size_t count) {
  if (index < 0 || static_cast<size_t>(index) >= count)
    return failure("there is no {} {}", noun, index);
  return llvm::Error::success();
}

llvm::Error within(llvm::StringRef noun, size_t index, llvm::Error error) {
  return error ? failure("{} {}: {}", noun, index, llvm::toString(std::move(error))) : llvm::Error::success();
}

/// The bytes of `field`, or those after the FlatBuffer that stand in for them.
llvm::Expected<llvm::StringRef> bytesOf(const Table& table, const char* field, TrailingFields trailing,
                                        FileRecord& file) {
  if (!trailing.areSet(table))
    return table.bytes(field);
  const llvm::StringRef all = file.file->getBuffer();
  const auto offset = static_cast<uint64_t>(table.integer(trailing.offset));
  const auto size = static_cast<uint64_t>(table.integer(trailing.size));
  if (offset > all.size() || size > all.size() - offset)
    return failure("its bytes lie past the end of the file, which is damaged or cut short");
  return file.trailers.emplace_back(all.substr(offset, size));
}

/// For an op that rules must leave where and as it is.
const OpSchema& pinnedSchema() {
  static const OpSchema schema = [] {
    OpSchema pinned;
    pinned.name = Name("pinned");
    pinned.parameters.emplace_back().presence = Presence::Variadic;
    pinned.operandCount = 1;
    pinned.results.emplace_back().presence = Presence::Variadic;
    pinned.isDeterministic = false;
    pinned.hasSideEffects = true;
    return pinned;
  }();
  return schema;
}

class SubgraphReader {
public:
  SubgraphReader(const Catalog& catalog, Model& model, FileRecord& file, const Table& table)
      : catalog_(catalog), model_(model), file_(file), table_(table), graph_(model.addGraph({})),
        record_(file.graphs.emplace_back()) {}

  llvm::Error run() {
    record_.table = &table_;
    graph_.record = &record_;
    graph_.name = table_.bytes("name");
    for (const auto step : {&SubgraphReader::readTensors, &SubgraphReader::readInputs,
                            &SubgraphReader::readOps, &SubgraphReader::readOutputs})
      if (llvm::Error error = (this->*step)())
        return error;
    for (TensorRecord& tensor : record_.tensors) {
      const Value* value = values_[tensor.index];
      if (tensor.mustStay && value && value->producer()->isOp())
        return failure("tensor {} is computed, and yet describes another tensor or op", tensor.index);
      tensor.mustStay |= !value;
    }
    return llvm::Error::success();
  }

private:
  llvm::Error checkTensor(int64_t index) const { return checkIndex("tensor", index, values_.size()); }

  llvm::Error keep(int64_t index) {
    if (index == -1)
      return llvm::Error::success();
    if (llvm::Error error = checkTensor(index))
      return error;
    record_.tensors[index].mustStay = true;
    return llvm::Error::success();
  }

  llvm::Error readTensors() {
    const llvm::ArrayRef<const Table*> tensors = table_.tables("tensors");
    record_.tensors.resize(tensors.size());
    values_.resize(tensors.size());
    for (const auto [index, tensor] : llvm::enumerate(tensors))
      if (llvm::Error error = within("tensor", index, readTensor(*tensor, index)))
        return error;
    return llvm::Error::success();
  }

  llvm::Error readTensor(const Table& tensor, size_t index) {
    TensorRecord& record = record_.tensors[index];
    record.table = &tensor;
    record.index = index;
    if (std::max(tensor.scalars("shape").size(), tensor.scalars("shape_signature").size()) > maxRank)
      return failure("it has more than {} axes", maxRank);
    if (const int64_t buffer = tensor.integer("buffer")) {
      if (llvm::Error error = checkIndex("buffer", buffer, file_.buffers.size()))
        return error;
      record.data = file_.buffers[buffer];
    }
    const Table* details = quantizationDetails(tensor);
    for (const char* field : detailTensorFields)
      if (details && details->layout().find(field))
        if (llvm::Error error = keep(details->integer(field)))
          return error;
    return llvm::Error::success();
  }

  /// `shape` holds a 1 where `shape_signature` holds a -1. Each such size gets a symbol of its own, which
  /// claims nothing, but lets inference follow it through later ops.
  Type typeOf(const TensorRecord& record) const {
    const Table& tensor = *record.table;
    const Type element = catalog_.typeOf(tensor.integer("type"));
    const flatbuffer::Scalars signature = tensor.scalars("shape_signature");
    const flatbuffer::Scalars sizes = signature.empty() ? tensor.scalars("shape") : signature;
    if (element.dtype == DType::Opaque || (sizes.empty() && !tensor.integer("has_rank")))
      return element;
    llvm::SmallVector<Dim> dims;
    for (const auto [axis, size] : llvm::enumerate(sizes.integers()))
      dims.push_back(size < 0 ? model_.dims().symbol(
                                    fmt::format("g{}t{}d{}", file_.graphs.size() - 1, record.index, axis))
                              : Dim::number(size));
    return Type::ranked(element.dtype, dims, model_.dims());
  }

  std::optional<Tensor> constantOf(const TensorRecord& record) const {
    return record.mustStay || quantizationDetails(*record.table) ? std::nullopt : record.elements(catalog_);
  }

  void bind(Value& value, const TensorRecord& record) {
    value.name = record.table->bytes("name");
    value.record = &record;
    readQuantization(*record.table, value, model_.arena());
    values_[record.index] = &value;
  }

  llvm::Error read(int64_t index, llvm::SmallVectorImpl<Value*>& values) {
    if (llvm::Error error = checkTensor(index))
      return error;
    if (!values_[index]) {
      const TensorRecord& record = record_.tensors[index];
      std::optional<Tensor> tensor = constantOf(record);
      Node* constant = tensor ? &model_.createConstant(graph_, std::move(*tensor)) : nullptr;
      if (constant)
        graph_.append(*constant);
      bind(constant ? *constant->result() : *graph_.addInput("", typeOf(record)), record);
    }
    values.push_back(values_[index]);
    return llvm::Error::success();
  }

  llvm::Error readInputs() {
    for (const int64_t index : table_.scalars("inputs").integers()) {
      if (llvm::Error error = checkTensor(index))
        return error;
      TensorRecord& record = record_.tensors[index];
      if (std::exchange(record.isInput, true))
        return failure("tensor {} is listed twice as an input", index);
      bind(*graph_.addInput("", typeOf(record)), record);
    }
    return llvm::Error::success();
  }

  llvm::Error readOutputs() {
    llvm::SmallVector<Value*> outputs;
    for (const int64_t index : table_.scalars("outputs").integers())
      if (llvm::Error error = read(index, outputs))
        return error;
    graph_.setOutputs(outputs);
    return llvm::Error::success();
  }

  llvm::Error readOps() {
    const llvm::ArrayRef<const Table*> codes = file_.root->tables("operator_codes");
    record_.ops.reserve(table_.tables("operators").size());
    for (const auto [index, op] : llvm::enumerate(table_.tables("operators"))) {
      const int64_t code = op->integer("opcode_index");
      if (llvm::Error error = within("op", index, checkIndex("operator code", code, codes.size())))
        return error;
      if (llvm::Error error = within("op", index, readOp(record_.ops.emplace_back(op, index, codes[code]))))
        return error;
    }
    return llvm::Error::success();
  }

  /// Whether the op means what its name and options say, wherever it stands. When a variable tensor is read
  /// matters, and options of the wrong table are ignored by runtimes.
  bool isRegular(const Table& op, const BuiltinOp* builtin) const {
    if (table_.integer("data_format") != 0)
      return false;
    const Table* options = builtin && builtin->options ? op.table(*builtin->optionsField) : nullptr;
    if (options && &options->layout() != builtin->optionsTable)
      return false;
    if (builtin && builtin->schema.hasSideEffects)
      return true;
    return llvm::none_of(
        llvm::concat<int64_t>(op.scalars("inputs").integers(), op.scalars("outputs").integers()),
        [&](int64_t index) { return index >= 0 && record_.tensors[index].table->integer("is_variable"); });
  }

  llvm::Error readAttributes(const Table& op, const BuiltinOp* builtin,
                             llvm::SmallVectorImpl<Attribute>& attributes) {
    if (const Table* options = builtin && builtin->options ? op.table(*builtin->optionsField) : nullptr)
      if (&options->layout() == builtin->optionsTable)
        builtin->options->flatten(*options, model_, attributes);
    const auto addOpaque = [&](llvm::StringRef name, llvm::StringRef bytes) {
      if (!bytes.empty())
        attributes.push_back({Name(name), ArgumentKind::Opaque, toWord(Text::copy(model_.arena(), bytes))});
    };
    llvm::Expected<llvm::StringRef> customOptions = bytesOf(op, "custom_options", trailingOptions, file_);
    if (!customOptions)
      return customOptions.takeError();
    addOpaque("custom_options", *customOptions);
    addOpaque("mutating_variable_inputs", op.bytes("mutating_variable_inputs"));
    addOpaque("intermediates", op.bytes("intermediates"));
    for (const int64_t index : op.scalars("intermediates").integers())
      if (llvm::Error error = keep(index))
        return error;
    return llvm::Error::success();
  }

  Node& createOp(const OpRecord& record, llvm::ArrayRef<Value*> operands,
                 llvm::ArrayRef<Attribute> attributes, size_t resultCount) {
    const int64_t code = catalog_.codeIn(*record.code);
    const BuiltinOp* builtin = catalog_.find(code);
    const bool isCustom = !builtin && code == catalog_.customCode();
    std::string name = builtin ? builtin->schema.name.str().str()
                       : isCustom
                           ? fmt::format("{}{}", customPrefix.data(), record.code->bytes("custom_code"))
                           : fmt::format("code_{}", code);
    const OpSchema* schema = builtin ? &builtin->schema : nullptr;
    if ((!builtin && !isCustom) || !isRegular(*record.table, builtin)) {
      name.insert(0, "pinned.");
      schema = &pinnedSchema();
    } else if (const Name domain(customPrefix.drop_back()); isCustom && !graph_.opsets().versionOf(domain)) {
      graph_.opsets().imports.push_back({domain, 1});
    }
    return model_.createOp(graph_, Name(name), schema, operands, attributes, resultCount);
  }

  llvm::Error readOp(const OpRecord& record) {
    const Table& op = *record.table;
    llvm::SmallVector<Value*> operands;
    for (const int64_t index : op.scalars("inputs").integers()) {
      if (index == -1)
        operands.push_back(nullptr);
      else if (llvm::Error error = read(index, operands))
        return error;
    }
    const llvm::SmallVector<int64_t> results = op.scalars("outputs").integers();
    for (const int64_t index : results)
      if (llvm::Error error = checkTensor(index))
        return error;
    llvm::SmallVector<Attribute> attributes;
    if (llvm::Error error = readAttributes(op, catalog_.find(catalog_.codeIn(*record.code)), attributes))
      return error;

    Node& node = createOp(record, operands, attributes, results.size());
    node.record = &record;
    graph_.append(node);
    for (const auto [result, index] : llvm::zip_equal(node.results(), results)) {
      if (values_[index])
        return failure("it writes tensor {}, which is an input or has been read or written already", index);
      result.type = typeOf(record_.tensors[index]);
      bind(result, record_.tensors[index]);
    }
    return llvm::Error::success();
  }

  const Catalog& catalog_;
  Model& model_;
  FileRecord& file_;
  const Table& table_;
  Graph& graph_;
  GraphRecord& record_;
  /// By tensor index; null until something reads or writes it.
  std::vector<Value*> values_;
};

/// The writer follows a signature's tensors through their places among the inputs and outputs.
llvm::Error checkSignatureDef(const Table& signature, const FileRecord& file) {
  const int64_t subgraph = signature.integer("subgraph_index");
  if (llvm::Error error = checkIndex("subgraph", subgraph, file.graphs.size()))
    return error;
  for (const char* side : {"inputs", "outputs"}) {
    const llvm::SmallVector<int64_t> listed = file.graphs[subgraph].table->scalars(side).integers();
    const llvm::DenseSet<int64_t> allowed(listed.begin(), listed.end());
    for (const Table* entry : signature.tables(side))
      if (!allowed.contains(entry->integer("tensor_index")))
        return failure("tensor {} is not among the {} of subgraph {}", entry->integer("tensor_index"), side,
                       subgraph);
  }
  return llvm::Error::success();
}

llvm::Error readBuffers(FileRecord& file) {
  for (const auto [index, buffer] : llvm::enumerate(file.root->tables("buffers")))
    if (llvm::Error error =
            bytesOf(*buffer, "data", trailingData, file).moveInto(file.buffers.emplace_back()))
      return within("buffer", index, std::move(error));
  for (const int64_t index : metadataBuffers(*file.root))
    if (index < 0 || static_cast<size_t>(index) >= file.buffers.size())
      return failure("the metadata refers to buffer {}, which does not exist", index);
  return llvm::Error::success();
}

llvm::Error checkIdentifier(const Catalog& catalog, llvm::StringRef bytes) {
  const llvm::StringRef found = bytes.substr(4, 4);
  if (found == catalog.identifier())
    return llvm::Error::success();
  const Catalog& other = Catalog::of(catalog.flavor() == Flavor::TFLite ? Flavor::Circle : Flavor::TFLite);
  if (found == other.identifier())
    return failure("it is a .{} model under the name of a .{} one", other.name(), catalog.name());
  return failure("it is not a .{} model: it lacks the identifier {}", catalog.name(), catalog.identifier());
}

} // namespace

llvm::Expected<std::unique_ptr<Model>> readModel(const Catalog& catalog, llvm::StringRef path,
                                                 const Limits& limits) {
  auto model = std::make_unique<Model>(dialect(catalog.flavor()), limits);
  auto file = std::make_unique<FileRecord>();
  file->path = path;
  if (llvm::Error error = mapFile(path).moveInto(file->file))
    return error;
  if (llvm::Error error = checkIdentifier(catalog, file->file->getBuffer()))
    return error;
  llvm::Expected<flatbuffer::Decoded> decoded =
      flatbuffer::decode(file->file->getBuffer(), catalog.table("Model"), model->arena());
  if (!decoded)
    return decoded.takeError();
  file->root = decoded->root;
  file->end = decoded->end;

  if (file->root->tables("subgraphs").empty())
    return failure("it has no subgraph");
  if (llvm::Error error = readBuffers(*file))
    return error;
  for (const auto [index, subgraph] : llvm::enumerate(file->root->tables("subgraphs")))
    if (llvm::Error error =
            within("subgraph", index, SubgraphReader(catalog, *model, *file, *subgraph).run()))
      return error;
  for (const auto [index, signature] : llvm::enumerate(file->root->tables("signature_defs")))
    if (llvm::Error error = within("signature", index, checkSignatureDef(*signature, *file)))
      return error;
  model->record = std::move(file);
  weighStatedSizes(*model);
  return model;
}

} // namespace rulec::tflite_format
