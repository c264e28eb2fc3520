#include "tools/verify/sketching.h"

#include "tools/verify/description.h"
#include "tools/verify/guides/guides.h"

#include <llvm/ADT/DenseSet.h>

#include <cmath>

namespace rulec::verify {
namespace {

/// What the later steps ask of a value.
struct Demand {
  DTypeSet dtypes = DTypeSet::all();
  /// It ends up as a list of sizes or axes.
  bool isList = false;
  /// As which the first of them reads it.
  Name operand;
};

bool isTied(const Parameter& parameter, const OpSchema& schema) {
  return parameter.dtypeGroup != 0 && !schema.results.empty() &&
         parameter.dtypeGroup == schema.results.front().dtypeGroup;
}

DTypeSet intersect(DTypeSet a, DTypeSet b) {
  DTypeSet both;
  for (const DType dtype : allDTypes())
    if (a.contains(dtype) && b.contains(dtype))
      both.insert(dtype);
  return both;
}

/// Follows the readers of a step for as long as they pass its dtype on.
Demand demandOn(size_t index, const Instance& instance, const Subject& subject) {
  Demand demand;
  auto carriers = llvm::to_vector<8>(instance.steps[index].results);
  for (const Step& reader : llvm::drop_begin(instance.steps, index + 1)) {
    const OpSchema* schema = subject.schemaOf(reader.op, instance.opsets);
    for (const auto [position, id] : llvm::enumerate(reader.operands)) {
      const Parameter* parameter = schema ? schema->operandAt(position) : nullptr;
      if (!parameter || !llvm::is_contained(carriers, id))
        continue;
      demand.operand = demand.operand ? demand.operand : parameter->name;
      demand.dtypes = intersect(demand.dtypes, parameter->dtypes);
      demand.isList |= parameter->kind == ArgumentKind::Ints;
      if (isTied(*parameter, *schema))
        llvm::append_range(carriers, reader.results);
    }
  }
  return demand;
}

class StepSketch final : public Sketch {
public:
  StepSketch(Instance& instance, Step& step, const OpSchema& schema, const Builder& builder, Demand demand,
             const Subject& subject, Random& random)
      : instance_(instance), step_(step), schema_(schema), builder_(builder), demand_(demand),
        subject_(subject), random_(random) {}

  void run(unsigned keep) {
    const auto isStray = [&](Name attribute) {
      const Parameter* parameter = schema_.find(attribute);
      return !parameter || parameter->storage != Storage::Attribute || parameter->name != attribute;
    };
    llvm::erase_if(step_.attributes, [&](const Attribute& attribute) { return isStray(attribute.name); });
    llvm::erase_if(step_.weights, [&](const auto& weights) { return isStray(weights.first); });
    while (!step_.operands.empty() && !schema_.operandAt(step_.operands.size() - 1))
      step_.operands.pop_back();
    for (const Parameter& parameter : schema_.parameters)
      open(parameter, random_.chance(keep), keep);

    subject_.guide.propose(*this);
    if (schema_.isDeclared || !subject_.guide.hasOwnRuntime())
      guides::proposeFromSchema(*this);
    for (size_t position = 0; position < step_.operands.size(); ++position)
      if (isOpen(position))
        fallBackOnOperand(position);
    for (const Parameter& parameter : schema_.parameters)
      if (openAttributes_.contains(&parameter))
        fallBackOnAttribute(parameter);
  }

  const OpSchema& schema() const override { return schema_; }
  size_t operandCount() const override { return step_.operands.size(); }
  size_t resultCount() const override { return step_.results.size(); }
  bool gives(llvm::StringRef name) const override {
    const Parameter* parameter = schema_.find(Name(name));
    return parameter && (isPresent(*parameter) || isOpen(*parameter));
  }
  llvm::StringRef readAs() const override { return demand_.operand.str(); }
  llvm::ArrayRef<std::string> mentionedTexts() const override { return subject_.texts; }

  void countOperands(size_t proposal) override {
    if (!schema_.operandAt(schema_.operandCount))
      return;
    while (operandCount() > std::max(proposal, step_.listedOperands) && isOpen(operandCount() - 1))
      step_.operands.pop_back();
    while (step_.takesOtherOperands && operandCount() < proposal)
      openLeaves_.insert(step_.operands.emplace_back(addLeaf(*schema_.operandAt(operandCount()))));
  }

