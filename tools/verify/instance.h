// A small graph with data for its inputs, in a form that is cheap to copy and free to change.
#pragma once

#include "tools/verify/subject.h"

namespace rulec::verify {

/// An index into `Instance::values`.
using ValueId = uint32_t;
inline constexpr ValueId noValue = ~0U;

struct Datum {
  enum class Role : uint8_t { Result, Input, InputWithDefault, Constant };
  enum class Exposure : uint8_t { IfUnread, Always, Never, Omitted };
  /// How an input declares an axis. Symbols of one letter and one extent are the same symbol.
  static constexpr char fixedAxis = 0;
  static constexpr char unknownAxis = '_';
  /// A size that a caller may change. A digit declares one that the caller has changed.
  static constexpr char presumedAxis = '=';

  Role role = Role::Input;
  /// Whether a result is an output of the graph.
  Exposure exposure = Exposure::IfUnread;
  /// At run time. Those of a result are as `settle` last found them.
  DType dtype = DType::Unknown;
  Shape shape;
  /// What the graph says of a result, since inference cannot know it.
  DType statedDType = DType::Unknown;
  std::optional<Shape> statedShape;
  /// A leaf without data is blank, until its first reader is sketched.
  std::optional<Tensor> data;
  ElementRange range;
  /// The elements mean something, as axes do, so that others would not do as well.
  bool isArgument = false;
  /// It is a constant that a step holds as an attribute.
  bool isAttribute = false;
  /// By axis; those past the end are fixed.
  llvm::SmallVector<char, 8> axes;
  bool hidesRank = false;
  List<const Attribute*> properties;
  /// Empty unless the rule reads names. It lies in one of the subject's examples.
  llvm::StringRef name;

  bool isLeaf() const { return role != Role::Result; }
  bool isInput() const { return role == Role::Input || role == Role::InputWithDefault; }
  /// False, and no change, if there is no tensor.
  bool hold(std::optional<Tensor> tensor);
  /// Gives a leaf data that suits its role and its range.
  void fill(DType newDType, llvm::ArrayRef<int64_t> newShape, const Palette& palette, Random& random);
};

struct Step;

/// A subgraph.
struct Block {
  Name attribute;
  /// Its inputs and constants.
  std::vector<ValueId> leaves;
  std::vector<Step> steps;
  std::vector<ValueId> outputs;
};

struct Step {
  Name op;
  llvm::SmallVector<ValueId, 4> operands;
  llvm::SmallVector<Attribute, 4> attributes;
  /// The attributes that hold data, as leaves, so that they are varied like any constant.
  llvm::SmallVector<std::pair<Name, ValueId>, 2> weights;
  std::vector<Block> blocks;
  llvm::SmallVector<ValueId, 1> results;

  /// The graph calls a function whose body is this step.
  bool isInFunction = false;

  /// If set, `settle` sketches the step anew, and keeps each of its arguments with this chance in a hundred.
  std::optional<unsigned> resketch;
  /// If so, `settle` gives its values other properties.
  bool wantsDescription = false;
  /// What the pattern says of it: arguments by name, operands by position, and whether it takes any others.
  llvm::SmallVector<Name, 4> named;
  size_t listedOperands = 0;
  bool takesOtherOperands = true;
  bool takesOtherAttributes = true;

  const Attribute* attribute(Name name) const;
  ValueId weightsOf(Name name) const;
  ValueId operand(size_t position) const { return position < operands.size() ? operands[position] : noValue; }
  void setOperand(size_t position, ValueId value);
  void setAttribute(Attribute attribute);
  void leaveOut(const Parameter& parameter);
};

struct Instance {
  Opsets opsets;
  std::vector<Datum> values;
  /// In an order in which they can run. Leaves that none of them reads are not part of the graph.
  std::vector<Step> steps;
  /// Constants that are part of it all the same.
  std::vector<ValueId> unread;

  /// What new leaves tend to be like, so that ops which meet later have a chance to fit.
  DType usualDType = DType::F32;
  Shape usualShape;

  ValueId add(Datum::Role role);
  /// Puts a blank leaf in place of whatever the step has under that name.
  Datum& addWeights(Step& step, const Parameter& attribute);
  /// Whether an input has another size than it declares.
  bool isResized() const;
  /// By value: how many operands and outputs of subgraphs it is.
  std::vector<unsigned> countReads() const;
  /// Those that are part of the graph.
  std::vector<ValueId> leaves() const;
  /// Null for a leaf, and for a result inside a subgraph.
  Step* producerOf(ValueId value);

  /// A numeric argument, however the op stores it. Nothing if it is absent or computed.
  std::optional<Numbers> argument(const Step& step, const Parameter& parameter) const;
  /// Does nothing if the argument is computed, or cannot hold the numbers.
  void setArgument(Step& step, const Parameter& parameter, llvm::ArrayRef<double> numbers,
                   const Subject& subject, Random& random);
};

/// An instance of `model` with sizes and data for its inputs. It refers to the model's attributes.
Instance instanceOf(const Model& model, const Subject& subject, Random& random);

} // namespace rulec::verify
