#include "runtime/dialects/onnx/opset/conversion.h"

#include "runtime/engine/rewrite/node_builder.h"
#include "runtime/ir/inference.h"
#include "runtime/kernels/elements.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

/// An attribute holds an f32, where an operand may hold more digits.
bool fitsAttribute(const Tensor& tensor, const Parameter& parameter, Model& model, Arena& arena) {
  const std::optional<Word> word =
      convertArgument(ArgumentKind::Tensor, toWord(&tensor), parameter.kind, model, arena);
  return !word || sameArgument(parameter.kind, *word, roundAttribute(parameter.kind, *word, model, arena));
}

} // namespace

Conversion::Conversion(Node& node, int64_t from, int64_t to)
    : node_(node), graph_(*node.graph()), from_(from), to_(to), op_(node.op()),
      resultCount_(node.results().size()) {
  for (const Use& use : node.operands()) {
    const Parameter* parameter = node.schema ? node.schema->operandAt(use.position()) : nullptr;
    if (use.position() == 0 || !parameter || node.schema->operands().back().presence == Presence::Variadic)
      operands_.push_back(use.value());
    else if (use.value())
      arguments_.push_back({parameter->name, use.value()});
  }
  for (const Attribute& attribute : node.attributes())
    arguments_.push_back({attribute.name, nullptr, attribute.kind, attribute.value});
  if (const OpSchema* target = graph_.model().schemaFor(graph_, op_); target && node.schema)
    carryDefaults(*target);
}

void Conversion::carryDefaults(const OpSchema& target) {
  for (const Parameter& old : node_.schema->parameters) {
    const Parameter* now = target.find(old.name);
    if (now && old.fixedDefault && now->fixedDefault && !hasArgument(node_, old.name) &&
        !sameArgument(old.kind, *old.fixedDefault, *now->fixedDefault))
      set({old.name, nullptr, old.kind, *old.fixedDefault});
  }
}

std::optional<int64_t> Conversion::requireRank(size_t operand) {
  const std::optional<List<Dim>> shape = shapeOf(node_, operand);
  if (!shape)
    refuse("the rank of its operand is not known");
  return shape ? std::optional(std::ssize(*shape)) : std::nullopt;
}

Conversion::Argument Conversion::argument(llvm::StringRef name, int64_t integer) {
  return {Name(name), nullptr, ArgumentKind::Int, toWord(integer)};
}

Conversion::Argument Conversion::argument(llvm::StringRef name, llvm::ArrayRef<int64_t> integers) {
  return {Name(name), nullptr, ArgumentKind::Ints, toWord(List<int64_t>::copy(arena_, integers))};
}

Conversion::Argument Conversion::argument(llvm::StringRef name, llvm::StringRef text) {
  return {Name(name), nullptr, ArgumentKind::Str, toWord(Text::copy(arena_, text))};
}

void Conversion::set(const Argument& argument) {
  drop(argument.name.str());
  arguments_.push_back(argument);
  isEdited_ = true;
}

void Conversion::drop(llvm::StringRef name) {
  const size_t count = arguments_.size();
  llvm::erase_if(arguments_, [&](const Argument& argument) { return argument.name.str() == name; });
  isEdited_ |= arguments_.size() != count;
}

void Conversion::rename(llvm::StringRef op) {
  op_ = Name(op);
  isEdited_ = true;
}

void Conversion::dropLaterResults() {
  if (llvm::any_of(node_.results().drop_front(), std::mem_fn(&Value::useCount)))
    refuse("the results after its first are others there");
  isEdited_ |= std::exchange(resultCount_, 1) != 1;
}

void Conversion::refuse(const llvm::Twine& reason) {
  if (refusal_.empty())
    refusal_ = reason.str();
}

Value* Conversion::constant(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> elements) {
  const llvm::StringRef bytes(reinterpret_cast<const char*>(elements.data()),
                              elements.size() * sizeof(int64_t));
  const Tensor integers = Tensor::copy(DType::I64, shape, bytes);
  std::optional<Tensor> tensor =
      isFloat(dtype) || isInteger(dtype) ? kernels::storeAs(integers, dtype) : std::nullopt;
  if (!tensor)
    refuse("the dtype of its operand is not known");
  return tensor ? constant(std::move(*tensor)) : nullptr;
}

