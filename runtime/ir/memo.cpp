#include "runtime/ir/memo.h"

namespace rulec {

[[gnu::noinline]] void Fingerprint::addConstant(const Tensor& constant, const Parameter* parameter) {
  if (isWeight(constant, parameter) && !constant.isLoose())
    add(Part::Weight);
  else
    addTensor(constant);
}

[[gnu::noinline]] void Fingerprint::addLongArgument(ArgumentKind kind, Word word) {
  if (kind == ArgumentKind::Str)
    addBytes(fromWord<Text>(word).str());
  else if (kind == ArgumentKind::Tensor)
    addTensor(*fromWord<const Tensor*>(word));
  else
    giveUp();
}

void Fingerprint::addTensor(const Tensor& tensor) {
  add(tensor.rank() << 24 | uint64_t{tensor.isLoose()} << 16 | static_cast<uint64_t>(tensor.dtype()) << 8 |
      static_cast<uint64_t>(Part::Tensor));
  for (const int64_t size : tensor.shape())
    add(static_cast<uint64_t>(size));
  addBytes(tensor.bytes());
}

void Fingerprint::addBytes(llvm::StringRef bytes) {
  if (bytes.size() > capacity * sizeof(uint64_t))
    return giveUp();
  add(bytes.size());
  for (; !bytes.empty(); bytes = bytes.substr(sizeof(uint64_t))) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof(word)));
    add(word);
  }
}

} // namespace rulec
