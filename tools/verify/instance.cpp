#include "tools/verify/instance.h"

#include "runtime/ir/op_body.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::verify {
namespace {

void countReadsIn(llvm::ArrayRef<Step> steps, std::vector<unsigned>& reads) {
  for (const Step& step : steps) {
    for (const ValueId operand : step.operands)
      if (operand != noValue)
        ++reads[operand];
    for (const auto& [_, weights] : step.weights)
      ++reads[weights];
    for (const Block& block : step.blocks) {
      countReadsIn(block.steps, reads);
      for (const ValueId output : block.outputs)
        ++reads[output];
    }
  }
}

bool isReadAsArgument(const Value& value) {
  return llvm::any_of(value.uses(), [](const Use& use) {
    const OpSchema* schema = use.user()->schema;
    const Parameter* parameter = schema ? schema->operandAt(use.position()) : nullptr;
    return parameter && parameter->kind != ArgumentKind::Tensor && parameter->kind != ArgumentKind::Float;
  });
}

/// What the body says of the results if they state nothing.
llvm::SmallVector<Type, 1> unstatedTypesOf(const Node& node) {
  llvm::SmallVector<Type, 1> stated;
  for (Value& result : node.results())
    stated.push_back(std::exchange(result.type, Type()));
  llvm::SmallVector<Type, 1> inferred(stated.size());
  inferByBody(node, inferred);
  for (const auto [result, type] : llvm::zip_equal(node.results(), stated))
    result.type = type;
  return inferred;
}

class Importer {
public:
  Importer(const Subject& subject, Random& random) : subject_(subject), random_(random) {}

  Instance run(const Graph& graph) {
    instance_.opsets = graph.opsets();
    Block main = import(graph, {});
    instance_.steps = std::move(main.steps);
    const std::vector<unsigned> reads = instance_.countReads();
    for (auto [id, datum] : llvm::enumerate(instance_.values)) {
      if (llvm::is_contained(main.outputs, id))
        datum.exposure = reads[id] > 0 ? Datum::Exposure::Always : Datum::Exposure::IfUnread;
      else if (reads[id] == 0 && datum.exposure == Datum::Exposure::IfUnread)
        datum.exposure = Datum::Exposure::Never;
    }
    llvm::copy_if(main.leaves, std::back_inserter(instance_.unread), [&](ValueId id) {
      return reads[id] == 0 && instance_.values[id].role == Datum::Role::Constant;
    });
    if (!main.leaves.empty()) {
      instance_.usualDType = instance_.values[main.leaves.front()].dtype;
      instance_.usualShape = instance_.values[main.leaves.front()].shape;
    }
    return std::move(instance_);
  }

private:
  Block import(const Graph& graph, Name attribute) {
    Block block;
    block.attribute = attribute;
    for (const Node& node : graph.nodes()) {
      if (node.isOp())
        block.steps.push_back(importOp(node));
      else
        block.leaves.push_back(node.kind() == NodeKind::Input ? importInput(node) : importConstant(node));
    }
    for (const Use& output : graph.outputs().operands())
      block.outputs.push_back(ids_.at(output.value()));
    return block;
  }

  ValueId add(const Value& value, Datum::Role role) {
    const ValueId id = ids_[&value] = instance_.add(role);
    Datum& datum = instance_.values[id];
    llvm::SmallVector<const Attribute*, 4> properties;
    llvm::copy_if(value.properties, std::back_inserter(properties), [&](const Attribute* property) {
      return role != Datum::Role::Result || !subject_.guide.isInferred(property->name.str());
    });
    datum.properties = List<const Attribute*>::copy(subject_.storage->arena(), properties);
    datum.name = subject_.readsNames ? value.name.ref() : "";
    datum.isArgument = isReadAsArgument(value);
    if (value.isOmitted)
      datum.exposure = Datum::Exposure::Omitted;
    return id;
  }

  ValueId importConstant(const Node& node) {
    const ValueId id = add(*node.result(), Datum::Role::Constant);
    instance_.values[id].hold(*node.result()->constant);
    return id;
  }

