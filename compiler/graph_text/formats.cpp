#include "compiler/graph_text/formats.h"

#include "compiler/graph_text/graph_format.h"
#include "runtime/dialects/registry/registry.h"

namespace rulec {

llvm::ArrayRef<const Format*> modelFormats() {
  static const graph_text::GraphFormat graphFormat(dialects());
  static const std::vector<const Format*> all = [] {
    std::vector<const Format*> formats = dialectFormats();
    formats.push_back(&graphFormat);
    return formats;
  }();
  return all;
}

std::string modelExtensions() { return extensionsOf(modelFormats()); }

llvm::Expected<const Format*> findFormat(llvm::StringRef path) { return findFormat(path, modelFormats()); }

} // namespace rulec
