#include "runtime/dialects/mnn/reader.h"

#include "runtime/dialects/mnn/attribute_list.h"
#include "runtime/dialects/mnn/blob.h"
#include "runtime/dialects/mnn/inference.h"
#include "runtime/dialects/mnn/mnn.h"
#include "runtime/dialects/mnn/properties.h"
#include "runtime/dialects/mnn/records.h"
#include "runtime/dialects/mnn/scales.h"
#include "runtime/io/flatbuffer/codec.h"
#include "runtime/support/error.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::mnn_format {
namespace {

using NameSet = llvm::DenseSet<llvm::StringRef>;

/// While and If reach into their subgraphs by the names of tensors.
void collectAliases(llvm::ArrayRef<const Table*> ops, NameSet& aliases) {
  for (const Table* op : ops) {
    const Table* parameters = op->table("main");
    if (!parameters)
      continue;
    for (const flatbuffer::Field& field : parameters->layout().fields) {
      if (!field.name.starts_with("aliases_"))
        continue;
      if (field.kind == flatbuffer::FieldKind::Strings)
        aliases.insert_range(parameters->strings(field));
      else
        for (const Table* group : parameters->tables(field))
          aliases.insert_range(group->strings("data"));
    }
  }
}

class GraphReader {
public:
  GraphReader(Model& model, FileRecord& file, const Table& table, const NameSet& aliases)
      : model_(model), file_(file), table_(table), aliases_(aliases), isMain_(model.graphs().empty()),
        fields_(isMain_ ? netFields : subgraphFields), names_(table.strings(fields_.names)),
        graph_(model.addGraph({})), record_(file.graphs.emplace_back()), values_(names_.size()) {}

  llvm::Error run() {
    record_.table = &table_;
    for (size_t index = 0; index < names_.size(); ++index)
      record_.tensors.push_back({index});
    graph_.record = &record_;
    graph_.name = table_.bytes("name");

    for (const auto [index, op] : llvm::enumerate(table_.tables(fields_.ops)))
      if (llvm::Error error = readOp(*op))
        return failure("op {}: {}", index, llvm::toString(std::move(error)));
    for (const auto step :
         {&GraphReader::readInputs, &GraphReader::readOutputs, &GraphReader::readDescriptions})
      if (llvm::Error error = (this->*step)())
        return error;
    return llvm::Error::success();
  }

private:
  llvm::Error checkIndex(int64_t index) const {
    if (index < 0 || std::cmp_greater_equal(index, names_.size()))
      return failure("the file is damaged: it refers to tensor {} of {}", index, names_.size());
    return llvm::Error::success();
  }

  void bind(size_t index, Value& value) {
    values_[index] = &value;
    value.name = names_[index];
    value.record = &record_.tensors[index];
    record_.tensors[index].isUnused = false;
  }

  /// A tensor that no op writes is an input.
  llvm::Expected<Value*> valueAt(int64_t index) {
    if (llvm::Error error = checkIndex(index))
      return error;
    if (!values_[index])
      bind(index, *graph_.addInput(names_[index], Type()));
    return values_[index];
  }

  llvm::Error readOp(const Table& op) {
    if (llvm::Error error = file_.sideFile.require(op))
      return error;
    llvm::SmallVector<Value*> operands;
    for (const int64_t index : op.scalars("inputIndexes").integers())
      if (Value*& operand = operands.emplace_back(); index != -1)
        if (llvm::Error error = valueAt(index).moveInto(operand))
          return error;

    const auto outputs = op.scalars("outputIndexes").integers();
    Node* source = operands.empty() && outputs.size() == 1 ? addSource(op) : nullptr;
    Node& node = source ? *source : addOp(op, operands, outputs.size());
    node.name = op.bytes("name");
    node.record = &op;
    for (const auto [index, result] : llvm::zip_equal(outputs, node.results())) {
      if (llvm::Error error = checkIndex(index))
        return error;
      if (values_[index])
        return failure("it writes tensor {}, which is in use already; MNN's converter puts such ops in order "
                       "and gives each a tensor of its own",
                       index);
      bind(index, result);
    }
    return llvm::Error::success();
  }

  /// An input or a constant; null if `op` is neither.
  Node* addSource(const Table& op) {
    const llvm::StringRef type = memberIn(op, "type");
    const Table* parameters = op.table("main");
    if (!parameters)
      return nullptr;
    if (type == "Input" && parameters->layout().name == "Input") {
      // A subgraph runs on whatever it is passed, no matter what it declares.
      Value& input = *graph_.addInput("", isMain_ ? declaredType(*parameters, model_.dims()) : Type());
      setFormat(input, isMain_ ? memberIn(*parameters, "dformat") : "");
      return input.producer();
    }
    if (type != "Const" || parameters->layout().name != "Blob" || !op.bytes("externalPath").empty())
      return nullptr;
    std::optional<llvm::StringRef> stored;
    if (const flatbuffer::Scalars extent = parameters->scalars("external"); extent.size() > 1)
      stored = file_.sideFile.bytes().substr(extent[0], extent[1]);
    std::optional<Tensor> tensor = constantIn(*parameters, stored);
    if (!tensor)
      return nullptr;
    Node& constant = model_.createConstant(graph_, std::move(*tensor));
    graph_.append(constant);
    setFormat(*constant.result(), memberIn(*parameters, "dataFormat"));
    return &constant;
  }

