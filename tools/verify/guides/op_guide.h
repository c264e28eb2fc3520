// What a schema cannot say about an op, for those who make up graphs: which arguments are plausible together,
// and how far a runtime's answer can be trusted.
//
// The search makes one node at a time, from the first to the last:
//
// 1. `propose` gives it arguments, and shapes for the operands that are not settled yet.
// 2. `describe` gives dtypes and properties to those operands, and to its results.
// 3. The node is kept if inference takes it, its body expands, and `check` passes. Otherwise the search goes
//    back to step 2, and then to step 1 with some of the arguments open again.
//
// Later edits change a node without asking the guide, and only step 3 follows them. So a proposal need not be
// valid, only often so, and nothing that the body refuses needs a `check`. proposals.h has shared helpers,
// and tflite/ is an example for a dialect that runs through its bodies.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

#include <limits>
#include <map>

namespace rulec {

/// The numbers that the elements of an operand may take.
struct ElementRange {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  /// They are spread over all of it, as quantized numbers are. Otherwise most are small.
  bool isSpanned = false;

  bool operator==(const ElementRange&) const = default;
};

/// The dialect's properties of one value, by name. Those that are missing have their defaults.
struct Properties {
  /// A scalar is a list of one, and a `bool` is 0 or 1.
  std::map<llvm::StringRef, std::vector<double>> numbers;
  /// Strings and members of enumerations, likewise.
  std::map<llvm::StringRef, std::vector<std::string>> texts;
};

/// An operand or a result of a node in the making.
struct Description {
  /// False for an operand that is left out, is an argument such as `axes`, or has been settled by an earlier
  /// node. Changes to it are then ignored.
  bool isOpen = false;
  bool isConstant = false;
  /// An operand that gets another dtype or range gets new elements. A result starts with `Unknown`, and
  /// needs a dtype only where the file must state one, as for a cast.
  DType dtype = DType::Unknown;
  ElementRange range;
  /// That of an operand cannot change here. A result needs one only where the file must state it.
  std::optional<Tensor::Shape> shape;
  /// Empty at first, if it is open. Otherwise it includes what inference has found.
  Properties properties;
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
  /// Whether the node has the argument, or is to get it.
  virtual bool gives(llvm::StringRef name) const = 0;
  /// The name of the operand as which a later node reads the first result. Empty if none does.
  virtual llvm::StringRef readAs() const = 0;
  /// The strings in the rule. One that a pattern has with holes has `{}` for each.
  virtual llvm::ArrayRef<std::string> mentionedTexts() const = 0;
  /// For an op whose schema takes any number of operands. It keeps those that the pattern lists or that are
  /// settled, and gets no more if the pattern takes no others.
  virtual void countOperands(size_t proposal) = 0;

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
  /// Empty if it is open or left out.
  virtual llvm::StringRef settledText(llvm::StringRef name) = 0;
  /// Nothing unless an earlier node has given or read the operand.
  virtual std::optional<Description> settledValue(size_t position) = 0;

  virtual Shape operand(size_t position, llvm::ArrayRef<int64_t> shape, ElementRange range = {}) = 0;
  /// An operand whose very numbers matter, although its schema calls it a tensor. Mostly a constant, of `i32`
  /// unless the schema forbids that.
  virtual void table(size_t position, llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> proposal) = 0;
  /// An attribute that holds a tensor of data. Its elements are drawn and varied like those of a constant.
  /// It has the dtype of the first operand if that is a float, and else `f32`. Nothing if it is left out.
  virtual std::optional<Shape> weights(llvm::StringRef name, llvm::ArrayRef<int64_t> shape,
                                       ElementRange range = {}) = 0;
  /// An attribute that holds these very tensors, or the first.
  virtual void tensors(llvm::StringRef name, llvm::ArrayRef<Tensor> proposal) = 0;
  /// A named argument, be it an attribute or an operand, a scalar, a list, a `bool` or a dtype. The answer is
  /// nothing if it is left out.
  virtual std::optional<Ints> ints(llvm::StringRef name, llvm::ArrayRef<int64_t> proposal) = 0;
  virtual void floats(llvm::StringRef name, llvm::ArrayRef<double> proposal) = 0;
  /// A string or a member of an enumeration. Empty if it is left out.
  virtual llvm::StringRef text(llvm::StringRef name, llvm::StringRef proposal) = 0;
  virtual void texts(llvm::StringRef name, llvm::ArrayRef<std::string> proposal) = 0;
  /// A subgraph without inputs, whose outputs apply `op` to values of that shape from outside.
  virtual void branch(llvm::StringRef name, llvm::StringRef op, llvm::ArrayRef<int64_t> shape) = 0;
  /// For an optional argument that must be there, or must not. Otherwise chance decides, with an eye on the
  /// pattern, and a proposal for one that is left out does nothing.
  virtual void decide(llvm::StringRef name, bool isGiven) = 0;
  /// Leaves out the optional attributes that have had no proposal so far, unless the pattern names them.
  virtual void leaveOutOthers() = 0;
};

/// The defaults leave all to the schemas, to inference and to the bodies.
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

