// The ops that ONNX defines. A schema is loaded when it is first asked for, from any thread.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec::onnx_format {

/// Before this, broadcasting was asked for by an attribute.
inline constexpr int64_t oldestOpset = 7;

struct OpsetRange {
  int64_t oldest;
  int64_t newest;

  bool contains(int64_t version) const { return oldest <= version && version <= newest; }
};

/// The opsets of `domain` that have schemas here; nothing for a domain that is not ONNX's own.
std::optional<OpsetRange> supportedOpsets(Name domain);

/// Sorted.
std::vector<llvm::StringRef> standardOpNames();
bool isStandardOp(Name op);
/// Oldest first, without deprecated versions and those that no supported opset selects.
llvm::ArrayRef<const OpSchema*> standardVersionsOf(Name op);
const OpSchema* standardSchemaAt(Name op, const Opsets& opsets);

} // namespace rulec::onnx_format
