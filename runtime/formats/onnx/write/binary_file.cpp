#include "runtime/formats/onnx/write/binary_file.h"

#include "runtime/format/files.h"
#include "runtime/formats/onnx/onnx.h"
#include "runtime/formats/onnx/write/model_writer.h"
#include "runtime/formats/onnx/write/prepare.h"
#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::onnx_format {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

bool isInFolder(llvm::StringRef path, llvm::StringRef folder) {
  const llvm::StringRef parent = llvm::sys::path::parent_path(path);
  return fs::equivalent(parent.empty() ? "." : parent, folder);
}

bool replacesInput(const ModelRecord& record, llvm::StringRef path) {
  return filename(path) == filename(record.path) && isInFolder(path, *record.folder);
}

/// `OUT.data`, or else `OUT.1.data` and so on: the input must keep its files unless it is itself replaced.
std::string dataPathFor(const ModelRecord* record, llvm::StringRef path) {
  std::string candidate = fmt::format("{}.data", path);
  if (!record || !record->folder)
    return candidate;
  if (replacesInput(*record, path))
    return candidate;
  for (int suffix = 1; isInputDataFile(*record, candidate) || fs::equivalent(record->path, candidate);
       ++suffix)
    candidate = fmt::format("{}.{}.data", path, suffix);
  return candidate;
}

/// A model whose size has been measured, ready to be written.
class Layout {
public:
  Layout(const Model& model, std::optional<DataFile> data) : model_(model), data_(std::move(data)) {
    encode();
  }

  uint64_t size() const { return encoder_.size(); }
  const DataFile* dataFile() const { return data_ && !data_->isEmpty() ? &*data_ : nullptr; }

  void write(llvm::raw_ostream& stream) {
    encoder_.startWriting(stream);
    encode();
  }

private:
  void encode() { ModelWriter(model_, encoder_, data_ ? &*data_ : nullptr).encodeModel(); }

  const Model& model_;
  std::optional<DataFile> data_;
  Encoder encoder_;
};

OutputFile fileOf(llvm::StringRef path, Layout& layout) {
  return {path.str(), [&layout](llvm::raw_ostream& stream) { layout.write(stream); }, layout.size()};
}

llvm::Error writeBoth(Layout& layout, llvm::StringRef path, const std::string& dataPath) {
  return writeFiles({{dataPath, [&](llvm::raw_ostream& stream) { layout.dataFile()->write(stream); },
                      layout.dataFile()->size()},
                     fileOf(path, layout)});
}

/// Two files cannot be replaced at once. So the model first moves over to the new data under an interim name,
/// and is whole after each step.
llvm::Error replaceBoth(const Model& model, Layout& layout, llvm::StringRef path,
                        const std::string& dataPath) {
  llvm::SmallString<16> suffix;
  fs::createUniquePath(".%%%%%%%%", suffix, /*MakeAbsolute=*/false);
  const std::string interimPath = dataPath + suffix.str().str();
  Layout interim(model, DataFile(filename(interimPath).str(), layout.dataFile()->spill()));
  if (llvm::Error error = writeBoth(interim, path, interimPath))
    return error;
  // A second link to the same data would be quicker, but ONNX refuses such a file.
  if (llvm::Error error = writeBoth(layout, path, dataPath))
    return error;
  return llvm::errorCodeToError(fs::remove(interimPath));
}

} // namespace

bool isInputDataFile(const ModelRecord& record, llvm::StringRef path) {
  return llvm::any_of(record.dataFiles.keys(),
                      [&](llvm::StringRef file) { return fs::equivalent(file, path); });
}

bool canCopyOriginal(const Model& model, llvm::StringRef path) {
  const ModelRecord* record = recordOf(model);
  // A copy that shared the data files would go wrong in silence once a later run replaced those. A link may
  // be followed only from a model that is a link too.
  const auto isLink = [](llvm::StringRef file) { return fs::is_symlink_file(file); };
  return record && !model.isModified &&
         (record->dataFiles.empty() ||
          (replacesInput(*record, path) && llvm::none_of(record->dataFiles.keys(), isLink)));
}

llvm::Error writeBinaryFile(Model& model, llvm::StringRef path, uint64_t maxBytes) {
  ModelRecord* record = recordOf(model);
  if (record && isInputDataFile(*record, path))
    return failure("cannot write {:?}: it holds the external data of the input", filename(path));
  if (canCopyOriginal(model, path))
    return writeFile(path, record->bytes->getBuffer());
  if (llvm::Error error = prepareForWriting(model))
    return error;

  const std::string dataPath = dataPathFor(record, path);
  const std::string location = filename(dataPath).str();
  const bool hadExternalData = record && !record->dataFiles.empty();
  std::optional<Layout> layout;
  layout.emplace(model,
                 hadExternalData ? std::optional(DataFile(location, Spill::NewTensors)) : std::nullopt);
  if (layout->size() > maxBytes)
    layout.emplace(model, DataFile(location, Spill::AllTensors));
  if (layout->size() > maxBytes)
    return failure("the model takes {} bytes even without its weights, but an ONNX file holds at most {}",
                   layout->size(), maxBytes);

  const DataFile* data = layout->dataFile();
  const bool replacesBoth = fs::is_regular_file(path) && fs::is_regular_file(dataPath);
  if (llvm::Error error = !data          ? writeFiles(fileOf(path, *layout))
                          : replacesBoth ? replaceBoth(model, *layout, path, dataPath)
                                         : writeBoth(*layout, path, dataPath))
    return error;
  if (record)
    record->dataBytesOnDisk = data ? data->size() : 0;
  return llvm::Error::success();
}

llvm::Expected<std::string> writeBytes(Model& model) {
  const ModelRecord* record = recordOf(model);
  if (record && !model.isModified && record->dataFiles.empty())
    return record->bytes->getBuffer().str();
  if (llvm::Error error = prepareForWriting(model))
    return error;

  Layout layout(model, std::nullopt);
  if (layout.size() > maxModelBytes)
    return failure("the model takes {} bytes, but without external data ONNX holds at most {}", layout.size(),
                   maxModelBytes);
  std::string bytes;
  bytes.reserve(layout.size());
  llvm::raw_string_ostream stream(bytes);
  layout.write(stream);
  return bytes;
}

} // namespace rulec::onnx_format