  Node& addOp(const Table& op, llvm::ArrayRef<Value*> operands, size_t resultCount) {
    const llvm::StringRef typeName = memberIn(op, "type");
    const Table* parameters = op.table("main");
    Name name(typeName.empty() ? fmt::format("Op{}", op.integer("type")) : typeName.str());
    const OpType* type = findOp(name);
    // Another table than the op's own may mean anything, so no pattern for the op must match.
    if (parameters && (!type || type->parameterTable != &parameters->layout())) {
      name = Name(fmt::format("{}.{}", name, parameters->layout().name));
      type = nullptr;
    }

    llvm::SmallVector<Attribute> attributes;
    if (type && parameters) {
      type->parameters->flatten(*parameters, model_, attributes);
      if (type->hasAttributeList())
        readAttributeList(*parameters, model_, attributes);
    }
    if (type)
      type->ownFields->flatten(op, model_, attributes);
    Node& node =
        model_.createOp(graph_, name, type ? &type->schema : nullptr, operands, attributes, resultCount);
    graph_.append(node);
    return node;
  }

  llvm::Error readInputs() {
    for (const int64_t index : table_.scalars("inputs").integers())
      if (llvm::Error error = valueAt(index).takeError())
        return error;
    return llvm::Error::success();
  }

  /// Those that a subgraph lists come first. Then follows all else that must keep its name and its elements.
  llvm::Error readOutputs() {
    std::vector<Value*> outputs;
    for (const int64_t index : table_.scalars("outputs").integers())
      if (llvm::Error error = valueAt(index).moveInto(outputs.emplace_back()))
        return error;
    const llvm::DenseSet<const Value*> listed(llvm::from_range, outputs);
    const NameSet named(llvm::from_range, table_.strings("outputName"));
    for (Node& node : graph_.nodes())
      for (Value& value : node.results()) {
        const bool isLeaf = value.useCount() == 0 && node.kind() != NodeKind::Input;
        const bool isNamed = (isMain_ ? named : aliases_).contains(value.name);
        if ((isLeaf || isNamed) && !listed.contains(&value))
          outputs.push_back(&value);
      }
    graph_.setOutputs(outputs);
    return llvm::Error::success();
  }

  llvm::Error readDescriptions() {
    for (const Table* description : table_.tables("extraTensorDescribe")) {
      const int64_t index = description->integer("index");
      if (llvm::Error error = checkIndex(index))
        return error;
      if (const Table* info = description->table("quantInfo"); info && values_[index])
        readQuantization(*info, *values_[index]);
    }
    return llvm::Error::success();
  }

  Model& model_;
  FileRecord& file_;
  const Table& table_;
  const NameSet& aliases_;
  bool isMain_;
  GraphFields fields_;
  llvm::ArrayRef<llvm::StringRef> names_;
  Graph& graph_;
  GraphRecord& record_;
  std::vector<Value*> values_;
};

} // namespace

llvm::Expected<std::unique_ptr<Model>> readModel(llvm::StringRef path, const Limits& limits) {
  auto model = std::make_unique<Model>(dialect(), limits);
  auto record = std::make_unique<FileRecord>();
  FileRecord& file = *record;
  model->record = std::move(record);
  file.sideFile = SideFile(path, limits);
  if (llvm::Error error = mapFile(path).moveInto(file.file))
    return error;

  llvm::Expected<flatbuffer::Decoded> decoded =
      flatbuffer::decode(file.file->getBuffer(), layoutOf("Net"), model->arena());
  if (!decoded)
    return decoded.takeError();
  const Table& net = *decoded->root;
  // The format has no identifier to go by.
  if (!net.has(netFields.ops) || !net.has(netFields.names))
    return failure("this is not an MNN model, or a damaged one: it lacks the list of ops or that of tensors");

  NameSet aliases;
  collectAliases(net.tables(netFields.ops), aliases);
  for (const Table* subgraph : net.tables("subgraphs"))
    collectAliases(subgraph->tables(subgraphFields.ops), aliases);

  if (llvm::Error error = GraphReader(*model, file, net, aliases).run())
    return error;
  for (const auto [index, subgraph] : llvm::enumerate(net.tables("subgraphs")))
    if (llvm::Error error = GraphReader(*model, file, *subgraph, aliases).run())
      return failure("subgraph {}: {}", index, llvm::toString(std::move(error)));
  spreadScales(*model);
  presumeInputSizes(*model);
  return model;
}

} // namespace rulec::mnn_format