  ValueId importInput(const Node& node) {
    const Tensor* fallback = node.inputDefault();
    const ValueId id = add(*node.result(), fallback ? Datum::Role::InputWithDefault : Datum::Role::Input);
    Datum& datum = instance_.values[id];
    if (fallback) {
      datum.hold(*fallback);
      return id;
    }
    const Type& type = node.result()->type;
    datum.hidesRank = !type.hasRank;
    Shape shape(type.hasRank ? 0 : random_.between(1, 3), 2);
    for (const Dim dim : type.shape) {
      datum.axes.push_back(dim.isNumber()    ? Datum::fixedAxis
                           : dim.isUnknown() ? Datum::unknownAxis
                                             : static_cast<char>('a' + dim.id() % 26));
      const int64_t drawn = subject_.drawExtent(random_);
      shape.push_back(dim.isNumber()    ? dim.value()
                      : dim.isUnknown() ? drawn
                                        : sizes_.try_emplace(dim.id(), drawn).first->second);
    }
    const DType dtype = type.dtype == DType::Unknown ? DType::F32 : type.dtype;
    // Integers may well be indices or sizes.
    if (isInteger(dtype))
      datum.range = random_.oneOf<ElementRange>({{}, {0, 1}, {1, 4}});
    datum.hold(subject_.palette.draw(dtype, shape, datum.range, Palette::Style::Plain, random_));
    return id;
  }

  Step importOp(const Node& node) {
    Step step;
    step.op = node.op();
    for (const Use& operand : node.operands())
      step.operands.push_back(operand.value() ? ids_.at(operand.value()) : noValue);
    for (const Attribute& attribute : node.attributes()) {
      if (subject_.isWeights(node.op(), attribute))
        instance_.addWeights(step, *node.schema->find(attribute.name)).hold(*attribute.as<const Tensor*>());
      else if (attribute.kind == ArgumentKind::Graph)
        step.blocks.push_back(import(*attribute.as<Graph*>(), attribute.name));
      else if (attribute.kind != ArgumentKind::Graphs)
        step.attributes.push_back(attribute);
    }
    for (const Value& result : node.results())
      step.results.push_back(add(result, Datum::Role::Result));
    if (!subject_.guide.hasOwnRuntime())
      importStatedTypes(node, step);
    return step;
  }

  void importStatedTypes(const Node& node, const Step& step) {
    for (const auto [id, result, unstated] :
         llvm::zip_equal(step.results, node.results(), unstatedTypesOf(node))) {
      Datum& datum = instance_.values[id];
      const Type& type = result.type;
      if (type.dtype != unstated.dtype)
        datum.statedDType = type.dtype;
      if (type.hasRank && !unstated.hasRank && llvm::all_of(type.shape.array(), std::mem_fn(&Dim::isNumber)))
        datum.statedShape.emplace(llvm::map_range(type.shape.array(), std::mem_fn(&Dim::value)));
    }
  }

  const Subject& subject_;
  Random& random_;
  Instance instance_;
  llvm::DenseMap<const Value*, ValueId> ids_;
  /// By the id of a symbolic dim.
  llvm::DenseMap<uint32_t, int64_t> sizes_;
};

} // namespace

bool Datum::hold(std::optional<Tensor> tensor) {
  if (!tensor)
    return false;
  dtype = tensor->dtype();
  shape.assign(tensor->shape().begin(), tensor->shape().end());
  data = std::move(tensor);
  return true;
}

void Datum::fill(DType newDType, llvm::ArrayRef<int64_t> newShape, const Palette& palette, Random& random) {
  const Numbers old = data && !isInput() ? numbersOf(*data) : Numbers();
  isArgument = false;
  // A constant that held one number throughout is likely to be what a literal in the pattern asks for.
  if (!old.empty() && llvm::all_equal(old) && range.low <= old[0] && old[0] <= range.high &&
      random.chance(80))
    hold(makeTensor(newDType, newShape, old));
  else
    hold(palette.draw(newDType, newShape, range, isInput() ? Palette::Style::Plain : palette.style(random),
                      random));
}

ValueId Step::weightsOf(Name name) const {
  const auto* found = llvm::find_if(weights, [&](const auto& each) { return each.first == name; });
  return found == weights.end() ? noValue : found->second;
}

const Attribute* Step::attribute(Name name) const {
  const auto* found = llvm::find_if(attributes, [&](const Attribute& each) { return each.name == name; });
  return found == attributes.end() ? nullptr : found;
}

void Step::setOperand(size_t position, ValueId value) {
  operands.resize(std::max(operands.size(), position + 1), noValue);
  operands[position] = value;
}

void Step::setAttribute(Attribute attribute) {
  llvm::erase_if(attributes, [&](const Attribute& each) { return each.name == attribute.name; });
  attributes.push_back(attribute);
}

