// What lies behind the public classes, and the conversions between their types and the engine's.
#pragma once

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
  /// Null for a host's own IR.
  const Format* format = nullptr;
  Origin origin;
  /// What it was loaded with.
  LoadOptions trust;
  llvm::DenseMap<const rulec::Node*, void*> handles;

  /// Gives the model the limits of a call.
  llvm::Error beginCall(const LoadOptions& call) const;
  /// The part of `rules` for the model's dialect, or null. It lives as long as the model needs it.
  const RuleSet* use(const Rules& rules);
};

struct Access {
  using HostFunction = HostFunctions::Entry;

  static Model wrap(std::unique_ptr<ModelState> state) { return Model(std::move(state)); }
  static Value wrap(ModelState& state, rulec::Value* value) {
    Value wrapped;
    if (value && value != state.model->gap()) {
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
  static Rules wrap(LoadedRules loaded) {
    Rules rules(nullptr);
    rules.loaded_ = std::make_shared<LoadedRules>(std::move(loaded));
    return rules;
  }

  static ModelState& stateOf(const Model& model) { return *model.state_; }
  static const ModelState* stateOf(Value value) { return value.model_; }
  static rulec::Value* unwrap(Value value) { return value.value_; }
  static const LoadedRules* loadedOf(const Rules& rules) { return rules.loaded_.get(); }
  static auto generatedOf(const Rules& rules) { return rules.generated_; }
  static const auto& entriesOf(const HostFunctions& functions) { return functions.entries_; }
};

inline Error toError(llvm::Error error) {
  return {llvm::StringRef(toString(std::move(error))).rtrim().str()};
}

/// What the call asks for, or else what its model was loaded with, or else the defaults as they are now.
llvm::Expected<rulec::Limits> limitsOfCall(const LoadOptions& call, const LoadOptions& model = {});

/// The model has only its declared types, and an error begins with the path.
llvm::Expected<std::unique_ptr<rulec::Model>> readFile(const std::string& path, const Format& format,
                                                       const rulec::Limits& limits, Origin& origin);
/// Infers the types.
Model adopt(std::unique_ptr<rulec::Model> model, const Format& format, const LoadOptions& trust,
            Origin origin = {});

Tensor viewOf(const rulec::Tensor& tensor);

/// Nothing for the kinds that an `Argument` cannot hold.
std::optional<Argument> toArgument(ArgumentKind kind, Word word);

/// The argument must be neither a `Value` nor a `Tensor`. The result has no name.
Attribute toAttribute(const Argument& argument, Arena& arena);

} // namespace detail
} // namespace rulec::api
