// What an op means, said in ONNX's ops. Its types, its folding and a graph that runs all follow from that.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <string>

namespace rulec {

class Dialect;
class MatchContext;
enum class Influence : uint8_t;

/// ONNX. Its library defines this, so only a program that has bodies links it.
const Dialect& dialectOfBodies();

/// The type that an operand is taken to have.
using TypeOfOperand = llvm::function_ref<Type(const Value&)>;

/// An `op` item that has a body, or that gives the types of one of the dialect's ops.
struct OpBody {
  /// Takes a node whose operands are ONNX values. It stages ONNX nodes, and gives at least `count` values or,
  /// with `givesOnlyTypes`, types.
  using Code = std::function<std::optional<List<Word>>(MatchContext& cx, Node* node, int64_t count)>;

  Name op;
  bool givesOnlyTypes = false;
  /// The item as it is written, its `///` comment without the slashes, and its `FILE:LINE`.
  std::string text;
  std::string documentation;
  std::string place;

  /// Set if the item also declares the op.
  const OpSchema* schema = nullptr;
  Code code = nullptr;
};

/// The bodies of one rule set, or those that come with a dialect.
class OpBodies {
public:
  /// Functions of the engine, which runs the code. Inference and the analyses lie below it, and so are told.
  using Infer = bool (*)(const OpBody& body, const Node& node, llvm::MutableArrayRef<Type> types,
                         TypeOfOperand typeOf);

  using Trace = std::optional<std::vector<Influence>> (*)(const Node& node);

  void add(OpBody body);

  /// In the order in which they are tried.
  llvm::ArrayRef<const OpBody*> of(Name op) const;
  const std::deque<OpBody>& all() const { return all_; }
  /// Null unless one of them declares the op.
  const OpSchema* declarationOf(Name op) const { return of(op).empty() ? nullptr : of(op).front()->schema; }

  /// All are set unless there are no bodies.
  const Dialect* language = nullptr;
  Infer infer = nullptr;
  Trace traceInfluences = nullptr;

private:
  std::deque<OpBody> all_;
  llvm::DenseMap<uint32_t, llvm::SmallVector<const OpBody*, 1>> byOp_;
};

/// Fills in the types of the results by the first body that does not decline. False, with `types` unchanged,
/// if there is none. A property of the dialect that the body sets goes to each result that lacks it.
bool inferByBody(const Node& node, llvm::MutableArrayRef<Type> types, TypeOfOperand typeOf = nullptr);

/// Those of the operands of one node. If a rule file has given its op a body, they follow from that, and all
/// operands may jump where it declines. Otherwise they are what the dialect says.
class Influences {
public:
  explicit Influences(const Node& node);
  Influence of(const Use& operand) const;

private:
  const Dialect& dialect_;
  std::vector<Influence> traced_;
};

} // namespace rulec
