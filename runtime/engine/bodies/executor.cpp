#include "runtime/engine/bodies/executor.h"

#include "runtime/engine/bodies/translate.h"
#include "runtime/ir/naming.h"

namespace rulec::bodies {
namespace {

class TranslatingExecutor final : public execute::Executor {
public:
  explicit TranslatingExecutor(const Executor& ofOnnx) : inner_(ofOnnx) {}

  llvm::Error validate(Model& model) const override {
    llvm::Expected<std::unique_ptr<Model>> translation = translated(model);
    return translation ? inner_.validate(**translation) : translation.takeError();
  }

  void addProbe(Graph& graph, size_t probe, llvm::ArrayRef<Value*> values) const override {
    inner_.addProbe(graph, probe, values);
  }
  bool isProbe(const Node& node) const override { return inner_.isProbe(node); }

  llvm::Expected<std::unique_ptr<execute::Session>> load(Model& model) const override {
    llvm::Expected<std::unique_ptr<Model>> translation = translated(model);
    return translation ? inner_.load(**translation) : translation.takeError();
  }

  bool believedShape(llvm::StringRef message) const override { return inner_.believedShape(message); }

private:
  llvm::Expected<std::unique_ptr<Model>> translated(Model& model) const {
    assignNames(model);
    return translate(model.mainGraph(), [&](const Node& node) { return isProbe(node); });
  }

  const Executor& inner_;
};

} // namespace

llvm::Expected<const execute::Executor*> executorFor(const Dialect& dialect, const Dialect& onnx) {
  if (llvm::Expected<const execute::Executor*> own = dialect.executor(); !own || *own)
    return own;
  llvm::Expected<const execute::Executor*> inner = onnx.executor();
  if (!inner)
    return inner;
  // A process has one ONNX Runtime.
  static const TranslatingExecutor executor(**inner);
  return &executor;
}

llvm::Expected<const execute::Executor*> executorFor(const Model& model) {
  llvm::Expected<const execute::Executor*> own = model.dialect().executor();
  if (!own || *own || model.bodySets().empty())
    return own;
  return executorFor(model.dialect(), *model.bodySets().front()->language);
}

} // namespace rulec::bodies
