#include "runtime/dialects/pnnx/pnnx.h"
#include "runtime/dialects/pnnx/reader.h"
#include "runtime/dialects/pnnx/script.h"
#include "runtime/dialects/pnnx/writer.h"
#include "runtime/dialects/stack.h"
#include "runtime/io/files/transaction.h"
#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::pnnx {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

/// In the case of the file that is there, or else in that of `.param`.
std::string binPathFor(llvm::StringRef paramPath) {
  const llvm::StringRef stem = paramPath.rsplit('.').first;
  const bool isUpper = paramPath.ends_with("PARAM");
  const std::string usual = fmt::format("{}.{}", stem, isUpper ? "BIN" : "bin");
  const std::string other = fmt::format("{}.{}", stem, isUpper ? "bin" : "BIN");
  return !fs::exists(usual) && fs::exists(other) ? other : usual;
}

llvm::Error readWeights(ModelRecord& record, const Limits& limits) {
  if (llvm::Error error =
          mapDataFile(record.binPath, record.paramPath, limits.allowsOutsideData).moveInto(record.bin))
    return error;
  return zip::readStored(record.bin.bytes()).moveInto(record.archive);
}

llvm::Error addBothFiles(const OutputFile& param, const OutputFile& bin, const Limits& limits,
                         Transaction& transaction) {
  if (llvm::Error error = transaction.addWeights(bin, [] { return true; }))
    return error;
  if (transaction.replacesWeights())
    if (llvm::Error error = detachScript(bin.path, limits, transaction))
      return error;
  return transaction.addModel(param);
}

class PnnxFormat final : public Format {
public:
  llvm::StringRef extension() const override { return ".pnnx.param"; }

  llvm::Expected<std::unique_ptr<Model>> read(llvm::StringRef path, const Limits& limits) const override {
    auto record = std::make_unique<ModelRecord>();
    record->paramPath = path.str();
    record->binPath = binPathFor(path);
    if (llvm::Error error = mapFile(path).moveInto(record->param))
      return error;
    if (llvm::Error error = parseListing(record->param->getBuffer()).moveInto(record->listing))
      return error;
    if (llvm::Error error = readWeights(*record, limits))
      return failure("cannot read its weights, {:?}: {}", filename(record->binPath),
                     toString(std::move(error)));
    return readModel(std::move(record), limits);
  }

private:
  std::string weightsPathFor(llvm::StringRef path) const override { return binPathFor(path); }
  std::vector<FileStamp> dataFilesOf(const Model& model) const override {
    return {recordOf(model)->bin.stamp};
  }

  llvm::Error addFiles(Model& model, Transaction& transaction) const override {
    if (&model.dialect() != &dialect())
      return failure("a PNNX file cannot hold a model of the dialect {}", model.dialect().name());
    const ModelRecord* record = recordOf(model);
    const std::string& path = transaction.path();
    const std::string binPath = binPathFor(path);
    if (record && fs::equivalent(binPath, record->binPath) && !fs::equivalent(path, record->paramPath))
      return failure("cannot write {:?}: it holds the weights of the input", filename(binPath));

    if (record && !model.isModified)
      return addBothFiles(OutputFile::of(path, record->param->getBuffer()),
                          OutputFile::of(binPath, record->bin.bytes()), model.limits, transaction);
    llvm::Expected<Contents> contents = layOut(model);
    if (!contents)
      return contents.takeError();
    return addBothFiles({path, [&](llvm::raw_ostream& out) { printListing(contents->listing, out); }},
                        {binPath, [&](llvm::raw_ostream& out) { zip::writeStored(contents->archive, out); }},
                        model.limits, transaction);
  }
};

} // namespace

const Format& format() {
  static const PnnxFormat instance;
  return instance;
}

} // namespace rulec::pnnx

namespace rulec::stacks {

Stack pnnx() { return {{&pnnx::dialect()}, {&pnnx::format()}}; }

} // namespace rulec::stacks
