// The `rulec` command, as a function.
#pragma once

#include "runtime/engine/driver/rule_set.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/raw_ostream.h>

namespace rulec::command {

enum class ExitStatus : uint8_t {
  Success = 0,
  /// A fault in the input, or a failed check.
  Failure = 1,
  WrongUsage = 2,
};

/// The generated rules of a dialect, or null.
using BuiltinRules = const RuleSet* (*)(llvm::StringRef dialect);

/// One of the files that they were generated from.
struct BuiltinFile {
  llvm::StringRef path;
  llvm::StringRef text;
};

struct Environment {
  llvm::raw_ostream& out;
  llvm::raw_ostream& err;
  /// Null in the program that generates them.
  BuiltinRules builtin = nullptr;
  /// The process ends with the command, so freeing a model would only waste time.
  bool exitsAfterwards = false;
  llvm::ArrayRef<BuiltinFile> builtinFiles = {};
  /// Whether compiled rules may be kept in the user's cache folder.
  bool usesCache = false;
};

/// `arguments` do not include the program's name.
ExitStatus run(llvm::ArrayRef<llvm::StringRef> arguments, const Environment& environment);

/// All of `main`.
int runProcess(int argc, char** argv, BuiltinRules builtin, llvm::ArrayRef<BuiltinFile> builtinFiles = {});

} // namespace rulec::command
