// Pictures of rewrites, laid out by Graphviz.
#pragma once

#include "runtime/job/trace/change.h"

namespace rulec::html_report {

/// `text` as it may stand in HTML, in SVG or in a label of Graphviz. Control codes are spelled out.
std::string escape(llvm::StringRef text);

/// Two `<svg>` elements for each change: the match and its replacement. `dot` runs once, if at all.
llvm::Expected<std::vector<std::string>> draw(llvm::ArrayRef<const trace::Change*> changes);

} // namespace rulec::html_report
