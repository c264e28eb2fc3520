#include "runtime/job/translation/signature_choice.h"

#include "runtime/support/error.h"

#include <fmt/ranges.h>

namespace rulec::translation {

llvm::Expected<Signature> findSignature(llvm::ArrayRef<Signature> signatures, llvm::StringRef name) {
  std::vector<llvm::StringRef> known;
  for (const Signature& signature : signatures) {
    if (name.empty() || signature.name == name)
      return signature;
    if (!signature.name.empty())
      known.push_back(signature.name);
  }
  return failure("no signature is called '{}'; the model has {}", name,
                 known.empty() ? "none" : fmt::format("'{}'", fmt::join(known, "', '")));
}

std::string describeLeftOut(llvm::ArrayRef<Signature> signatures, llvm::ArrayRef<size_t> takenGraphs,
                            llvm::StringRef participle) {
  std::vector<llvm::StringRef> names;
  for (const Signature& signature : signatures)
    if (!llvm::is_contained(takenGraphs, signature.graph))
      names.push_back(signature.name);
  if (names.empty())
    return "";
  return fmt::format("the signature{} '{}' {} not {}; --signature chooses one (in C++ and Python, the option "
                     "'signature')",
                     names.size() > 1 ? "s" : "", fmt::join(names, "', '"), names.size() > 1 ? "are" : "is",
                     participle);
}

} // namespace rulec::translation
