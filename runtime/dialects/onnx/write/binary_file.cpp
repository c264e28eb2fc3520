#include "runtime/dialects/onnx/write/binary_file.h"

#include "runtime/dialects/onnx/checker.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/write/data_names.h"
#include "runtime/dialects/onnx/write/model_writer.h"
#include "runtime/dialects/onnx/write/prepare.h"
#include "runtime/ir/inference.h"
#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::onnx_format {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

/// A model that has been encoded, ready to be written.
class Layout {
public:
  Layout(const Model& model, std::optional<DataFile> data) : data_(std::move(data)) {
    ModelWriter(model, encoder_, data_ ? &*data_ : nullptr).encodeModel();
  }

  uint64_t size() const { return encoder_.size(); }
  const DataFile* dataFile() const { return data_ && !data_->isEmpty() ? &*data_ : nullptr; }

  const Encoder& encoded() const { return encoder_; }

private:
  std::optional<DataFile> data_;
  Encoder encoder_;
};

OutputFile fileOf(llvm::StringRef path, const Layout& layout) {
  return {path.str(), [&layout](llvm::raw_ostream& stream) { layout.encoded().write(stream); },
          layout.size()};
}

OutputFile dataFileOf(llvm::StringRef path, const Layout& layout) {
  const DataFile* data = layout.dataFile();
  return {path.str(), [data](llvm::raw_ostream& stream) { data->write(stream); }, data->size()};
}

/// Two files cannot be replaced at once. So the model always gets its data under a name that is unused, and
/// only then moves on to the name of the old data. It is whole after each step.
llvm::Error addPair(const Model& model, const Layout& layout, Transaction& transaction) {
  const std::string& path = transaction.path();
  const DataNames names(path, recordOf(model), layout.size());
  std::optional<Layout> other;
  const auto layOutFor = [&](llvm::StringRef dataPath) -> const Layout& {
    const DataFile& data = *layout.dataFile();
    return filename(dataPath) == data.location()
               ? layout
               : other.emplace(model, DataFile(filename(dataPath).str(), data.spill()));
  };

  const std::string unused = names.unused();
  const Layout& first = layOutFor(unused);
  if (llvm::Error error = transaction.addData(dataFileOf(unused, first)))
    return error;
  if (llvm::Error error = transaction.addModel(fileOf(path, first)))
    return error;
  const std::optional<std::string> old = names.replaceable();
  if (!old)
    return llvm::Error::success();
  // A second link to the same data would be quicker, but ONNX refuses such a file.
  const Layout& second = layOutFor(*old);
  return transaction.addRenaming(dataFileOf(*old, second), fileOf(path, second));
}

llvm::Expected<std::string> serialize(const Model& model) {
  const Layout layout(model, std::nullopt);
  if (layout.size() > maxModelBytes)
    return failure("the model takes {} bytes, but without external data ONNX holds at most {}", layout.size(),
                   maxModelBytes);
  return layout.encoded().str();
}

bool hasSubgraphThatCannotRun(const Model& model) {
  if (!model.hasSubgraphs())
    return false;
  bool found = false;
  walk(model.mainGraph(),
       [&](Node& node) { found = found || (node.graph()->parent() && llvm::errorToBool(checkNode(node))); });
  return found;
}

/// A branch that is never taken may hold an op that cannot run. Once folding has made that plain, ONNX's
/// checker and runtimes refuse the whole model.
llvm::Error prepareAndCheck(Model& model) {
  if (llvm::Error error = prepareForWriting(model))
    return error;
  const ModelRecord* record = recordOf(model);
  if (!record || !hasSubgraphThatCannotRun(model) ||
      llvm::errorToBool(checkBytes(record->bytes->getBuffer())))
    return llvm::Error::success();
  llvm::Expected<std::string> bytes = serialize(model);
  if (llvm::Error error = bytes ? checkBytes(*bytes) : bytes.takeError())
    return failure("a subgraph turns out to hold an op that cannot run, so ONNX would refuse the result: {}",
                   llvm::toString(std::move(error)));
  return llvm::Error::success();
}

} // namespace

bool canCopyOriginal(const Model& model, llvm::StringRef path) {
  const ModelRecord* record = recordOf(model);
  // A copy that shared the data files would go wrong in silence once a later run replaced those. A link may
  // be followed only from a model that is a link too.
  const auto canStay = [](const auto& file) {
    return !fs::is_symlink_file(file.first()) && file.second.stamp.isCurrent();
  };
  return record && !model.isModified &&
         (record->dataFiles.empty() ||
          (replacesInput(*record, path) && llvm::all_of(record->dataFiles, canStay)));
}

llvm::Error addOriginal(const ModelRecord& record, llvm::StringRef bytes, Transaction& transaction) {
  for (const auto& file : record.dataFiles)
    transaction.keep(file.second.stamp);
  return transaction.addModel(OutputFile::of(transaction.path(), bytes));
}

llvm::Error addBinaryFile(Model& model, Transaction& transaction, uint64_t maxBytes) {
  const ModelRecord* record = recordOf(model);
  const std::string& path = transaction.path();
  if (canCopyOriginal(model, path))
    return addOriginal(*record, record->bytes->getBuffer(), transaction);
  if (llvm::Error error = prepareAndCheck(model))
    return error;

  const std::string location = fmt::format("{}.data", filename(path));
  const bool hadExternalData = record && !record->dataFiles.empty();
  std::optional<Layout> layout;
  layout.emplace(model,
                 hadExternalData ? std::optional(DataFile(location, Spill::NewTensors)) : std::nullopt);
  if (layout->size() > maxBytes)
    layout.emplace(model, DataFile(location, Spill::AllTensors));
  if (layout->size() > maxBytes)
    return failure("the model takes {} bytes even without its weights, but an ONNX file holds at most {}",
                   layout->size(), maxBytes);
  return layout->dataFile() ? addPair(model, *layout, transaction)
                            : transaction.addModel(fileOf(path, *layout));
}

llvm::Expected<std::string> writeBytes(Model& model) {
  const ModelRecord* record = recordOf(model);
  if (record && !model.isModified && record->dataFiles.empty())
    return record->bytes->getBuffer().str();
  if (llvm::Error error = prepareAndCheck(model))
    return error;
  return serialize(model);
}

} // namespace rulec::onnx_format
