#pragma once

#include "runtime/ir/graph.h"
#include "runtime/ir/properties.h"

#include <llvm/Support/Error.h>

namespace rulec {

enum class Influence : uint8_t;
struct PlannedChange;

namespace execute {
class Executor;
}
namespace prepare {
struct Preparation;
}

/// The ops of one format and their meaning. The compiler and the driver know ops only through this.
/// There is one of each, which any number of threads may use.
class Dialect {
public:
  virtual ~Dialect() = default;

  virtual llvm::StringRef name() const = 0;

  /// Every op, for suggestions and completion.
  virtual std::vector<llvm::StringRef> opNames() const = 0;
  /// Every version of an op, oldest first; empty if there is no such op.
  virtual llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const = 0;
  /// The version of `op` that `opsets` select, or null. A dialect without opsets overrides neither this nor
  /// `defaultOpsets`.
  virtual const OpSchema* schemaAt(Name op, const Opsets& /*opsets*/) const {
    const llvm::ArrayRef<const OpSchema*> versions = versionsOf(op);
    return versions.empty() ? nullptr : versions.back();
  }
  /// What a test or a `.graph` file gets if it names no opset.
  virtual Opsets defaultOpsets() const { return {}; }
  /// Whether a node is sure to mean at the opsets of its graph what the same call does at the default ones.
  virtual bool meansTheSameAtDefaultOpsets(const Node& /*node*/) const { return true; }
  /// The op that passes its operand on unchanged; empty if the dialect has none.
  virtual Name identityOp() const = 0;

  /// What its ops mean, and the ops that its runtime adds to the standard ones. Null if it has no bodies.
  /// They are loaded at the first call.
  virtual const OpBodies* bodies() const { return nullptr; }

  /// What a value has besides its type, such as a layout or quantization. Rules read and set these as
  /// `x.name`. Each has a name, a kind, and perhaps a fixed default.
  virtual llvm::ArrayRef<Parameter> valueProperties() const { return {}; }
  /// The enumerations that its parameters and properties use.
  virtual llvm::ArrayRef<const Enumeration*> enumerations() const { return {}; }

  /// Fills in what follows for the results of `node`, one type each, from its operands, its attributes and
  /// the outputs of its subgraphs. The node has one of this dialect's schemas, and need not be live.
  /// Fails if the node cannot be valid.
  virtual llvm::Error inferResultTypes(const Node& node, llvm::MutableArrayRef<Type> types) const = 0;
  /// Whether that, for a node without subgraphs, sets no property and goes only by what inference.cpp puts in
  /// its `Fingerprint`. The answers are then remembered.
  virtual bool infersLocally() const { return false; }
  /// Fills in what follows from the operands of `node` for the inputs of one of its subgraphs.
  virtual void inferSubgraphInputs(const Node& /*node*/, const Graph& /*subgraph*/,
                                   llvm::MutableArrayRef<Type> /*types*/) const {}

  /// Takes back what the text of a model states of sizes that may turn out otherwise when it runs.
  virtual void weighStatedSizes(Model& /*model*/) const {}

  /// Finds the faults that lie in the request: unknown names, sizes that cannot be, a step that the dialect
  /// lacks. By default it lacks them all.
  virtual llvm::Error checkPreparation(const Model& model, const prepare::Preparation& preparation) const;
  /// Carries out a request that has passed that check. Callers use `prepare::prepareModel`.
  virtual llvm::Error applyPreparation(Model& /*model*/, const prepare::Preparation& /*preparation*/) const {
    return llvm::Error::success();
  }

  /// Null for a dialect with no runtime here; an error if the runtime cannot be loaded.
  virtual llvm::Expected<const execute::Executor*> executor() const { return nullptr; }

  /// False for an input that stands for state, or for a stored tensor that rules cannot read.
  virtual bool isFedByCaller(const Value& /*input*/) const { return true; }

  /// The numbers of such a stored tensor, as its readers see them, for a model that is to be run.
  virtual std::optional<Tensor> storedTensorOf(const Value& /*input*/) const { return std::nullopt; }

  /// The value of an op that does nothing but hold one, such as ONNX's Constant; else null.
  virtual const Tensor* literalOf(const Node& /*node*/) const { return nullptr; }

  /// Computes the results of a node whose operands are all constant, as a runtime would.
  /// Nothing if the op is not covered, the answer is not certain, or it would exceed `maxBytes`.
  virtual std::optional<std::vector<Tensor>> evaluate(const Node& /*node*/, size_t /*maxBytes*/) const {
    return std::nullopt;
  }
  /// Whether `evaluate` covers the op of a node that has a schema, whatever its operands.
  virtual bool hasKernelFor(const Node& /*node*/) const { return false; }
  /// Whether every runtime gives the very bits that `evaluate` does, and not just close floats.
  virtual bool evaluatesExactly(const Node& /*node*/) const { return false; }

  /// How the results of an op depend on the numbers in one of its operands. See influence.h.
  virtual Influence influenceOf(const Use& /*operand*/) const { return {}; }

  /// A float attribute as the format will store it.
  virtual double roundAttribute(double value) const { return static_cast<float>(value); }

  /// Completes the properties of a value that a rewrite has built, after those of its operands. `replaced` is
  /// the value that it succeeds, or null. Fails, and so refuses the rewrite, if one that it needs is lost.
  virtual llvm::Error settleProperties(Value& built, const Value* replaced) const {
    if (replaced)
      inheritProperties(built, *replaced);
    return llvm::Error::success();
  }

  /// Carries out `value like original` for the dialect's properties.
  virtual void takeProperties(Value& value, const Value& original) const {
    copyProperties(value, original, valueProperties());
  }

  /// Fails, and so refuses the rewrite, if a value of the graph cannot get the properties of `after`, a copy
  /// of it: the file could not hold them, or they would be wrong.
  virtual llvm::Error checkPropertyChange(const Value& /*before*/, const Value& /*after*/) const {
    return llvm::Error::success();
  }

  /// Whether the readers of `old` may read the existing value `substitute`, as far as the dialect's
  /// properties and records go. It must hold if neither value has any.
  virtual bool recordsAgree(const Value& old, const Value& substitute) const {
    return sameProperties(old, substitute, valueProperties());
  }

  /// Whether its records or writers need more of erased nodes than the names and the record of an `origin`.
  virtual bool readsErasedNodes() const { return true; }

  /// False for a rewrite that is sound, but would leave a graph that the format's own tools mishandle.
  virtual bool allows(const PlannedChange& /*change*/) const { return true; }
  /// Whoever overrides `allows` must name here the ops that it is about. A local rewrite does not ask it in a
  /// model that never had one of them.
  virtual bool guards(Name /*op*/) const { return false; }
  /// False if `allows` is sure to hold for the rewrite that adds `built`, and gives all readers of `old` to
  /// `substitute`.
  virtual bool mayForbid(llvm::ArrayRef<Node*> /*built*/, const Value& /*old*/,
                         const Value& /*substitute*/) const {
    return true;
  }
};

} // namespace rulec
