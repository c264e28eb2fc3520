#include "runtime/engine/rewrite/node_builder.h"

#include "runtime/engine/rewrite/constant_dtype.h"
#include "runtime/engine/rewrite/persist.h"
#include "runtime/ir/arguments.h"
#include "runtime/ir/inference.h"
#include "runtime/kernels/elements.h"
#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <forward_list>

namespace rulec {
namespace {

using Kind = ArgumentKind;

llvm::StringRef describe(Kind kind) {
  static constexpr llvm::StringRef spellings[] = {"bool",   "int",     "float",    "str",     "dtype",
                                                  "tensor", "graph",   "[bool]",   "[int]",   "[float]",
                                                  "[str]",  "[dtype]", "[tensor]", "[graph]", "opaque"};
  static_assert(std::size(spellings) == static_cast<size_t>(Kind::Opaque) + 1);
  return spellings[static_cast<size_t>(kind)];
}

size_t countInfinities(Kind kind, Word word) {
  const auto isInfinite = [](double number) { return std::isinf(number); };
  if (kind == Kind::Floats)
    return llvm::count_if(fromWord<List<double>>(word).array(), isInfinite);
  return kind == Kind::Float && isInfinite(fromWord<double>(word));
}

/// Numbers that a rule has given properties still get their dtype from the op.
PendingOperand pendingOperandFor(Value* value) {
  const bool isLoose = value && !value->producer()->isOp() && !value->producer()->isLive() &&
                       value->constant && value->constant->isLoose() && !value->properties.empty();
  return isLoose ? PendingOperand{nullptr, value->constant, value->properties} : PendingOperand{value};
}

} // namespace

/// Each step returns false once it has filled in the failure.
class NodeBuilder::Assembly {
public:
  Assembly(NodeBuilder& builder, size_t resultCount, Failure& failure)
      : builder_(builder), model_(builder.graph_->model()), op_(builder.op_),
        schema_(model_.schemaFor(*builder.graph_, op_)), resultCount_(resultCount), failure_(failure) {}

  Node* run(bool isChecked) {
    const OpSchema* schemaOfNode = schema_;
    if (builder_.ignoresSchema_) {
      schema_ = nullptr;
    } else if (!schema_ && !model_.dialect().versionsOf(op_).empty()) {
      unavailable("{} does not exist at this opset", op_);
      return nullptr;
    }
    for (const Argument& argument : builder_.positional_)
      operands_.push_back(argument.isValue ? pendingOperandFor(fromWord<Value*>(argument.word))
                                           : PendingOperand{nullptr, fromWord<const Tensor*>(argument.word)});
    if (!placeNamedArguments() || !storeTensors())
      return nullptr;
    Node& node = model_.createOp(*builder_.graph_, op_, schemaOfNode, values_, attributes_, resultCount_);
    return !schema_ || !isChecked || check(node) ? &node : nullptr;
  }

private:
  bool fail(Failure::Kind kind, std::string message) {
    failure_ = {kind, std::move(message)};
    return false;
  }
  template <typename... Args> bool unavailable(fmt::format_string<Args...> message, Args&&... args) {
    return fail(Failure::Kind::Unavailable, fmt::format(message, std::forward<Args>(args)...));
  }
  bool passes(llvm::Error error, Failure::Kind kind) {
    return !error || fail(kind, toString(std::move(error)));
  }

  /// The last argument with either name, unless it leaves the parameter out.
  const Argument* argumentFor(Name name, Name alias = {}) const {
    for (const Argument& argument : llvm::reverse(builder_.named_))
      if (argument.name == name || argument.name == alias)
        return argument.isValue && !fromWord<Value*>(argument.word) ? nullptr : &argument;
    return nullptr;
  }

  /// Attributes come out in the order of the schema, or else as they were given.
  bool placeNamedArguments() {
    for (const Argument& argument : builder_.named_) {
      if (argumentFor(argument.name) != &argument)
        continue;
      if (schema_ && !schema_->find(argument.name))
        return unavailable("{} has no argument '{}' at this opset", op_, argument.name);
      if (!schema_ && !addAttribute(argument, nullptr))
        return false;
    }
    return !schema_ || llvm::all_of(schema_->parameters, [&](const Parameter& parameter) {
      const Argument* argument = argumentFor(parameter.name, parameter.alias);
      if (!argument || parameter.storage == Storage::Missing)
        return true;
      return parameter.storage == Storage::Operand ? addOperand(*argument, parameter)
                                                   : addAttribute(*argument, &parameter);
    });
  }

