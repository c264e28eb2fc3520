// From the words RULES and MODEL to what they name. Each function reports its own failure.
#pragma once

#include "compiler/compile.h"
#include "runtime/io/files/format.h"
#include "tools/command/options.h"

#include <llvm/Support/BuryPointer.h>

namespace rulec::command {

inline constexpr llvm::StringRef builtinWord = "builtin";

/// Adds `paths` to `compilation`, runs it and prints its diagnostics. `builtin` is wrong usage here.
ExitStatus compileRules(Compilation& compilation, llvm::ArrayRef<llvm::StringRef> paths,
                        const Environment& environment);

/// The second half of that.
ExitStatus runCompilation(Compilation& compilation, const Environment& environment);

/// Fails in the program that has no built-in rules.
ExitStatus requireBuiltin(const Environment& environment);

struct ModelFile {
  /// Null on failure. Its types are as the file declares them.
  std::unique_ptr<Model> model;
  Origin origin;
};
ModelFile readModelFile(llvm::StringRef path, const Limits& limits, const Environment& environment);
/// The model is a view of its files, so what was made of it counts only if they are as they were.
ExitStatus checkUnchanged(const ModelFile& file, const Environment& environment);

/// Frees something large, unless the process is about to end.
template <typename T> void discard(std::unique_ptr<T> large, const Environment& environment) {
  if (environment.exitsAfterwards)
    llvm::BuryPointer(std::move(large));
}

} // namespace rulec::command