void Step::leaveOut(const Parameter& parameter) {
  llvm::erase_if(attributes, [&](const Attribute& each) { return each.name == parameter.name; });
  llvm::erase_if(weights, [&](const auto& each) { return each.first == parameter.name; });
  if (parameter.storage == Storage::Operand && parameter.position < operands.size())
    operands[parameter.position] = noValue;
  while (!operands.empty() && operands.back() == noValue)
    operands.pop_back();
}

ValueId Instance::add(Datum::Role role) {
  values.emplace_back().role = role;
  return values.size() - 1;
}

Datum& Instance::addWeights(Step& step, const Parameter& attribute) {
  step.leaveOut(attribute);
  step.weights.emplace_back(attribute.name, add(Datum::Role::Constant));
  values.back().isAttribute = true;
  return values.back();
}

bool Instance::isResized() const {
  return llvm::any_of(values, [](const Datum& datum) {
    return datum.isInput() && llvm::any_of(llvm::zip(datum.axes, datum.shape), [](const auto& axis) {
             const auto [letter, extent] = axis;
             return llvm::isDigit(letter) && letter - '0' != extent;
           });
  });
}

std::vector<unsigned> Instance::countReads() const {
  std::vector<unsigned> reads(values.size());
  countReadsIn(steps, reads);
  return reads;
}

std::vector<ValueId> Instance::leaves() const {
  std::vector<ValueId> found;
  for (const auto [id, reads] : llvm::enumerate(countReads()))
    if ((reads > 0 || llvm::is_contained(unread, id)) && values[id].isLeaf() && values[id].data)
      found.push_back(id);
  return found;
}

Step* Instance::producerOf(ValueId value) {
  const auto found =
      llvm::find_if(steps, [&](const Step& step) { return llvm::is_contained(step.results, value); });
  return found == steps.end() ? nullptr : &*found;
}

std::optional<Numbers> Instance::argument(const Step& step, const Parameter& parameter) const {
  const ValueId id = parameter.storage == Storage::Operand ? step.operand(parameter.position)
                                                           : step.weightsOf(parameter.name);
  if (parameter.storage != Storage::Operand && id == noValue) {
    const Attribute* attribute = step.attribute(parameter.name);
    return attribute ? std::optional(numbersOf(attribute->kind, attribute->value)) : std::nullopt;
  }
  return id != noValue && values[id].data ? std::optional(numbersOf(*values[id].data)) : std::nullopt;
}

void Instance::setArgument(Step& step, const Parameter& parameter, llvm::ArrayRef<double> numbers,
                           const Subject& subject, Random& random) {
  if (const ValueId id = step.weightsOf(parameter.name); id != noValue)
    values[id].hold(makeTensor(values[id].dtype, values[id].shape, numbers));
  else if (parameter.storage == Storage::Attribute)
    if (const std::optional<Word> word = makeArgument(parameter.kind, numbers, subject.storage->arena()))
      step.setAttribute({parameter.name, parameter.kind, *word});
  if (parameter.storage != Storage::Operand)
    return;

  if (step.operand(parameter.position) == noValue)
    step.setOperand(parameter.position, add(Datum::Role::Constant));
  Datum& datum = values[step.operand(parameter.position)];
  if (!datum.isLeaf())
    return;
  const bool isReal = parameter.kind == ArgumentKind::Float || parameter.kind == ArgumentKind::Floats;
  DType dtype = datum.data ? datum.dtype : isReal ? DType::F32 : DType::I64;
  for (const auto [position, id] : llvm::enumerate(step.operands)) {
    const Parameter* other = subject.schemaOf(step.op, opsets)->operandAt(position);
    if (id != noValue && other && other != &parameter && parameter.dtypeGroup != 0 &&
        other->dtypeGroup == parameter.dtypeGroup && values[id].dtype != DType::Unknown) {
      dtype = values[id].dtype;
      break;
    }
  }
  const bool isVector = isList(parameter.kind) || parameter.isOneElementVector || numbers.size() != 1;
  datum.isArgument = parameter.kind != ArgumentKind::Float;
  datum.hold(makeTensor(subject.drawDType(parameter.dtypes, dtype, random),
                        isVector ? Shape{std::ssize(numbers)} : Shape(), numbers));
}

Instance instanceOf(const Model& model, const Subject& subject, Random& random) {
  return Importer(subject, random).run(model.mainGraph());
}

} // namespace rulec::verify
