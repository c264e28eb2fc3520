#include "runtime/dialects/onnx/write/data_names.h"

#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/dialects/onnx/wire/validate.h"
#include "runtime/io/files/output_lock.h"
#include "runtime/support/error.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::onnx_format {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

/// Gathers where the tensors of a valid `ModelProto` have their external data.
class LocationCollector {
public:
  explicit LocationCollector(llvm::StringSet<>& locations) : locations_(locations) {}

  void visitModel(llvm::StringRef model) {
    visit(model, {ModelField::Graph}, &LocationCollector::visitGraph);
    visit(model, {ModelField::Function}, &LocationCollector::visitFunction);
  }

private:
  void visit(llvm::StringRef message, std::initializer_list<uint32_t> numbers,
             void (LocationCollector::*visitField)(llvm::StringRef)) {
    for (const Field& field : Fields(message))
      if (llvm::is_contained(numbers, field.number))
        (this->*visitField)(field.bytes);
  }

  void visitFunction(llvm::StringRef function) {
    visit(function, {FunctionField::Node}, &LocationCollector::visitNode);
  }
  void visitGraph(llvm::StringRef graph) {
    visit(graph, {GraphField::Initializer}, &LocationCollector::visitTensor);
    visit(graph, {GraphField::Node}, &LocationCollector::visitNode);
  }
  void visitNode(llvm::StringRef node) {
    visit(node, {NodeField::Attribute}, &LocationCollector::visitAttribute);
  }
  void visitAttribute(llvm::StringRef attribute) {
    visit(attribute, {AttributeField::Tensor, AttributeField::Tensors}, &LocationCollector::visitTensor);
    visit(attribute, {AttributeField::Graph, AttributeField::Graphs}, &LocationCollector::visitGraph);
  }
  void visitTensor(llvm::StringRef tensor) {
    if (isExternal(tensor))
      visit(tensor, {TensorField::ExternalData}, &LocationCollector::visitEntry);
  }
  void visitEntry(llvm::StringRef entry) {
    if (bytesField(entry, EntryField::Key) == "location")
      locations_.insert(llvm::sys::path::remove_leading_dotslash(bytesField(entry, EntryField::Value)));
  }

  llvm::StringSet<>& locations_;
};

/// Adds nothing for a file that is no ONNX model. Its weights are safe whatever limits it was written under.
void collectLocations(llvm::StringRef path, llvm::StringSet<>& locations) {
  const auto file = llvm::expectedToOptional(mapFile(path));
  if (file && !llvm::errorToBool(validateModel((*file)->getBuffer(), deepestNesting)))
    LocationCollector(locations).visitModel((*file)->getBuffer());
}

bool isInputDataFile(const ModelRecord& record, llvm::StringRef path) {
  return llvm::any_of(record.dataFiles.keys(),
                      [&](llvm::StringRef file) { return fs::equivalent(file, path); });
}

} // namespace

bool replacesInput(const ModelRecord& record, llvm::StringRef output) {
  return record.folder && filename(output) == filename(record.path) &&
         fs::equivalent(folderOf(output), *record.folder);
}

DataNames::DataNames(llvm::StringRef output, const ModelRecord* record, uint64_t size)
    : output_(output), record_(record) {
  collectLocations(output, owned_);
  uint64_t replacedSize = 0;
  if (!owned_.empty())
    std::ignore = fs::file_size(output, replacedSize);
  // A model that shares these weights has much the same graph. Larger files are not worth reading.
  noteClaimsOfNeighbours(replacedSize, (4 * std::max(size, replacedSize)) + (1 << 20));
}

/// An earlier result that was renamed or copied still names the data file that it had.
void DataNames::noteClaimsOfNeighbours(uint64_t replacedSize, uint64_t maxSize) {
  std::error_code code;
  for (fs::directory_iterator file(folderOf(output_), code, /*follow_symlinks=*/false), end;
       file != end && !code; file.increment(code)) {
    const llvm::StringRef name = filename(file->path());
    if (name == filename(output_) || name.starts_with(scratchPrefix))
      continue;
    const llvm::ErrorOr<fs::basic_file_status> status = file->status();
    if (status && status->type() == fs::file_type::regular_file &&
        (status->getSize() == replacedSize ||
         (name.contains_insensitive(".onnx") && status->getSize() <= maxSize)))
      collectLocations(file->path(), claimed_);
  }
}

bool DataNames::isCandidate(llvm::StringRef name) const {
  return name.consume_front(filename(output_)) && name.consume_back(".data") &&
         (name.empty() || (name.consume_front(".") && llvm::all_of(name, llvm::isDigit)));
}

bool DataNames::isClaimed(const std::string& path) const {
  if (record_ && !replacesInput(*record_, output_) && isInputDataFile(*record_, path))
    return true;
  return llvm::any_of(claimed_.keys(), [&](llvm::StringRef location) {
    return location == filename(path) || fs::equivalent(folderOf(output_) + "/" + location, path);
  });
}

std::optional<std::string> DataNames::replaceable() const {
  for (const llvm::StringRef name : owned_.keys())
    if (isCandidate(name))
      if (std::string path = output_ + name.substr(filename(output_).size()).str();
          fs::is_regular_file(path) && !isClaimed(path))
        return path;
  return std::nullopt;
}

std::string DataNames::unused() const {
  std::string path = output_ + ".data";
  for (int number = 1; isTaken(path) || isClaimed(path) || owned_.contains(filename(path)); ++number)
    path = fmt::format("{}.{}.data", output_, number);
  return path;
}

} // namespace rulec::onnx_format
