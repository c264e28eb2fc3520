#include "runtime/dialects/onnx/write/namesakes.h"

#include "runtime/dialects/onnx/read/types.h"
#include "runtime/dialects/onnx/records.h"
#include "runtime/dialects/onnx/wire/fields.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <algorithm>

namespace rulec::onnx_format {
namespace {

llvm::StringSet<> sizeNamesIn(const Model& model) {
  DimTable& dims = model.dims();
  llvm::StringSet<> names;
  const auto note = [&](const Type& type) {
    for (const Dim size : type.shape)
      if (const std::optional<llvm::StringRef> name = dims.symbolName(size))
        names.insert(*name);
  };
  llvm::DenseSet<llvm::StringRef> seenTypes;
  const auto noteDeclared = [&](llvm::StringRef info) {
    if (!info.empty() && seenTypes.insert(bytesField(info, ValueInfoField::Type)).second)
      note(readDeclaredType(info, Trust::Sizes, dims));
  };
  for (const Value* input : model.mainGraph().inputs())
    note(input->type);
  if (!recordOf(model))
    return names;
  for (const GraphRecord& graph : recordOf(model)->graphs)
    llvm::for_each(graph.outputs, noteDeclared);
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) {
      noteDeclared(recordOf(node).declaration);
      for (const Value& result : node.results())
        if (const ValueRecord* record = recordOf(result))
          noteDeclared(record->info);
    });
  return names;
}

/// ONNX Runtime's quantizer parses the names of sizes as expressions.
std::string asIdentifier(llvm::StringRef name) {
  std::string identifier = (llvm::isDigit(name.front()) ? "_" : "") + name.str();
  std::ranges::replace_if(identifier, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return identifier;
}

} // namespace

NamesakeNames::NamesakeNames(const Model& model) : dims_(model.dims()) {
  llvm::SmallSetVector<uint32_t, 8> namesakes;
  for (const Value* input : model.mainGraph().inputs())
    for (const Dim size : input->type.shape)
      if (dims_.isAnonymous(size) && dims_.symbolName(size))
        namesakes.insert(size.id());
  if (namesakes.empty())
    return;

  llvm::StringSet<> taken = sizeNamesIn(model);
  llvm::StringMap<size_t> lastSuffixes;
  for (const uint32_t id : namesakes) {
    const std::string stem = asIdentifier(dims_.symbolName(Dim::expression(id)).value_or("size"));
    std::string name;
    do
      name = fmt::format("{}_{}", stem, ++lastSuffixes[stem]);
    while (!taken.insert(name).second);
    symbols_[id] = dims_.symbol(name);
  }
}

Type NamesakeNames::applyTo(Type type) const {
  llvm::SmallVector<Dim, 8> shape(type.shape.array());
  for (Dim& size : shape)
    if (dims_.isAnonymous(size))
      size = ownNameOf(size);
  type.shape = dims_.shape(shape);
  return type;
}

Type NamesakeNames::correct(llvm::StringRef valueInfo, const Type& known) const {
  if (symbols_.empty())
    return {};
  const Type declared = readDeclaredType(valueInfo, Trust::Sizes, dims_);
  llvm::SmallVector<Dim, 8> shape(declared.shape.array());
  for (auto [size, actual] : llvm::zip(shape, known.shape.array())) {
    const bool isShared = dims_.isAnonymous(size) || dims_.symbolName(size) == dims_.symbolName(actual);
    if (const Dim own = ownNameOf(actual); isShared && !own.isUnknown())
      size = own;
  }
  return llvm::equal(shape, declared.shape.array()) ? Type() : Type::ranked(declared.dtype, shape, dims_);
}

} // namespace rulec::onnx_format