  /// Nothing for a value that is not constant.
  static std::optional<Attribute> asLiteral(const Argument& argument) {
    if (!argument.isValue)
      return Attribute{argument.name, argument.kind, argument.word};
    const Tensor* tensor = fromWord<Value*>(argument.word)->constant;
    return tensor ? std::optional(Attribute{argument.name, Kind::Tensor, toWord(tensor)}) : std::nullopt;
  }

  bool convert(Attribute& literal, Kind kind) {
    const std::optional<Word> word = convertArgument(literal.kind, literal.value, kind, model_, scratch_);
    if (!word)
      return unavailable("'{}' of {} must be {}, which this {} cannot become", literal.name, op_,
                         describe(kind), describe(literal.kind));
    literal = {literal.name, kind, *word};
    return true;
  }

  const Tensor* keep(Tensor tensor) { return &tensors_.emplace_front(std::move(tensor)); }

  const Tensor* shapeFor(const Parameter* parameter, const Tensor* tensor) {
    const bool needsAxis = parameter && parameter->isOneElementVector && tensor->rank() == 0;
    return needsAxis ? keep(tensor->withShape({1})) : tensor;
  }

  bool addOperand(const Argument& argument, const Parameter& parameter) {
    if (operands_.size() <= parameter.position)
      operands_.resize(parameter.position + 1);
    PendingOperand& operand = operands_[parameter.position];
    if (operand.value || operand.tensor)
      return fail(Failure::Kind::Invalid,
                  fmt::format("'{}' of {} is given both by position and by name", argument.name, op_));
    if (argument.isValue) {
      operand = pendingOperandFor(fromWord<Value*>(argument.word));
      return true;
    }
    Attribute literal{argument.name, argument.kind, argument.word};
    if (literal.kind != Kind::Tensor && !(convert(literal, parameter.kind) && convert(literal, Kind::Tensor)))
      return false;
    operand.tensor = literal.as<const Tensor*>();
    return true;
  }

  bool addAttribute(const Argument& argument, const Parameter* parameter) {
    std::optional<Attribute> attribute = asLiteral(argument);
    if (!attribute)
      return unavailable("'{}' of {} is an attribute at this opset, so it must be constant", argument.name,
                         op_);
    if (parameter && attribute->kind != Kind::Opaque && !convert(*attribute, parameter->kind))
      return false;
    if (attribute->kind == Kind::Tensor && !settleTensor(*attribute, parameter))
      return false;
    const Word rounded = roundAttribute(attribute->kind, attribute->value, model_, scratch_);
    if (countInfinities(attribute->kind, rounded) != countInfinities(attribute->kind, attribute->value))
      return unavailable("'{}' of {} is too large for an attribute", argument.name, op_);
    attributes_.push_back({parameter ? parameter->name : argument.name, attribute->kind,
                           persist(attribute->kind, rounded, model_)});
    return true;
  }

  /// An op of the dialect that holds a tensor makes its result from it, so that is the dtype to go by.
  bool settleTensor(Attribute& attribute, const Parameter* parameter) {
    const Tensor* tensor = shapeFor(parameter, attribute.as<const Tensor*>());
    if (tensor->isLoose()) {
      DType dtype = schema_ && !schema_->isDeclared ? builder_.expectedDType_ : DType::Unknown;
      if (dtype == DType::Unknown)
        dtype = isFloat(tensor->dtype()) ? DType::F32 : DType::I64;
      std::optional<Tensor> stored = kernels::storeAs(*tensor, dtype);
      if (!stored)
        return unavailable("'{}' of {} does not fit {}", attribute.name, op_, spelling(dtype));
      tensor = keep(std::move(*stored));
    }
    attribute.value = toWord(tensor);
    return true;
  }