  int64_t between(int64_t low, int64_t high) override { return random_.between(low, high); }

  int64_t extent() override {
    const Shape& usual = instance_.usualShape;
    return !usual.empty() && chance(40) ? random_.pick(usual) : subject_.drawExtent(random_);
  }

  Shape shape(size_t minRank, size_t maxRank) override {
    const Shape& usual = instance_.usualShape;
    if (demand_.isList && minRank <= 1 && passesOnDType() && chance(85))
      return {oneOf({1, 1, 1, 2, 3})};
    if (minRank <= usual.size() && usual.size() <= maxRank && chance(70))
      return usual;
    Shape drawn(std::clamp<size_t>(between(0, 4), minRank, maxRank));
    for (int64_t& each : drawn)
      each = extent();
    return drawn;
  }

  Shape broadcastable(llvm::ArrayRef<int64_t> target) override { return drawBroadcastable(target, random_); }

  std::optional<Shape> settledShape(size_t position) override {
    const ValueId id = step_.operand(position);
    return id == noValue || isOpen(position) ? std::nullopt : std::optional(instance_.values[id].shape);
  }

  std::optional<Ints> settledInts(llvm::StringRef name) override {
    const Parameter* parameter = schema_.find(Name(name));
    if (!parameter || isOpen(*parameter))
      return std::nullopt;
    std::optional<Numbers> numbers = instance_.argument(step_, *parameter);
    if (!numbers && parameter->storage == Storage::Operand)
      if (const Value* value = builder_.find(step_.operand(parameter->position)); value && value->constant)
        numbers = numbersOf(*value->constant);
    return numbers ? std::optional(Ints(llvm::map_range(*numbers, saturate))) : std::nullopt;
  }

  llvm::StringRef settledText(llvm::StringRef name) override {
    const Attribute* attribute = step_.attribute(Name(name));
    return attribute && attribute->kind == ArgumentKind::Str ? attribute->as<Text>().str() : "";
  }

  std::optional<Description> settledValue(size_t position) override {
    const ValueId id = step_.operand(position);
    const Value* built = builder_.find(id);
    return built ? std::optional(descriptionOf(instance_.values[id], *built)) : std::nullopt;
  }

  void table(size_t position, llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> proposal) override {
    if (!isOpen(position))
      return;
    openLeaves_.erase(step_.operands[position]);
    Datum& datum = instance_.values[step_.operands[position]];
    if (chance(85))
      datum.role = Datum::Role::Constant;
    datum.isArgument = true;
    datum.hold(makeTensor(subject_.drawDType(schema_.operandAt(position)->dtypes, DType::I32, random_), shape,
                          Numbers(proposal.begin(), proposal.end())));
  }

  std::optional<Shape> weights(llvm::StringRef name, llvm::ArrayRef<int64_t> shape,
                               ElementRange range) override {
    if (const Parameter* parameter = takeAttribute(name, ArgumentKind::Tensor);
        parameter && countElements(shape)) {
      const DType first = step_.operand(0) == noValue ? DType::F32 : instance_.values[step_.operand(0)].dtype;
      fill(instance_.addWeights(step_, *parameter), isFloat(first) ? first : DType::F32, shape, range);
      if (!instance_.values.back().data)
        step_.leaveOut(*parameter);
    }
    const ValueId id = step_.weightsOf(Name(name));
    return id == noValue ? std::nullopt : std::optional(instance_.values[id].shape);
  }

  void tensors(llvm::StringRef name, llvm::ArrayRef<Tensor> proposal) override {
    const auto wordAt = [&](size_t i) { return toWord(subject_.storage->save(proposal[i])); };
    if (const Parameter* list = takeAttribute(name, ArgumentKind::Tensors))
      step_.setAttribute({list->name, list->kind,
                          toWord(List<Word>::generate(subject_.storage->arena(), proposal.size(), wordAt))});
    else if (const Parameter* one = takeAttribute(name, ArgumentKind::Tensor); one && !proposal.empty())
      step_.setAttribute({one->name, one->kind, wordAt(0)});
  }

  Shape operand(size_t position, llvm::ArrayRef<int64_t> shape, ElementRange range) override {
    if (isOpen(position)) {
      if (demand_.isList && passesOnDType() && std::isinf(range.low))
        range = {1, 3};
      const DType dtype = dtypeFor(position);
      openLeaves_.erase(step_.operands[position]);
      fill(instance_.values[step_.operands[position]], dtype, shape, range);
    }
    return settledShape(position).value_or(Shape(shape));
  }

