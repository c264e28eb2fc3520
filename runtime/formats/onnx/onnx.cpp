#include "runtime/formats/onnx/onnx.h"

#include "runtime/format/files.h"
#include "runtime/formats/onnx/read/model_reader.h"
#include "runtime/formats/onnx/text/text.h"
#include "runtime/formats/onnx/write/binary_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::onnx_format {
namespace {

std::string absolute(llvm::StringRef path) {
  llvm::SmallString<256> result(path);
  // If the working directory is gone, the path is as good as it was.
  std::ignore = llvm::sys::fs::make_absolute(result);
  return result.str().str();
}

class FileFormat : public Format {
public:
  llvm::Expected<std::unique_ptr<Model>> read(llvm::StringRef path) const final {
    llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = mapFile(path);
    if (!file)
      return file.takeError();
    auto record = std::make_unique<ModelRecord>();
    record->path = absolute(path);
    record->folder = llvm::sys::path::parent_path(record->path);
    if (llvm::Error error = load(std::move(*file), *record))
      return error;
    return readModel(std::move(record));
  }

  uint64_t sizeOnDisk(const Model& model, llvm::StringRef path) const final {
    const ModelRecord* record = recordOf(model);
    return Format::sizeOnDisk(model, path) + (record ? record->dataBytesOnDisk : 0);
  }

  bool isDataFileOf(const Model& model, llvm::StringRef path) const final {
    const ModelRecord* record = recordOf(model);
    return record && isInputDataFile(*record, path);
  }

private:
  /// Sets `record.bytes`.
  virtual llvm::Error load(std::unique_ptr<llvm::MemoryBuffer> file, ModelRecord& record) const = 0;
};

class BinaryFormat final : public FileFormat {
public:
  llvm::StringRef extension() const override { return ".onnx"; }
  llvm::Error write(Model& model, llvm::StringRef path) const override {
    return writeBinaryFile(model, path);
  }

private:
  llvm::Error load(std::unique_ptr<llvm::MemoryBuffer> file, ModelRecord& record) const override {
    record.bytes = std::move(file);
    return llvm::Error::success();
  }
};

class TextFormat final : public FileFormat {
public:
  llvm::StringRef extension() const override { return ".onnxtxt"; }

  llvm::Error write(Model& model, llvm::StringRef path) const override {
    ModelRecord* record = recordOf(model);
    if (canCopyOriginal(model, path) && record->text)
      return writeFile(path, record->text->getBuffer());
    llvm::Expected<std::string> bytes = writeBytes(model);
    if (!bytes)
      return bytes.takeError();
    llvm::Expected<std::string> text = printText(*bytes);
    if (!text)
      return text.takeError();
    if (llvm::Error error = writeFile(path, *text))
      return error;
    if (record)
      record->dataBytesOnDisk = 0;
    return llvm::Error::success();
  }

private:
  llvm::Error load(std::unique_ptr<llvm::MemoryBuffer> file, ModelRecord& record) const override {
    llvm::Expected<std::string> bytes = parseText(file->getBuffer());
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
                                                 std::optional<llvm::StringRef> folder) {
  auto record = std::make_unique<ModelRecord>();
  record->bytes = std::move(bytes);
  if (folder)
    record->folder = absolute(*folder);
  return readModel(std::move(record));
}

llvm::Expected<std::unique_ptr<Model>> readBytes(llvm::StringRef bytes) {
  return readBytes(llvm::MemoryBuffer::getMemBufferCopy(bytes));
}

} // namespace rulec::onnx_format
