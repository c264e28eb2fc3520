#include "runtime/job/source.h"

#include "runtime/job/message.h"

namespace rulec::job {

Source Source::ofFile(llvm::StringRef path, Formats formats) {
  return {path.str(), [path = path.str(), formats](const Limits& limits, Origin& origin) {
            llvm::Expected<const Format*> format = findFormat(path, formats);
            return format ? (*format)->open(path, limits, origin) : format.takeError();
          }};
}

llvm::Expected<std::unique_ptr<Model>> Source::read(const Limits& limits, Origin& origin) const {
  llvm::Expected<std::unique_ptr<Model>> model = open(limits, origin);
  if (!model)
    return at(name, model.takeError());
  return model;
}

llvm::Expected<std::unique_ptr<Model>> Source::readAgain(const Limits& limits, const Origin& origin) const {
  if (llvm::Error error = origin.checkUnchanged())
    return error;
  Origin same;
  return open(limits, same);
}

llvm::Expected<std::string> defaultOutput(llvm::StringRef input, Formats formats) {
  llvm::Expected<const Format*> format = findFormat(input, formats);
  if (!format)
    return at(input, format.takeError());
  return (*format)->defaultOutput(input);
}

} // namespace rulec::job
