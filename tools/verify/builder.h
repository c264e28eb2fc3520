// From an instance to a model.
#pragma once

#include "tools/verify/instance.h"

#include <llvm/ADT/StringMap.h>

namespace rulec::verify {

class Builder {
public:
  enum class View : uint8_t {
    /// As a rule sees it, with symbols and inputs.
    Declared,
    /// As it runs: every leaf is a constant, so that inference finds the actual shapes.
    Actual,
  };

  /// The instance may change between calls.
  Builder(const Instance& instance, const Subject& subject, View view);

  /// Null, if the step is not valid.
  Node* add(const Step& step) { return add(step, model_->mainGraph()); }
  /// Null for a leaf that nothing has read yet.
  Value* find(ValueId id) const { return id < values_.size() ? values_[id] : nullptr; }

  struct Built {
    std::unique_ptr<Model> model;
    llvm::DenseMap<const Value*, ValueId> ids;
  };
  /// Adds all steps and the outputs. Nothing if a step is not valid, or there is no output.
  std::optional<Built> finish() &&;

private:
  Node* add(const Step& step, Graph& graph);
  Graph* add(const Block& block, Graph& parent);
  bool hasLostItsInputs(const Block& block) const;
  Node& addAsCall(const Step& step, const Node& op);
  Value* valueOf(ValueId id, Graph& graph);
  Type declaredType(const Datum& datum) const;
  /// The datum's own name, or else `fallback`, changed so that no other value has it.
  llvm::StringRef claimName(ValueId id, std::string fallback = "");
  bool isAcceptable(const Node& node) const;
  void foldSizes(const Step& step, const Node& node);

  const Instance& instance_;
  const Subject& subject_;
  View view_;
  std::unique_ptr<Model> model_;
  std::vector<Value*> values_;
  llvm::StringMap<ValueId> nameHolders_;
};

inline std::optional<Builder::Built> buildModel(const Instance& instance, const Subject& subject) {
  return Builder(instance, subject, Builder::View::Declared).finish();
}

/// The few integers that a node gives for its constant operands, which may decide the shapes of later ones.
std::optional<Tensor> computeSizes(const Node& node, const Subject& subject);

/// Equal for models that differ only in data. A constant that serves as a named argument is not data.
uint64_t fingerprint(const Model& model, const Subject& subject);

} // namespace rulec::verify
