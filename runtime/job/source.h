// Where a model comes from. Validation reads it several times.
#pragma once

#include "runtime/io/files/format.h"

#include <functional>

namespace rulec::job {

using Formats = llvm::ArrayRef<const Format*>;

struct Source {
  /// In whichever of `formats` its name asks for. They must outlive the source.
  static Source ofFile(llvm::StringRef path, Formats formats);

  /// Like `open`, with the name as the place of an error.
  llvm::Expected<std::unique_ptr<Model>> read(const Limits& limits, Origin& origin) const;
  /// Fails if the files have changed since they were noted in `origin`, which a rule would be blamed for.
  llvm::Expected<std::unique_ptr<Model>> readAgain(const Limits& limits, const Origin& origin) const;

  /// For messages. Empty for a model that has no file.
  std::string name;
  /// Gives a new copy with its declared types, and notes its files.
  std::function<llvm::Expected<std::unique_ptr<Model>>(const Limits& limits, Origin& origin)> open;
};

/// `NAME.opt.EXT`
llvm::Expected<std::string> defaultOutput(llvm::StringRef input, Formats formats);

} // namespace rulec::job
