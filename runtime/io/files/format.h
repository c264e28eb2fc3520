#pragma once

#include "runtime/io/files/origin.h"
#include "runtime/ir/model.h"

#include <llvm/Support/Error.h>

namespace rulec {

class Transaction;

/// A kind of model file. Errors say what is wrong and where in the file; the caller knows the path.
class Format {
public:
  virtual ~Format() = default;

  /// In lower case, with the dot.
  virtual llvm::StringRef extension() const = 0;
  /// The dialect of its files, if bodies are written in that, so that a model of any other can be translated
  /// for them; else null.
  virtual const Dialect* translationTarget() const { return nullptr; }

  /// The model has its declared types; `inferTypes` adds the rest.
  virtual llvm::Expected<std::unique_ptr<Model>> read(llvm::StringRef path, const Limits& limits) const = 0;
  /// Like `read`, but notes the model's files in `origin`, and fails if they changed meanwhile. It first
  /// undoes a replacement of them that a kill has cut short.
  llvm::Expected<std::unique_ptr<Model>> open(llvm::StringRef path, const Limits& limits,
                                              Origin& origin) const;

  /// Takes the lock of `transaction`, and adds the model's files. The model may come from another format of
  /// the same dialect. Values that lack a name get one.
  llvm::Error stage(Model& model, Transaction& transaction) const;
  /// Writes all of the model's files or changes nothing on disk.
  llvm::Error write(Model& model, llvm::StringRef path, const Origin& origin = {}) const;

  /// `NAME.opt.EXT`, with the extension as `input` spells it.
  std::string defaultOutput(llvm::StringRef input) const;

private:
  /// For a format that uses `Transaction::addWeights`.
  virtual std::string weightsPathFor(llvm::StringRef /*path*/) const { return {}; }
  /// Those that `read` has opened besides the model's own.
  virtual std::vector<FileStamp> dataFilesOf(const Model& /*model*/) const { return {}; }
  virtual llvm::Error addFiles(Model& model, Transaction& transaction) const = 0;
};

/// For messages: `.onnx, .onnxtxt`
std::string extensionsOf(llvm::ArrayRef<const Format*> formats);
/// The one whose extension ends `path`, in upper or lower case. The error lists them.
llvm::Expected<const Format*> findFormat(llvm::StringRef path, llvm::ArrayRef<const Format*> formats);

} // namespace rulec
