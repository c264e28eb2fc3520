// What lies behind the public classes, and the conversions between their types and the engine's.
#pragma once

#include "api/src/lineage.h"
#include "rulec/rules.h"
#include "runtime/engine/driver/rule_set.h"
#include "runtime/io/files/format.h"
#include "runtime/support/error.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec::api {

struct Format {
  /// Null if the files may be of any.
  const Dialect* dialect = nullptr;
  std::vector<const rulec::Format*> files;
  /// Null if models exist only as files.
  llvm::Expected<std::unique_ptr<rulec::Model>> (*readBytes)(llvm::StringRef bytes,
                                                             const rulec::Limits& limits) = nullptr;
  llvm::Expected<std::string> (*writeBytes)(rulec::Model& model) = nullptr;
  /// Those of another dialect, which models can be written as but not read from.
  std::vector<const rulec::Format*> translations = {};
};

namespace detail {

struct LoadedRules {
  std::vector<std::unique_ptr<RuleSet>> sets;
  std::string warnings;
};

struct ModelState {
  /// Nodes point at the schemas of the ops that these declare.
  std::vector<Rules> declaringRules;
  std::unique_ptr<rulec::Model> model;
  /// Those whose place a prepared copy has taken. Views may still point into them.
  std::vector<std::unique_ptr<rulec::Model>> formerModels;
  /// Null for a host's own IR.
  const Format* format = nullptr;
  /// As it was given to `load`; else empty.
  std::string path;
  Origin origin;
  /// Unless `model->isModified`, the files of `origin` held this very model.
  bool isAsLoaded = false;
  /// A call has vouched for its shapes. The types keep what follows from that, so later calls do too.
  bool trustsShapes = false;
  /// What it was loaded with.
  LoadOptions trust;
  llvm::DenseMap<const rulec::Node*, void*> handles;
  /// Of `model` and `formerModels`, once rules have been applied to them.
  std::map<const rulec::Model*, Lineage> lineages;

  llvm::ArrayRef<const rulec::Format*> fileFormats() const {
    return format ? llvm::ArrayRef(format->files) : llvm::ArrayRef<const rulec::Format*>();
  }
  std::vector<const rulec::Format*> outputFormats() const {
    std::vector<const rulec::Format*> all = fileFormats().vec();
    if (format)
      llvm::append_range(all, format->translations);
    return all;
  }
  /// Gives the model the limits of a call.
  llvm::Error beginCall(const LoadOptions& call) const;
  /// The part of `rules` for the model's dialect, or null. It lives as long as the model needs it.
  const RuleSet* use(const Rules& rules);
};

/// It need not be that of a `ModelState`: to find a wrong rewrite, validation applies rules to copies.
inline const rulec::Model& modelOf(const rulec::Value& value) { return value.producer()->graph()->model(); }

/// The dialect's, then the declared ones.
inline auto propertiesOf(const rulec::Model& model) {
  return llvm::concat<const Parameter>(model.dialect().valueProperties(), model.declaredProperties());
}

struct Access {
  using HostFunction = HostFunctions::Entry;
  using HostArgument = HostFunctions::Passed;

  static Model wrap(std::unique_ptr<ModelState> state) { return Model(std::move(state)); }
  static Value wrap(ModelState& state, rulec::Value* value) {
    Value wrapped;
    if (value && value != modelOf(*value).gap()) {
      wrapped.model_ = &state;
      wrapped.value_ = value;
    }
    return wrapped;
  }
  static Node wrap(ModelState& state, const rulec::Node& node) {
    Node wrapped;
    wrapped.model_ = &state;
    wrapped.node_ = const_cast<rulec::Node*>(&node);
    return wrapped;
  }
  static Subgraph wrap(ModelState& state, Graph& graph) {
    Subgraph wrapped;
    wrapped.model_ = &state;
    wrapped.graph_ = &graph;
    return wrapped;
  }
  static Rules wrap(LoadedRules loaded) {
    Rules rules(nullptr);
    rules.loaded_ = std::make_shared<LoadedRules>(std::move(loaded));
    return rules;
  }
  static Rules named(Rules rules, std::string name) {
    rules.name_ = std::move(name);
    return rules;
  }

  static const std::string& nameOf(const Rules& rules) { return rules.name_; }
  static ModelState& stateOf(const Model& model) { return *model.state_; }
  static const ModelState* stateOf(Value value) { return value.model_; }
  static rulec::Value* unwrap(Value value) { return value.value_; }
  static Graph& unwrap(Subgraph subgraph) { return *subgraph.graph_; }
  static const LoadedRules* loadedOf(const Rules& rules) { return rules.loaded_.get(); }
  static auto generatedOf(const Rules& rules) { return rules.generated_; }
  static const auto& entriesOf(const HostFunctions& functions) { return functions.entries_; }
};

inline Error toError(llvm::Error error) {
  return {llvm::StringRef(toString(std::move(error))).rtrim().str()};
}

template <typename T> Result<T> toResult(llvm::Expected<T> value) {
  if (!value)
    return toError(value.takeError());
  return std::move(*value);
}

/// What the call asks for, or else what its model was loaded with, or else the defaults as they are now.
llvm::Expected<rulec::Limits> limitsOfCall(const LoadOptions& call, const LoadOptions& model = {});

/// What the setters have changed so far.
LoadOptions defaults();

/// The part of `rules` for a dialect, or null.
const RuleSet* setFor(const Rules& rules, const Dialect& dialect);

Tensor viewOf(const rulec::Tensor& tensor);
Type viewOf(const rulec::Type& type, const DimTable& dims);
llvm::Expected<rulec::Type> toType(const Type& type, DimTable& dims);
llvm::Expected<DType> toDType(llvm::StringRef name);
/// A view of the same bytes. Fails unless they fit the dtype and the shape.
llvm::Expected<rulec::Tensor> toTensor(const Tensor& tensor);

/// Nothing for the kinds that an `Argument` cannot hold.
std::optional<Argument> toArgument(ArgumentKind kind, Word word);

/// `Opaque` for a `Value`.
ArgumentKind kindOf(const Argument& argument);
/// The argument must be neither a `Value` nor a `Tensor`. The result has no name.
Attribute toAttribute(const Argument& argument, Arena& arena);

} // namespace detail
} // namespace rulec::api