  /// Gives dtypes and properties to the values that are open. The arguments are settled, so the sketch serves
  /// only to read them and to draw. There is a description for each operand and for each result.
  virtual void describe(Sketch& /*sketch*/, llvm::MutableArrayRef<Description> /*operands*/,
                        llvm::MutableArrayRef<Description> /*results*/) const {}
  /// Whether inference works out a property of each result. A result then does not keep the one that it has
  /// in a rule's test, which an edit would leave behind.
  virtual bool isInferred(llvm::StringRef /*property*/) const { return false; }
  /// False for a valid node whose values have properties that no converter would give them together. Only
  /// rules that read properties meet such nodes.
  virtual bool isCustomary(const Node& /*node*/) const { return true; }
  /// The distance between two neighbouring numbers that a quantized value can hold, in the units of its
  /// elements; else 0. If the original computes, and does not just move data, an output may be off by that.
  virtual double quantumOf(const Value& /*value*/) const { return 0; }

  /// If so, the runtime takes the dialect's own ops. Otherwise they run as what their bodies expand to.
  virtual bool hasOwnRuntime() const { return false; }

  /// Whether a caller may give an input other sizes than it declares. A rule that reads `fixed_shape` is then
  /// tried on such inputs too.
  virtual bool letsCallersResize() const { return false; }

  /// The ops to try where a pattern takes any, and around a pattern. If empty, all that have a body.
  virtual std::vector<llvm::StringRef> commonOps() const { return {}; }
  /// The dtypes to try, each as often as it is listed. Those that the rule names are tried too.
  virtual llvm::ArrayRef<DType> usualDTypes() const;
  /// The versions of the default domain to try, besides the dialect's default.
  virtual std::vector<int64_t> opsets() const { return {}; }

  /// An op of one operand that gives different results for -0 and 0. Empty if there is none.
  virtual llvm::StringRef zeroSignReader() const { return ""; }
  /// Whether the sign of a zero that the op gives follows from its operands.
  virtual bool definesZeroSign(Name /*op*/) const { return false; }

  /// Where a model may define functions of its own. Empty if it may not.
  virtual llvm::StringRef functionDomain() const { return ""; }

  /// Fails for a node that the format forbids, although inference and its body accept it. This also judges
  /// the nodes that a rule builds.
  virtual llvm::Error check(const Node& /*node*/) const { return llvm::Error::success(); }

  /// False for a valid node that may never end, whose subgraph is not made for its operands, or whose values
  /// have properties that make no sense. The inputs of the graph are constants here.
  virtual bool isWorthRunning(const Node& /*node*/) const { return true; }

  /// Only for a dialect with its own runtime. The others round as the ops in their bodies do.
  virtual Accuracy accuracyOf(Name /*op*/) const { return Accuracy::Approximate; }
  /// Whether the op does no more than move, compare, add, multiply and divide. Only such ops get tiny
  /// weights.
  virtual bool isArithmetic(Name /*op*/) const { return false; }
  /// Whether the format defines what the node gives for these operands, and its runtime keeps to that.
  /// A tensor that is absent or not known is null.
  virtual bool isDefined(const Node& /*node*/, llvm::ArrayRef<const Tensor*> /*operands*/,
                         const Tensor* /*firstResult*/) const {
    return true;
  }
};

} // namespace rulec