  std::optional<Ints> ints(llvm::StringRef name, llvm::ArrayRef<int64_t> proposal) override {
    floats(name, Numbers(proposal.begin(), proposal.end()));
    return settledInts(name);
  }

  void floats(llvm::StringRef name, llvm::ArrayRef<double> proposal) override {
    const Parameter* parameter = schema_.find(Name(name));
    if (!parameter || !isOpen(*parameter) || parameter->kind == ArgumentKind::Strs)
      return;
    close(*parameter);
    instance_.setArgument(step_, *parameter, proposal, subject_, random_);
  }

  llvm::StringRef text(llvm::StringRef name, llvm::StringRef proposal) override {
    texts(name, proposal.str());
    return settledText(name);
  }

  void texts(llvm::StringRef name, llvm::ArrayRef<std::string> proposal) override {
    for (const ArgumentKind kind : {ArgumentKind::Str, ArgumentKind::Strs})
      if (const Parameter* parameter = takeAttribute(name, kind))
        if (const std::optional<Word> word = makeTexts(kind, proposal, subject_.storage->arena()))
          step_.setAttribute({parameter->name, kind, *word});
  }

  void branch(llvm::StringRef name, llvm::StringRef op, llvm::ArrayRef<int64_t> shape) override {
    if (!openAttributes_.erase(schema_.find(Name(name))))
      return;
    llvm::erase_if(step_.blocks, [&](const Block& block) { return block.attribute == Name(name); });
    Block& block = step_.blocks.emplace_back();
    block.attribute = Name(name);
    for (size_t i = 0; i < resultCount(); ++i) {
      Step& inner = block.steps.emplace_back();
      inner.op = Name(op);
      inner.operands = {instance_.add(chance(80) ? Datum::Role::Input : Datum::Role::Constant)};
      fill(instance_.values.back(), instance_.usualDType, shape, {});
      inner.results = {block.outputs.emplace_back(instance_.add(Datum::Role::Result))};
    }
  }

  void decide(llvm::StringRef name, bool isGiven) override {
    const Parameter* parameter = schema_.find(Name(name));
    if (!parameter || (parameter->presence != Presence::Optional && !parameter->standIn) ||
        isComputed(*parameter))
      return;
    if (!isGiven) {
      close(*parameter);
      step_.leaveOut(*parameter);
    } else if (!isPresent(*parameter)) {
      give(*parameter);
    }
  }

  void leaveOutOthers() override {
    for (const Parameter& parameter : schema_.parameters)
      if (parameter.presence == Presence::Optional && !llvm::is_contained(step_.named, parameter.name))
        openAttributes_.erase(&parameter);
  }

private:
  /// Closes the attribute. Null unless it was open, and is of that kind.
  const Parameter* takeAttribute(llvm::StringRef name, ArgumentKind kind) {
    const Parameter* parameter = schema_.find(Name(name));
    return parameter && parameter->kind == kind && openAttributes_.erase(parameter) ? parameter : nullptr;
  }
  bool isOpen(size_t position) const {
    return step_.operand(position) != noValue && openLeaves_.contains(step_.operand(position));
  }
  bool isOpen(const Parameter& parameter) const {
    return parameter.storage == Storage::Operand ? isOpen(parameter.position)
                                                 : openAttributes_.contains(&parameter);
  }
  void close(const Parameter& parameter) {
    if (parameter.storage == Storage::Operand && isOpen(parameter))
      openLeaves_.erase(step_.operand(parameter.position));
    openAttributes_.erase(&parameter);
  }
  bool isPresent(const Parameter& parameter) const {
    if (parameter.storage == Storage::Operand)
      return step_.operand(parameter.position) != noValue;
    return step_.attribute(parameter.name) || step_.weightsOf(parameter.name) != noValue ||
           llvm::any_of(step_.blocks, [&](const Block& block) { return block.attribute == parameter.name; });
  }
  /// Or read by an earlier step, which has settled it.
  bool isComputed(const Parameter& parameter) const {
    return parameter.storage == Storage::Operand && builder_.find(step_.operand(parameter.position));
  }
  bool passesOnDType() const {
    return schema_.operandCount > 0 && isTied(schema_.parameters.front(), schema_);
  }

