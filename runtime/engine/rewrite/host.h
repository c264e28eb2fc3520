#pragma once

#include "runtime/support/list.h"
#include "runtime/support/name.h"

#include <llvm/Support/Error.h>

#include <optional>

namespace rulec {

class DimTable;

/// The program that runs the rules, which supplies the body of each `fn ... = host`.
///
/// A function goes by its whole signature, such as `fits(value, [int]) -> bool`, so one that is found has
/// the types that the rule expects.
class Host {
public:
  virtual ~Host() = default;

  /// Fails unless there is such a function. The message ends a sentence that names it: "which is ...".
  virtual llvm::Error require(Name signature) = 0;
  /// Nothing declines the match. A list, string or type in the result lies in `scratch`. The sizes of types
  /// are those of `dims`.
  virtual std::optional<Word> call(Name signature, llvm::ArrayRef<Word> arguments, DimTable& dims,
                                   Arena& scratch) = 0;
};

} // namespace rulec
