// Guesses which name was meant.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace rulec {

/// The candidate that `typed` is most likely a slip for. The order of the candidates does not matter.
std::optional<llvm::StringRef> nearestSpelling(llvm::StringRef typed,
                                               llvm::ArrayRef<llvm::StringRef> candidates);

/// `; did you mean 'x'?` with the candidate nearest to `typed`, or nothing if none is near.
std::string didYouMean(llvm::StringRef typed, llvm::ArrayRef<llvm::StringRef> candidates);

} // namespace rulec