  ValueId addLeaf(const Parameter& parameter) {
    const unsigned constant = parameter.kind != ArgumentKind::Tensor ? 92 : parameter.position > 0 ? 55 : 12;
    return instance_.add(random_.chance(constant) ? Datum::Role::Constant : Datum::Role::Input);
  }

  void give(const Parameter& parameter) {
    if (parameter.storage == Storage::Attribute)
      openAttributes_.insert(&parameter);
    if (parameter.storage != Storage::Operand)
      return;
    if (!isPresent(parameter))
      step_.setOperand(parameter.position, addLeaf(parameter));
    if (!isComputed(parameter))
      openLeaves_.insert(step_.operand(parameter.position));
  }

  bool wants(const Parameter& parameter) {
    const bool isOperand = parameter.storage == Storage::Operand;
    if (parameter.presence == Presence::Required)
      return true;
    if (llvm::is_contained(step_.named, parameter.name) || llvm::is_contained(step_.named, parameter.alias) ||
        (isOperand && parameter.position < step_.listedOperands))
      return chance(75);
    return chance((isOperand ? step_.takesOtherOperands : step_.takesOtherAttributes) ? 45 : 2);
  }

  /// Decides whether the parameter is given, and whether it is open to proposals.
  void open(const Parameter& parameter, bool isKept, unsigned keep) {
    const auto isBlank = [&](ValueId id) {
      return id != noValue && instance_.values[id].isLeaf() && !instance_.values[id].data;
    };
    if (parameter.presence == Presence::Variadic) {
      if (step_.operands.size() <= parameter.position && step_.takesOtherOperands)
        step_.operands.resize(parameter.position + between(1, 3), noValue);
      for (ValueId& id :
           llvm::drop_begin(step_.operands, std::min<size_t>(parameter.position, operandCount()))) {
        if (id == noValue)
          id = addLeaf(parameter);
        if (isBlank(id) || (!builder_.find(id) && !random_.chance(keep)))
          openLeaves_.insert(id);
      }
      return;
    }
    if (parameter.storage == Storage::Operand && isBlank(step_.operand(parameter.position)))
      return give(parameter);
    if (isComputed(parameter) ||
        (isKept && (isPresent(parameter) || parameter.presence != Presence::Required)))
      return;
    const bool isWanted = wants(parameter);
    if (!isWanted || parameter.storage != Storage::Operand)
      step_.leaveOut(parameter);
    if (isWanted)
      give(parameter);
  }

  DType dtypeFor(size_t position) {
    const Parameter& parameter = *schema_.operandAt(position);
    for (const auto [other, id] : llvm::enumerate(step_.operands))
      if (id != noValue && !isOpen(other) && parameter.dtypeGroup != 0 &&
          schema_.operandAt(other)->dtypeGroup == parameter.dtypeGroup)
        return instance_.values[id].dtype;
    DType preferred = instance_.values[step_.operands[position]].dtype;
    // Most schemas of other dialects do not say which operands share a dtype, and most do.
    if (!subject_.guide.hasOwnRuntime() || schema_.isDeclared)
      if (position > 0 && parameter.dtypeGroup == 0 && settledShape(0) && chance(85))
        preferred = instance_.values[step_.operand(0)].dtype;
    if (preferred == DType::Unknown)
      preferred = position == 0 || chance(75) ? instance_.usualDType : subject_.drawDType(random_);
    const bool isDemanded = isTied(parameter, schema_);
    return subject_.drawDType(isDemanded ? intersect(parameter.dtypes, demand_.dtypes) : parameter.dtypes,
                              preferred, random_);
  }

  void fill(Datum& datum, DType dtype, llvm::ArrayRef<int64_t> shape, ElementRange range) {
    datum.range = range;
    datum.fill(dtype, shape, subject_.palette, random_);
  }

  /// An operand of which the guide knows nothing is taken to broadcast against the others.
  void fallBackOnOperand(size_t position) {
    const Parameter& parameter = *schema_.operandAt(position);
    if (parameter.kind == ArgumentKind::Float) {
      operand(position, {}, {});
      return;
    }
    if (parameter.kind != ArgumentKind::Tensor)
      return floats(parameter.name.str(), drawNumbers(parameter));
    for (size_t other = 0; other < operandCount(); ++other) {
      if (const std::optional<Shape> settled = settledShape(other)) {
        operand(position, broadcastable(*settled), {});
        return;
      }
    }
    operand(position, shape(0, 5), {});
  }

