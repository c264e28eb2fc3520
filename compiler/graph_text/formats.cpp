#include "compiler/graph_text/formats.h"

#include "compiler/graph_text/graph_format.h"
#include "runtime/dialects/registry/registry.h"

#include <llvm/ADT/StringExtras.h>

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

std::string modelExtensions() {
  return llvm::join(llvm::map_range(modelFormats(), std::mem_fn(&Format::extension)), ", ");
}

llvm::Expected<const Format*> findFormat(llvm::StringRef path) {
  for (const Format* format : modelFormats())
    if (path.ends_with_insensitive(format->extension()))
      return format;
  return failure("the name of a model file must end in one of {}", modelExtensions());
}

} // namespace rulec
