#include "runtime/io/files/format.h"

#include "runtime/io/files/transaction.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec {

llvm::Expected<std::unique_ptr<Model>> Format::open(llvm::StringRef path, const Limits& limits,
                                                    Origin& origin) const {
  if (llvm::Error error = Transaction::recover(path, weightsPathFor(path)))
    return error;
  origin.isMapped = handlesSignals();
  origin.files.resize(1);
  if (llvm::Error error = FileStamp::of(path).moveInto(origin.files.front()))
    return error;
  llvm::Expected<std::unique_ptr<Model>> model = read(path, limits);
  if (model)
    llvm::append_range(origin.files, dataFilesOf(**model));
  if (llvm::Error error = origin.checkUnchanged(model.takeError()))
    return error;
  return model;
}

llvm::Error Format::stage(Model& model, Transaction& transaction) const {
  if (llvm::Error error = transaction.lock())
    return error;
  return addFiles(model, transaction);
}

llvm::Error Format::write(Model& model, llvm::StringRef path, const Origin& origin) const {
  Transaction transaction(path, origin);
  if (llvm::Error error = stage(model, transaction))
    return error;
  return transaction.commit();
}

std::string Format::defaultOutput(llvm::StringRef input) const {
  return (input.drop_back(extension().size()) + ".opt" + input.take_back(extension().size())).str();
}

std::string extensionsOf(llvm::ArrayRef<const Format*> formats) {
  return llvm::join(llvm::map_range(formats, std::mem_fn(&Format::extension)), ", ");
}

llvm::Expected<const Format*> findFormat(llvm::StringRef path, llvm::ArrayRef<const Format*> formats) {
  if (formats.empty())
    return failure("a model of your own IR has no file format");
  for (const Format* format : formats)
    if (path.ends_with_insensitive(format->extension()))
      return format;
  return failure("the name of a model file must end in {}{}", formats.size() > 1 ? "one of " : "",
                 extensionsOf(formats));
}

} // namespace rulec
