// All that rulec knows of an ONNX op beyond ONNX's own schema. The records stand in the files beside this
// one, by family, with the functions that they name.
#pragma once

#include "runtime/ir/graph.h"
#include "runtime/ir/influence.h"

#include <llvm/Support/Error.h>

#include <initializer_list>
#include <variant>

namespace rulec::onnx_format {

class Call;
class Site;

/// What ONNX says of some parameters only in prose, or not at all.
///
/// A version of the op that lacks one gets it as `Storage::Missing`, so that a rule can name it in every
/// opset. Finding those by building every version would multiply the time to start, so a test checks the
/// notes instead.
struct ParameterNote {
  using Default = std::variant<std::monostate, bool, int, double, DType, const char*, const Tensor* (*)(),
                               Parameter::ComputedDefault>;

  /// Spaces separate them.
  llvm::StringLiteral names;
  /// How rules see them, also where they are operands.
  ArgumentKind kind;
  /// For the versions in which the parameter is optional or missing, and has no other default.
  Default documented = {};
  /// What describes the versions without the parameter, which need not be its default in the others.
  Default ofMissing = {};
  llvm::StringLiteral formerName = "";
  bool isOneElementVector = false;

  template <typename T> constexpr ParameterNote with(T ParameterNote::* field, T value) const {
    ParameterNote changed = *this;
    changed.*field = value;
    return changed;
  }

  constexpr ParameterNote defaultsTo(Default value) const { return with(&ParameterNote::documented, value); }
  constexpr ParameterNote whereMissing(Default value) const { return with(&ParameterNote::ofMissing, value); }
  constexpr ParameterNote formerly(llvm::StringLiteral name) const {
    return with(&ParameterNote::formerName, name);
  }
  constexpr ParameterNote asOneElementVector() const {
    return with(&ParameterNote::isOneElementVector, true);
  }
};

using ParameterNotes = std::initializer_list<ParameterNote>;

using Traits = unsigned;

/// With two operands, their order does not matter.
inline constexpr Traits commutes = 1;
/// Equal operands need not give equal results.
inline constexpr Traits drawsRandomNumbers = 2;
/// It does no arithmetic on elements: it copies them, or reads only their type. So it is exact in every
/// dtype. That says nothing of the ops in its subgraphs, nor of what it does in training.
inline constexpr Traits movesData = 4;
/// It does not compute in the dtype of its first operand, so a narrow float there is not rounded to.
inline constexpr Traits convertsData = 8;

/// What the float operands of an op may hold if it is to be computed. Runtimes order NaNs differently, and
/// their approximations of smooth functions part ways at the infinities.
enum class Accepts : uint8_t { Any, NoNaN, Finite };

using MaybeTensor = std::optional<Tensor>;
using MaybeTensors = std::optional<std::vector<Tensor>>;
using Kernel = MaybeTensor (*)(Call& call);

/// Every part may be left out. An op without a record has ONNX's schema, ONNX's inference, and the value of
/// its definition if ONNX gives it one as a function of other ops.
struct OpRecord {
  /// Spaces separate those that share all of the record.
  llvm::StringLiteral ops;
  Traits traits = 0;
  ParameterNotes parameters = {};

  // Types. All that these find must hold in every run that does not fail, whatever sizes the symbols have.

  /// Comes first. It rejects the invalid nodes on which inference would divide by zero, read out of bounds or
  /// make up a shape.
  llvm::Error (*check)(Site& site) = nullptr;
  /// Gives the types of the results, with the elements of small ones, and may leave open the dtypes that the
  /// schema implies. False if it has nothing to say or the node looks invalid; then ONNX's inference is
  /// asked.
  bool (*infer)(Site& site) = nullptr;
  /// Takes back what ONNX's inference gave, where that is more certain than runtimes warrant.
  void (*correct)(Site& site) = nullptr;
  /// What holds for the inputs of a subgraph each time that it runs.
  void (*inferBodyInputs)(const Node& node, const Graph& body, llvm::MutableArrayRef<Type> types) = nullptr;

  // Value, as ONNX Runtime computes it. There is none where ONNX leaves it open or runtimes disagree.

  /// For an op with one result.
  Kernel compute = nullptr;
  /// For an op with several.
  MaybeTensors (*computeAll)(Call& call) = nullptr;
  Accepts accepts = Accepts::Any;
  /// For a `compute` that takes its steps in f64: whether steps in f32 would change only last digits of the
  /// result.
  bool (*suitsF32Steps)(Kernel kernel, const Call& call, const Tensor& result) = nullptr;
  /// For an op that is computed from its definition: whether runtimes part from that for this node.
  bool (*disputesDefinition)(const Node& node) = nullptr;
  /// As `Dialect::literalOf`.
  const Tensor* (*literal)(const Node& node) = nullptr;

  // Last digits

  /// Whether it leaves a runtime no choice in any bit of its results. `movesData` implies that.
  bool (*isExact)(const Node& node) = nullptr;
  /// Without this, an op has the influence of its namesake in ir/arithmetic.cpp, or else carries its
  /// operands.
  Influence (*influence)(const Use& operand) = nullptr;

  bool has(Traits trait) const { return (traits & trait) != 0; }
};

/// A blank one for an op that has none. It builds no schema.
const OpRecord& opRecordOf(Name op);

void forEachOpRecord(llvm::function_ref<void(llvm::StringRef op, const OpRecord& record)> visit);

} // namespace rulec::onnx_format
