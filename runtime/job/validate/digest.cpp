#include "runtime/job/validate/digest.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace rulec::validate {

uint64_t digestOf(const Tensor& tensor) {
  return llvm::hash_combine(tensor.dtype(), tensor.shape(),
                            llvm::xxh3_64bits(llvm::arrayRefFromStringRef(tensor.bytes())));
}

} // namespace rulec::validate
