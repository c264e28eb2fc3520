#include "runtime/dialects/onnx/onnx.h"

#include "runtime/dialects/onnx/read/model_reader.h"
#include "runtime/dialects/onnx/text/annotations.h"
#include "runtime/dialects/onnx/text/text.h"
#include "runtime/dialects/onnx/write/binary_file.h"
#include "runtime/dialects/stack.h"
#include "runtime/io/files/transaction.h"

#include <llvm/Support/Path.h>

namespace rulec::onnx_format {
namespace {

class FileFormat : public Format {
public:
  const Dialect* translationTarget() const final { return &dialect(); }

  llvm::Expected<std::unique_ptr<Model>> read(llvm::StringRef path, const Limits& limits) const final {
    llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = mapFile(path);
    if (!file)
      return file.takeError();
    auto record = std::make_unique<ModelRecord>();
    record->path = absolutePath(path);
    record->folder = llvm::sys::path::parent_path(record->path);
    if (llvm::Error error = load(std::move(*file), limits, *record))
      return error;
    return readModel(std::move(record), limits);
  }

private:
  std::vector<FileStamp> dataFilesOf(const Model& model) const final {
    std::vector<FileStamp> stamps;
    for (const auto& file : recordOf(model)->dataFiles)
      stamps.push_back(file.second.stamp);
    return stamps;
  }

  /// Sets `record.bytes`.
  virtual llvm::Error load(std::unique_ptr<llvm::MemoryBuffer> file, const Limits& limits,
                           ModelRecord& record) const = 0;
};

class BinaryFormat final : public FileFormat {
public:
  llvm::StringRef extension() const override { return ".onnx"; }

private:
  llvm::Error addFiles(Model& model, Transaction& transaction) const override {
    return addBinaryFile(model, transaction);
  }

  llvm::Error load(std::unique_ptr<llvm::MemoryBuffer> file, const Limits& /*limits*/,
                   ModelRecord& record) const override {
    record.bytes = std::move(file);
    return llvm::Error::success();
  }
};

class TextFormat final : public FileFormat {
public:
  llvm::StringRef extension() const override { return ".onnxtxt"; }

private:
  llvm::Error addFiles(Model& model, Transaction& transaction) const override {
    const ModelRecord* record = recordOf(model);
    const std::string& path = transaction.path();
    const llvm::StringRef original = record && record->text ? record->text->getBuffer() : "";
    if (!original.empty() && canCopyOriginal(model, path))
      return addOriginal(*record, original, transaction);
    llvm::Expected<std::string> bytes = writeBytes(model);
    if (!bytes)
      return bytes.takeError();
    llvm::Expected<std::string> text = printText(*bytes, model.limits);
    if (!text)
      return text.takeError();
    return transaction.addModel(OutputFile::of(path, commentsIn(original) + *text));
  }

  llvm::Error load(std::unique_ptr<llvm::MemoryBuffer> file, const Limits& limits,
                   ModelRecord& record) const override {
    llvm::Expected<std::string> bytes = parseText(file->getBuffer(), limits);
    if (!bytes)
      return bytes.takeError();
    record.bytes = llvm::MemoryBuffer::getMemBufferCopy(*bytes);
    record.text = std::move(file);
    return llvm::Error::success();
  }
};

} // namespace

const Format& binaryFormat() {
  static const BinaryFormat format;
  return format;
}

const Format& textFormat() {
  static const TextFormat format;
  return format;
}

llvm::Expected<std::unique_ptr<Model>> readBytes(std::unique_ptr<llvm::MemoryBuffer> bytes,
                                                 const Limits& limits,
                                                 std::optional<llvm::StringRef> folder) {
  auto record = std::make_unique<ModelRecord>();
  record->bytes = std::move(bytes);
  if (folder)
    record->folder = absolutePath(*folder);
  return readModel(std::move(record), limits);
}

llvm::Expected<std::unique_ptr<Model>> readBytes(llvm::StringRef bytes, const Limits& limits) {
  return readBytes(llvm::MemoryBuffer::getMemBufferCopy(bytes), limits);
}

} // namespace rulec::onnx_format

namespace rulec::stacks {

Stack onnx() {
  using namespace onnx_format;
  return {{&dialect()}, {&binaryFormat(), &textFormat()}};
}

} // namespace rulec::stacks
