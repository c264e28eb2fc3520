#include "runtime/dialects/mnn/writer.h"

#include "runtime/dialects/mnn/attribute_list.h"
#include "runtime/dialects/mnn/blob.h"
#include "runtime/dialects/mnn/mnn.h"
#include "runtime/dialects/mnn/properties.h"
#include "runtime/dialects/mnn/records.h"
#include "runtime/io/flatbuffer/codec.h"
#include "runtime/ir/naming.h"
#include "runtime/support/error.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::mnn_format {
namespace {

const Table* originOf(const Node& node) { return node.origin ? recordOf(*node.origin) : nullptr; }

/// The runtime would take an unread constant for an output.
bool isWritten(const Node& node) {
  return node.kind() != NodeKind::Constant || node.result()->useCount() > 0;
}

llvm::StringRef formatToWrite(const Value& value) {
  return formatOf(value).empty() ? "NCHW" : formatOf(value);
}

/// Whether a rule has made the `Input` or `Const` op of the file stale.
bool isRetyped(const Node& node) {
  Model& model = node.graph()->model();
  if (node.kind() == NodeKind::Constant)
    return !formatOf(*node.result()).empty() &&
           formatOf(*node.result()) != memberIn(*recordOf(node)->table("main"), "dataFormat");
  if (node.kind() != NodeKind::Input || node.graph() != &model.mainGraph())
    return false;
  const Table& input = *recordOf(node)->table("main");
  const Value& value = *node.result();
  Type declared = declaredType(input, model.dims());
  declared.presumedAxes = value.type.presumedAxes;
  return value.type != declared ||
         (!formatOf(value).empty() && formatOf(value) != memberIn(input, "dformat"));
}

Table& createOp(llvm::StringRef type, const Table& parameters, Arena& arena) {
  Table& op = Table::create(layoutOf("Op"), arena);
  setMember(op, "type", type);
  op.setTable("main", parameters);
  return op;
}

llvm::Expected<Table*> buildInput(const Node& node, Arena& arena) {
  const Value& value = *node.result();
  if (node.inputDefault())
    return failure("an input of MNN cannot have a default");
  llvm::Expected<llvm::StringRef> dataType = dataTypeOf(value.type.dtype);
  if (!dataType)
    return dataType.takeError();
  llvm::SmallVector<int64_t> dims;
  for (const Dim dim : value.type.shape)
    dims.push_back(dim.isNumber() ? dim.value() : -1);
  if (!llvm::all_of(dims, llvm::isInt<32>))
    return failure("its dims must fit 32 bits");

  Table& input = Table::create(layoutOf("Input"), arena);
  input.setIntegers("dims", dims, arena);
  setMember(input, "dtype", *dataType);
  setMember(input, "dformat", formatToWrite(value));
  return &createOp("Input", input, arena);
}

llvm::Expected<Table*> buildConstant(const Value& value, Arena& arena) {
  if (formatToWrite(value) != "NCHW" && formatToWrite(value) != "NHWC")
    return failure("the format of a constant must be NCHW or NHWC");
  llvm::Expected<Table*> blob = toBlob(*value.constant, arena);
  if (!blob)
    return blob.takeError();
  setMember(**blob, "dataFormat", formatToWrite(value));
  return &createOp("Const", **blob, arena);
}

llvm::Expected<Table*> buildOp(const Node& node, Arena& arena) {
  const OpType* type = findOp(node.op());
  if (!type)
    return failure("MNN has no op {}; a Plugin can stand for one of your own", node.op());
  llvm::Expected<Table*> op = type->ownFields->unflatten(node.attributes(), arena);
  if (!op)
    return op;
  setMember(**op, "type", node.op().str());

  // Some ops tell a missing table from a blank one.
  const Table* origin = originOf(node);
  const bool staysBare =
      origin && node.origin->op() == node.op() && !origin->table("main") &&
      llvm::all_of(node.attributes(), [&](const Attribute& it) { return (*op)->has(it.name.str()); });
  if (!type->parameters || staysBare)
    return op;
  llvm::Expected<Table*> parameters = type->parameters->unflatten(node.attributes(), arena);
  if (!parameters)
    return parameters;
  if (type->hasAttributeList())
    if (llvm::Error error = writeAttributeList(node, **parameters, arena))
      return error;
  (*op)->setTable("main", **parameters);
  return op;
}

/// For a node that is not from the file.
llvm::Expected<Table*> build(const Node& node, Arena& arena) {
  llvm::Expected<Table*> op = node.isOp()                      ? buildOp(node, arena)
                              : node.kind() == NodeKind::Input ? buildInput(node, arena)
                                                               : buildConstant(*node.result(), arena);
  if (!op)
    return op;
  const FileRecord* file = recordOf(node.graph()->model());
  if (usesSideFile(**op) && (!file || file->sideFile.bytes().empty()))
    return failure("it refers to weights in a side file, and the model has none");
  (*op)->setBytes("name", node.name.empty() && !node.results().empty() ? node.result()->name : node.name);
  const bool inheritsFormat = !node.schema || !node.schema->find(Name("defaultDimentionFormat"));
  if (const Table* origin = originOf(node); origin && inheritsFormat)
    (*op)->setFrom("defaultDimentionFormat", *origin);
  return op;
}

/// Leaves a field alone that reads the same already, so that an absent one stays so.
void update(Table& table, const char* field, llvm::ArrayRef<int64_t> numbers, Arena& arena) {
  if (!llvm::equal(table.scalars(field).integers(), numbers))
    table.setIntegers(field, numbers, arena);
}

class GraphWriter {
public:
  GraphWriter(const Graph& graph, Arena& arena)
      : graph_(graph), record_(recordOf(graph)), arena_(arena), isMain_(&graph == &graph.model().mainGraph()),
        fields_(isMain_ ? netFields : subgraphFields),
        table_(record_ ? record_->table->copy(arena)
                       : Table::create(layoutOf(isMain_ ? "Net" : "SubGraphProto"), arena)) {}

