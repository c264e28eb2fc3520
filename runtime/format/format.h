#pragma once

#include "runtime/ir/model.h"

#include <llvm/Support/Error.h>

namespace rulec {

/// A kind of model file. Errors say what is wrong and where in the file; the caller knows the path.
class Format {
public:
  virtual ~Format() = default;

  /// In lower case, with the dot.
  virtual llvm::StringRef extension() const = 0;

  /// The model has its declared types; `inferTypes` adds the rest.
  virtual llvm::Expected<std::unique_ptr<Model>> read(llvm::StringRef path) const = 0;

  /// Writes all of the model's files or changes nothing on disk. The model may come from another format of
  /// the same dialect. Values that lack a name get one.
  virtual llvm::Error write(Model& model, llvm::StringRef path) const = 0;

  /// The size of the model file at `path` with its side files, where `model` was last read or written.
  virtual uint64_t sizeOnDisk(const Model& model, llvm::StringRef path) const;

  /// Whether `model` was read from `path` as a side file that it names itself.
  virtual bool isDataFileOf(const Model& /*model*/, llvm::StringRef /*path*/) const { return false; }

  /// `NAME.opt.EXT`, with the extension as `input` spells it.
  std::string defaultOutput(llvm::StringRef input) const;
};

} // namespace rulec