  void fallBackOnAttribute(const Parameter& parameter) {
    const llvm::StringRef name = parameter.name.str();
    const bool isText = parameter.kind == ArgumentKind::Str || parameter.kind == ArgumentKind::Strs;
    if (parameter.enumeration) {
      text(name, random_.pick(parameter.enumeration->members));
    } else if (isText && subject_.runsAsBody(step_.op)) {
      text(name, subject_.texts.empty() ? "" : random_.pick(subject_.texts));
    } else if (parameter.kind == ArgumentKind::Tensor) {
      const DType dtype = subject_.drawDType(demand_.dtypes, instance_.usualDType, random_);
      if (auto tensor = subject_.palette.draw(dtype, {1}, {}, subject_.palette.style(random_), random_))
        step_.setAttribute({parameter.name, parameter.kind, toWord(subject_.storage->save(*tensor))});
    } else {
      floats(name, drawNumbers(parameter));
    }
  }

  Numbers drawNumbers(const Parameter& parameter) {
    const Shape first = settledShape(0).value_or(instance_.usualShape);
    const int64_t rank = std::ssize(first);
    switch (parameter.kind) {
    case ArgumentKind::DType:
      return {static_cast<double>(subject_.drawDType(
          demand_.dtypes, chance(30) ? instance_.usualDType : subject_.drawDType(random_), random_))};
    case ArgumentKind::Float:
      return {chance(50) ? subject_.palette.edge(random_) : static_cast<double>(between(1, 20)) / 8};
    case ArgumentKind::Int:
      return {static_cast<double>(chance(70) ? between(0, 1) : between(-rank, rank))};
    case ArgumentKind::Bool:
      return {static_cast<double>(between(0, 1))};
    default:
      break;
    }
    // The axes, the extents, or one small number for each axis, in any order.
    Numbers numbers;
    const int64_t form = between(0, 3);
    for (int64_t axis = 0; axis < rank; ++axis) {
      const int64_t number = form < 2 ? axis : form == 2 ? first[axis] : between(0, 2);
      numbers.insert(numbers.begin() + between(0, axis), static_cast<double>(number));
    }
    if (form == 0)
      numbers.resize(between(std::min<int64_t>(1, rank), rank));
    return numbers;
  }

  Instance& instance_;
  Step& step_;
  const OpSchema& schema_;
  const Builder& builder_;
  Demand demand_;
  const Subject& subject_;
  Random& random_;
  llvm::SmallDenseSet<ValueId, 8> openLeaves_;
  llvm::SmallDenseSet<const Parameter*, 8> openAttributes_;
};

} // namespace

Shape drawBroadcastable(llvm::ArrayRef<int64_t> target, Random& random) {
  Shape shape(target);
  const size_t form = random.below(10);
  if (form < 2)
    return {};
  if (form < 6) {
    // Often one axis alone is left, as for a bias or a scale.
    const size_t kept = random.chance(40) ? 1 : random.below(shape.size());
    for (const auto [axis, extent] : llvm::enumerate(shape))
      if (form < 5 ? axis != kept : random.chance(50))
        extent = 1;
    shape.erase(shape.begin(), shape.begin() + random.below(std::min(kept, shape.size()) + 1));
  } else if (form == 6) {
    shape.assign(random.below(shape.size() + 2), 1);
  }
  if (random.chance(8) && shape.size() >= target.size())
    shape.insert(shape.begin(), random.between(1, 2));
  for (const auto [extent, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(target)))
    if (other == 1 && random.chance(12))
      extent = random.between(2, 3);
  return shape;
}

void sketchStep(size_t index, std::optional<unsigned> keep, Instance& instance, const Builder& builder,
                const Subject& subject, Random& random) {
  Step& step = instance.steps[index];
  StepSketch sketch(instance, step, *subject.schemaOf(step.op, instance.opsets), builder,
                    demandOn(index, instance, subject), subject, random);
  if (keep)
    sketch.run(*keep);
  if (!subject.guide.hasOwnRuntime())
    describeStep(sketch, step, instance, builder, subject, random);
}

} // namespace rulec::verify