  llvm::Expected<Table*> run() {
    numberTensors();
    if (llvm::Error error = writeOps())
      return error;
    if (llvm::Error error = writeDescriptions())
      return error;
    if (isMain_)
      writeOutputNames();
    else
      writeInterface();
    if (table_.integer("tensorNumber") != 0)
      table_.setInteger("tensorNumber", static_cast<int64_t>(values_.size()));
    table_.setStrings(fields_.names, names_, arena_);
    return &table_;
  }

private:
  int64_t addTensor(llvm::StringRef name, const Value* value) {
    const auto index = static_cast<int64_t>(values_.size());
    names_.push_back(name);
    values_.push_back(value);
    if (value)
      indices_[value] = index;
    return index;
  }

  /// The tensors of the file close up in their order, and new ones follow.
  void numberTensors() {
    const llvm::ArrayRef<llvm::StringRef> oldNames = table_.strings(fields_.names);
    std::vector<const Value*> survivors(oldNames.size());
    std::vector<const Value*> newcomers;
    for (const Node& node : graph_.nodes())
      for (const Value& value : node.results().take_front(isWritten(node) ? SIZE_MAX : 0)) {
        const TensorRecord* record = recordOf(value);
        (record && !survivors[record->index] ? survivors[record->index] : newcomers.emplace_back()) = &value;
      }

    llvm::DenseSet<llvm::StringRef> newNames;
    for (const Value* value : newcomers)
      newNames.insert(value->name);
    for (const auto [index, value] : llvm::enumerate(survivors)) {
      // The runtime could mistake an unused tensor for a new one of the same name.
      const bool stays = value || (record_->tensors[index].isUnused && !newNames.contains(oldNames[index]));
      newIndices_.push_back(stays ? addTensor(value ? value->name : oldNames[index], value) : -1);
    }
    for (const Value* value : newcomers)
      addTensor(value->name, value);
  }

  llvm::SmallVector<int64_t> indicesOf(llvm::ArrayRef<Use> uses) const {
    llvm::SmallVector<int64_t> indices;
    for (const Use& use : uses)
      indices.push_back(indices_.lookup_or(use.value(), -1));
    return indices;
  }

  llvm::Error writeOps() {
    std::vector<const Table*> ops;
    for (const Node& node : graph_.nodes()) {
      const Table* record = recordOf(node);
      const bool isImplicitInput = record_ && !record && node.kind() == NodeKind::Input;
      if (!isWritten(node) || isImplicitInput)
        continue;
      llvm::Expected<Table*> op = record && !isRetyped(node) ? &record->copy(arena_) : build(node, arena_);
      if (!op)
        return failure("cannot write '{}': {}",
                       node.results().empty() ? node.op().str() : node.result()->name,
                       llvm::toString(op.takeError()));

      // The IR does not store trailing operands that are left out.
      llvm::SmallVector<int64_t> inputs = indicesOf(node.operands());
      inputs.resize(std::max(inputs.size(), (*op)->scalars("inputIndexes").size()), -1);
      update(**op, "inputIndexes", inputs, arena_);
      llvm::SmallVector<int64_t> outputs;
      for (const Value& result : node.results())
        outputs.push_back(indices_.at(&result));
      update(**op, "outputIndexes", outputs, arena_);
      ops.push_back(*op);
    }
    table_.setTables(fields_.ops, ops, arena_);
    return llvm::Error::success();
  }