  bool storeTensors() {
    // All operands of one parameter that has a dtype group get the same answer, however many they are.
    const Parameter* previous = nullptr;
    DType dtype = DType::Unknown;
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (!operands_[i].tensor) {
        if (operands_[i].value && isResultOfCall(*operands_[i].value))
          return fail(Failure::Kind::Invalid, "a body cannot compute with its own result");
        values_.push_back(operands_[i].value);
        continue;
      }
      const Parameter* parameter = schema_ ? schema_->operandAt(i) : nullptr;
      if (std::exchange(previous, parameter) != parameter || !parameter || parameter->dtypeGroup == 0)
        dtype = chooseConstantDType(schema_, operands_, i, builder_.expectedDType_);
      if (dtype == DType::Unknown)
        return unavailable("the dtype that operand {} of {} must have is not known", i + 1, op_);
      const Tensor& tensor = *shapeFor(parameter, operands_[i].tensor);
      std::optional<Tensor> stored = tensor.dtype() == dtype ? tensor : kernels::storeAs(tensor, dtype);
      if (!stored)
        return unavailable("operand {} of {} does not fit {}", i + 1, op_, spelling(dtype));
      stored->setLoose(false);
      Node& constant = model_.createConstant(*builder_.graph_, std::move(*stored));
      constant.result()->properties = operands_[i].properties;
      builder_.constants_.push_back(&constant);
      values_.push_back(constant.result());
    }
    return true;
  }

  /// Whether the numbers of arguments and results, as written, would suit `version`.
  bool suits(const OpSchema* version) const {
    const size_t operandCount = builder_.positional_.size();
    if ((operandCount > 0 && !version->operandAt(operandCount - 1)) ||
        !version->allowsResultCount(resultCount_))
      return false;
    return llvm::all_of(version->parameters, [&](const Parameter& parameter) {
      return parameter.presence != Presence::Required || parameter.storage == Storage::Missing ||
             parameter.hasDefault() || argumentFor(parameter.name, parameter.alias) ||
             (parameter.storage == Storage::Operand && parameter.position < operandCount);
    });
  }

  /// Defaults may depend on the node, so this waits until there is one.
  bool checkMissingParameter(const Node& node, const Parameter& parameter) {
    const Argument* argument =
        parameter.storage == Storage::Missing ? argumentFor(parameter.name, parameter.alias) : nullptr;
    if (!argument)
      return true;
    if (const std::optional<Attribute> literal = asLiteral(*argument))
      for (const Word word :
           {literal->value, roundAttribute(literal->kind, literal->value, model_, scratch_)})
        if (equalsDefault(node, parameter, literal->kind, word, scratch_))
          return true;
    return unavailable("{} has no argument '{}' at this opset", op_, argument->name);
  }

  bool check(Node& node) {
    if (llvm::Error error = checkSignature(node)) {
      const bool suitsSomeVersion = llvm::any_of(model_.dialect().versionsOf(op_),
                                                 [&](const OpSchema* version) { return suits(version); });
      return passes(std::move(error), suitsSomeVersion ? Failure::Kind::Unavailable : Failure::Kind::Invalid);
    }
    return llvm::all_of(schema_->parameters,
                        [&](const Parameter& parameter) { return checkMissingParameter(node, parameter); }) &&
           passes(checkOperandDTypes(node), Failure::Kind::Unavailable) &&
           passes(inferNode(node), Failure::Kind::Invalid) &&
           passes(checkResultDTypes(node), Failure::Kind::Unavailable);
  }

  NodeBuilder& builder_;
  Model& model_;
  Name op_;
  const OpSchema* schema_;
  size_t resultCount_;
  Failure& failure_;

  Arena scratch_;
  std::forward_list<Tensor> tensors_;
  llvm::SmallVector<PendingOperand, 8> operands_;
  llvm::SmallVector<Value*, 8> values_;
  llvm::SmallVector<Attribute, 8> attributes_;
};

void NodeBuilder::setArgument(Name name, Kind kind, Word value) {
  named_.push_back({name, false, kind, value});
}

Node* NodeBuilder::assemble(size_t resultCount, bool isChecked, Failure& failure) {
  constants_.clear();
  if (Node* node = Assembly(*this, resultCount, failure).run(isChecked))
    return node;
  for (Node* constant : constants_)
    graph_->model().releaseConstant(*constant);
  constants_.clear();
  return nullptr;
}

} // namespace rulec
