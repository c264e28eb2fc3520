// A model in ONNX Runtime, with the ops that have bodies expanded.
#pragma once

#include "runtime/ir/executor.h"
#include "tools/verify/builder.h"

namespace rulec::verify {

/// A model, and the ONNX graph that stands for it. Every value of both is an output. That shows what each op
/// reads, and keeps the runtime from merging casts, as it may even with its optimizations off.
class Loaded {
public:
  /// The bodies see the shapes and arguments that `instance` has, whatever the model declares. Fails if one
  /// of them declines.
  static llvm::Expected<Loaded> expand(Builder::Built built, const Instance& instance,
                                       const Subject& subject);
  llvm::Error load(const execute::Executor& executor);

  /// One tensor for each output of `onnxGraph`. Those of `graph` come first, and among them the model's own.
  llvm::Expected<std::vector<Tensor>> run(const Instance& instance) const;

  const Graph& graph() const { return built_.model->mainGraph(); }
  const Graph& onnxGraph() const { return translation_ ? translation_->mainGraph() : graph(); }
  /// `noValue` for one that a rule or a body has built.
  ValueId idOf(const Value& value) const { return built_.ids.lookup_or(&value, noValue); }
  /// For each output of `graph`, the value that it was before any body took its place.
  llvm::ArrayRef<ValueId> outputIds() const { return outputIds_; }
  /// Of the model's own.
  size_t outputCount() const { return outputCount_; }
  /// Whether any op runs as its body.
  bool isExpanded() const { return isExpanded_; }

private:
  explicit Loaded(Builder::Built built)
      : built_(std::move(built)), outputCount_(graph().outputs().operands().size()) {}

  Builder::Built built_;
  size_t outputCount_;
  std::vector<ValueId> outputIds_;
  bool isExpanded_ = false;
  /// Null for a model that is ONNX already.
  std::unique_ptr<Model> translation_;
  std::unique_ptr<execute::Session> session_;
};

/// Has the runtime set itself up, so that the processes which `judge` starts need not each do so.
void warmUp(const Subject& subject, const execute::Executor& executor);

} // namespace rulec::verify
