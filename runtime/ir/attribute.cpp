#include "runtime/ir/attribute.h"

#include "runtime/tensor/tensor.h"

#include <llvm/ADT/Hashing.h>

#include <algorithm>

namespace rulec {

bool sameArgument(ArgumentKind kind, Word a, Word b) {
  if (a == b)
    return true;
  if (isList(kind))
    return std::ranges::equal(fromWord<List<Word>>(a).array(), fromWord<List<Word>>(b).array(),
                              [&](Word x, Word y) { return sameArgument(elementKind(kind), x, y); });
  if (kind == ArgumentKind::Str || kind == ArgumentKind::Opaque)
    return fromWord<Text>(a) == fromWord<Text>(b);
  return kind == ArgumentKind::Tensor && *fromWord<const Tensor*>(a) == *fromWord<const Tensor*>(b);
}

uint64_t hashArgument(ArgumentKind kind, Word word) {
  if (isList(kind)) {
    uint64_t hash = 0;
    for (const Word element : fromWord<List<Word>>(word))
      hash = llvm::hash_combine(hash, hashArgument(elementKind(kind), element));
    return hash;
  }
  if (kind == ArgumentKind::Str || kind == ArgumentKind::Opaque)
    return llvm::hash_value(fromWord<Text>(word).str());
  if (kind == ArgumentKind::Tensor)
    return fromWord<const Tensor*>(word)->hash();
  return llvm::hash_value(static_cast<uint64_t>(word));
}

} // namespace rulec
