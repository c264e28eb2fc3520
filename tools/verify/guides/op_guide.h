// What a schema cannot say about an op, for those who make up graphs: which arguments are plausible together,
// and how far a runtime's answer can be trusted.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

#include <limits>

namespace rulec {

/// The numbers that the elements of an operand may take.
struct ElementRange {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

/// One node in the making. A guide only proposes: a part may be settled already, as the result of another op
/// is, or be left out. So each call answers with what is in effect, and ignores a name that the op lacks.
class Sketch {
public:
  using Shape = Tensor::Shape;
  using Ints = Tensor::Shape;

  virtual ~Sketch() = default;

  virtual const OpSchema& schema() const = 0;
  virtual size_t operandCount() const = 0;
  virtual size_t resultCount() const = 0;

  /// Random choices. Both bounds are included.
  virtual int64_t between(int64_t low, int64_t high) = 0;
  virtual int64_t extent() = 0;
  virtual Shape shape(size_t minRank, size_t maxRank) = 0;
  /// Mostly one that broadcasts to `target`, and now and then one that makes it larger.
  virtual Shape broadcastable(llvm::ArrayRef<int64_t> target) = 0;
  bool chance(int64_t percent) { return between(0, 99) < percent; }
  template <typename T> T oneOf(std::initializer_list<T> options) {
    return options.begin()[between(0, std::ssize(options) - 1)];
  }

  virtual std::optional<Shape> settledShape(size_t position) = 0;
  virtual std::optional<Ints> settledInts(llvm::StringRef name) = 0;

  virtual Shape operand(size_t position, llvm::ArrayRef<int64_t> shape, ElementRange range = {}) = 0;
  /// A named argument, be it an attribute or an operand. The answer is nothing if it is left out.
  virtual std::optional<Ints> ints(llvm::StringRef name, llvm::ArrayRef<int64_t> proposal) = 0;
  virtual void floats(llvm::StringRef name, llvm::ArrayRef<double> proposal) = 0;
  /// Empty if it is left out.
  virtual llvm::StringRef text(llvm::StringRef name, llvm::StringRef proposal) = 0;
  /// A subgraph without inputs, whose outputs apply `op` to values of that shape from outside.
  virtual void branch(llvm::StringRef name, llvm::StringRef op, llvm::ArrayRef<int64_t> shape) = 0;
  /// For an optional argument that must be there, or must not.
  virtual void decide(llvm::StringRef name, bool isGiven) = 0;
};

/// The defaults leave all to the schemas and to `Dialect::inferResultTypes`.
class OpGuide {
public:
  /// How closely two kernels of an op agree, from best to worst.
  enum class Accuracy : uint8_t {
    /// It moves, selects, compares or converts elements.
    Exact,
    /// It adds, multiplies and divides.
    Rounded,
    /// It evaluates a function such as `tanh`.
    Approximate,
  };

  virtual ~OpGuide() = default;

  /// Proposes arguments. Those that it passes over are drawn from the schema alone.
  virtual void propose(Sketch& /*sketch*/) const {}

  /// The ops to try where a pattern takes any. If empty, all of the dialect's.
  virtual std::vector<llvm::StringRef> commonOps() const { return {}; }
  /// The versions of the default domain to try, besides the dialect's default.
  virtual std::vector<int64_t> opsets() const { return {}; }

  /// An op of one operand that gives different results for -0 and 0. Empty if there is none.
  virtual llvm::StringRef zeroSignReader() const { return ""; }
  /// Whether the sign of a zero that the op gives follows from its operands.
  virtual bool definesZeroSign(Name /*op*/) const { return false; }

  /// Where a model may define functions of its own. Empty if it may not.
  virtual llvm::StringRef functionDomain() const { return ""; }

  /// Fails for a node that the format forbids, although inference accepts it.
  virtual llvm::Error check(const Node& /*node*/) const { return llvm::Error::success(); }

  /// False for a valid node that may never end, or whose subgraph is not made for its operands. The inputs
  /// of the graph are constants here.
  virtual bool isWorthRunning(const Node& /*node*/) const { return true; }

  virtual Accuracy accuracyOf(Name /*op*/) const { return Accuracy::Approximate; }
  /// Whether the op does no more than move, compare, add, multiply and divide.
  virtual bool isArithmetic(Name /*op*/) const { return false; }
  /// Whether the format defines what the node gives for these operands, and its runtime keeps to that.
  /// A tensor that is absent or not known is null.
  virtual bool isDefined(const Node& /*node*/, llvm::ArrayRef<const Tensor*> /*operands*/,
                         const Tensor* /*firstResult*/) const {
    return true;
  }
};

} // namespace rulec