Value* Conversion::constant(Tensor tensor) {
  Node& node = graph_.model().createConstant(graph_, std::move(tensor));
  node.origin = &node_;
  graph_.insertBefore(node_, node);
  return node.result();
}

Node* Conversion::build(Name op, llvm::ArrayRef<Value*> operands, llvm::ArrayRef<Argument> arguments,
                        size_t resultCount) {
  if (!refusal_.empty())
    return nullptr;
  const OpSchema* schema = graph_.model().schemaFor(graph_, op);
  NodeBuilder builder(graph_, op);
  for (Value* operand : operands)
    builder.addOperand(operand);
  for (const Argument& argument : arguments) {
    const Parameter* parameter = schema ? schema->find(argument.name) : nullptr;
    const bool isAttribute = parameter && parameter->storage == Storage::Attribute;
    if (argument.kind == ArgumentKind::Opaque && !isAttribute)
      refuse("'" + argument.name.str() +
             "' comes from the caller of its function, and is no attribute there");
    if (!argument.value) {
      builder.setArgument(argument.name, argument.kind, argument.word);
      continue;
    }
    if (const Tensor* tensor = argument.value->constant;
        isAttribute && tensor && !fitsAttribute(*tensor, *parameter, graph_.model(), arena_))
      refuse("'" + argument.name.str() + "' is an attribute there, which would round it");
    builder.setArgument(argument.name, argument.value);
  }
  NodeBuilder::Failure failure;
  Node* node = refusal_.empty() ? builder.build(resultCount, failure) : nullptr;
  if (!node) {
    refuse(failure.message);
    return nullptr;
  }
  for (Node* part : llvm::concat<Node* const>(builder.constants(), llvm::ArrayRef(node))) {
    part->origin = &node_;
    graph_.insertBefore(node_, *part);
  }
  return node;
}

Value* Conversion::add(llvm::StringRef op, llvm::ArrayRef<Value*> operands,
                       llvm::ArrayRef<Argument> arguments) {
  const Node* node = build(Name(op), operands, arguments, 1);
  return node ? node->result() : nullptr;
}

Value* Conversion::addSelf(Value* operand) { return add(op_.str(), operand, arguments_); }

void Conversion::replaceBy(Value* result) {
  heir_ = result ? result->producer() : nullptr;
  isEdited_ = true;
}

bool Conversion::keepsItsForm(const OpSchema& target) const {
  return !isEdited_ && llvm::all_of(arguments_, [&](const Argument& argument) {
    const Parameter* now = target.find(argument.name);
    if (!now || !argument.value)
      return now && now->storage == Storage::Attribute;
    return now->storage == Storage::Operand && node_.operand(now->position) == argument.value;
  });
}

/// The node stays, and with it every field that the file gave it.
llvm::Error Conversion::adopt(const OpSchema& target) {
  const auto check = [&] {
    llvm::Error error = inferNode(node_);
    return error || !node_.schema ? std::move(error) : checkResultDTypes(node_);
  };
  // Runtimes accept more than schemas do.
  const bool wasValid = !llvm::errorToBool(check());
  node_.schema = &target;
  if (llvm::Error error = checkSignature(node_))
    return error;
  return wasValid ? check() : llvm::Error::success();
}

void Conversion::passResultsTo(Node& heir) {
  heir.name = node_.name;
  for (auto [old, result] : llvm::zip(node_.results(), heir.results())) {
    result.name = old.name;
    result.record = old.record;
    result.isOmitted = old.isOmitted;
    result.type = combine(result.type, old.type, graph_.model().dims());
    old.moveUsesTo(result);
  }
  llvm::SmallVector<Value*, 4> literals;
  for (const Use& use : node_.operands())
    if (use.value() && use.value()->constant)
      literals.push_back(use.value());
  graph_.erase(node_);
  for (const Value* literal : literals)
    if (Node& holder = *literal->producer(); holder.isLive() && literal->useCount() == 0)
      holder.graph()->erase(holder);
}

llvm::Error Conversion::finish() {
  const OpSchema* target = graph_.model().schemaFor(graph_, op_);
  if (refusal_.empty() && target && keepsItsForm(*target))
    return adopt(*target);
  if (!heir_)
    heir_ = build(op_, operands_, arguments_, resultCount_);
  if (!refusal_.empty())
    return failure("{}", refusal_);
  passResultsTo(*heir_);
  return llvm::Error::success();
}

} // namespace rulec::onnx_format