  llvm::Error writeDescriptions() {
    std::vector<const Table*> descriptions;
    std::vector<Table*> byIndex(values_.size());
    const auto describe = [&](int64_t index, Table& description) {
      if (description.integer("index") != index)
        description.setInteger("index", index);
      descriptions.push_back(byIndex[index] = &description);
    };
    for (const Table* old : table_.tables("extraTensorDescribe"))
      if (const int64_t index = newIndices_[old->integer("index")]; index >= 0)
        describe(index, old->copy(arena_));

    for (const auto [index, value] : llvm::enumerate(values_)) {
      llvm::Expected<const Table*> info = value ? writeQuantization(*value, arena_) : nullptr;
      if (!info)
        return failure("cannot write '{}': {}", value->name, llvm::toString(info.takeError()));
      if (!*info || (isScaleUnknown(*value) && byIndex[index] && byIndex[index]->table("quantInfo")))
        continue;
      if (!byIndex[index])
        describe(static_cast<int64_t>(index), Table::create(layoutOf("TensorDescribe"), arena_));
      byIndex[index]->setTable("quantInfo", **info);
    }
    if (!descriptions.empty() || table_.has("extraTensorDescribe"))
      table_.setTables("extraTensorDescribe", descriptions, arena_);
    return llvm::Error::success();
  }

  /// A file that names no outputs has those that nothing reads. It gets names once that is no longer right.
  void writeOutputNames() {
    const bool areImplied = llvm::all_of(values_, [](const Value* value) {
      if (!value || value->producer()->kind() == NodeKind::Input)
        return true;
      return value->isOutput() == (value->useCount() == value->outputCount());
    });
    if (record_ && (areImplied || !table_.strings("outputName").empty()))
      return;
    std::vector<llvm::StringRef> names;
    for (const Use& output : graph_.outputs().operands())
      names.push_back(output.value()->name);
    table_.setStrings("outputName", names, arena_);
  }

  void writeInterface() {
    llvm::SmallVector<int64_t> inputs;
    llvm::ArrayRef<Use> outputs = graph_.outputs().operands();
    if (record_) {
      for (const int64_t index : table_.scalars("inputs").integers())
        inputs.push_back(newIndices_[index]);
      outputs = outputs.take_front(table_.scalars("outputs").size());
    } else {
      table_.setBytes("name", graph_.name);
      for (const Value* input : graph_.inputs())
        inputs.push_back(indices_.at(input));
    }
    update(table_, "inputs", inputs, arena_);
    update(table_, "outputs", indicesOf(outputs), arena_);
  }

  const Graph& graph_;
  const GraphRecord* record_;
  Arena& arena_;
  bool isMain_;
  GraphFields fields_;
  Table& table_;

  /// By new index. An unused tensor has no value.
  std::vector<llvm::StringRef> names_;
  std::vector<const Value*> values_;
  llvm::DenseMap<const Value*, int64_t> indices_;
  /// By index in the file that was read; -1 for a tensor that is gone.
  std::vector<int64_t> newIndices_;
};

llvm::Error checkRewritable(const FileRecord& file) {
  const auto hasRegions = [](const Table* description) { return !description->tables("regions").empty(); };
  const bool isStatic = memberIn(*file.graphs.front().table, "usage") == "INFERENCE_STATIC";
  for (const GraphRecord& graph : file.graphs) {
    if (isStatic || llvm::any_of(graph.table->tables("extraTensorDescribe"), hasRegions))
      return failure("the model is static: it holds a plan for each tensor, which a rewrite makes stale; "
                     "apply the rules before converting it with --saveStaticModel");
    for (const GraphFields fields : {netFields, subgraphFields})
      for (const Table* op : graph.table->tables(fields.ops))
        if (const Table* main = op->table("main");
            main && main->layout().name == "Plugin" && mayHoldBareBlobs(*main))
          return failure(
              "the Plugin '{}' seems to be laid out as before April 2020, which rulec cannot write back",
              op->bytes("name"));
  }
  return llvm::Error::success();
}

llvm::Expected<flatbuffer::Encoded> encode(Model& model, Arena& arena) {
  assignNames(model);
  llvm::Expected<Table*> net = GraphWriter(model.mainGraph(), arena).run();
  if (!net)
    return net.takeError();
  std::vector<const Table*> subgraphs;
  for (const Graph* graph : model.graphs().drop_front())
    if (llvm::Error error = GraphWriter(*graph, arena).run().moveInto(subgraphs.emplace_back()))
      return error;
  if (!subgraphs.empty())
    (*net)->setTables("subgraphs", subgraphs, arena);
  return flatbuffer::Encoded::of(**net, "");
}

} // namespace

llvm::Error writeModel(Model& model, Transaction& transaction) {
  if (&model.dialect() != &dialect())
    return failure("a model of the dialect {} cannot be written as .mnn", model.dialect().name());
  const FileRecord* file = recordOf(model);
  if (file)
    if (llvm::Error error = file->sideFile.accompany(transaction, model.limits))
      return error;
  if (file && !model.isModified)
    return transaction.addModel(OutputFile::of(transaction.path(), file->file->getBuffer()));

  if (file)
    if (llvm::Error error = checkRewritable(*file))
      return error;
  Arena arena;
  llvm::Expected<flatbuffer::Encoded> encoded = encode(model, arena);
  if (!encoded)
    return encoded.takeError();
  return transaction.addModel({transaction.path(), [&](llvm::raw_ostream& out) { encoded->write(out); }});
}

} // namespace rulec::mnn_format
