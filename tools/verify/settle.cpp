#include "tools/verify/settle.h"

#include "tools/verify/builder.h"

#include <llvm/ADT/DenseSet.h>

#include <cmath>

namespace rulec::verify {
namespace {

/// What the later steps ask of a value.
struct Demand {
  DTypeSet dtypes = DTypeSet::all();
  /// It ends up as a list of sizes or axes.
  bool isList = false;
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
    llvm::erase_if(step_.attributes, [&](const Attribute& attribute) {
      const Parameter* parameter = schema_.find(attribute.name);
      return !parameter || parameter->storage != Storage::Attribute || parameter->name != attribute.name;
    });
    while (!step_.operands.empty() && !schema_.operandAt(step_.operands.size() - 1))
      step_.operands.pop_back();
    for (const Parameter& parameter : schema_.parameters)
      open(parameter, random_.chance(keep), keep);

    subject_.guide.propose(*this);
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
    if (!parameter || !isOpen(*parameter))
      return;
    close(*parameter);
    instance_.setArgument(step_, *parameter, proposal, subject_, random_);
  }

  llvm::StringRef text(llvm::StringRef name, llvm::StringRef proposal) override {
    const Parameter* parameter = schema_.find(Name(name));
    if (!parameter || parameter->kind != ArgumentKind::Str)
      return "";
    if (openAttributes_.erase(parameter))
      step_.setAttribute(
          {parameter->name, ArgumentKind::Str, toWord(Text::copy(subject_.storage->arena(), proposal))});
    const Attribute* attribute = step_.attribute(parameter->name);
    return attribute ? attribute->as<Text>().str() : "";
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
    if (!parameter || parameter->presence != Presence::Optional || isComputed(*parameter))
      return;
    if (!isGiven) {
      close(*parameter);
      step_.leaveOut(*parameter);
    } else if (!isPresent(*parameter)) {
      give(*parameter);
    }
  }

private:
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
    return step_.attribute(parameter.name) ||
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
      if (step_.operands.size() <= parameter.position)
        step_.operands.resize(parameter.position + between(1, 3), noValue);
      for (ValueId& id : llvm::drop_begin(step_.operands, parameter.position)) {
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
    if (preferred == DType::Unknown)
      preferred = position == 0 || chance(75) ? instance_.usualDType : subject_.drawDType(random_);
    const bool isDemanded = isTied(parameter, schema_);
    return subject_.drawDType(isDemanded ? intersect(parameter.dtypes, demand_.dtypes) : parameter.dtypes,
                              preferred, random_);
  }

  /// A constant that held one number throughout is likely to be what a literal in the pattern asks for.
  void fill(Datum& datum, DType dtype, llvm::ArrayRef<int64_t> shape, ElementRange range) {
    const Numbers old = datum.data && !datum.isInput() ? numbersOf(*datum.data) : Numbers();
    datum.range = range;
    datum.isArgument = false;
    if (!old.empty() && llvm::all_equal(old) && range.low <= old[0] && old[0] <= range.high && chance(80)) {
      datum.hold(makeTensor(dtype, shape, old));
      return;
    }
    const Palette& palette = subject_.palette;
    datum.hold(palette.draw(dtype, shape, range,
                            datum.isInput() ? Palette::Style::Plain : palette.style(random_), random_));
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
    if (parameter.enumeration) {
      text(name, random_.pick(parameter.enumeration->members));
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

void recordTypes(const Step& step, const Node& node, Instance& instance) {
  for (const auto [id, result] : llvm::zip_equal(step.results, node.results())) {
    Datum& datum = instance.values[id];
    datum.dtype = result.type.dtype;
    datum.shape.clear();
    for (const Dim dim : result.type.shape)
      datum.shape.push_back(dim.isNumber() ? dim.value() : 1);
  }
}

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

bool settle(Instance& instance, const Subject& subject, Random& random) {
  Builder builder(instance, subject, Builder::View::Actual);
  for (auto [index, step] : llvm::enumerate(instance.steps)) {
    const OpSchema* schema = subject.schemaOf(step.op, instance.opsets);
    if (!schema)
      return false;
    const std::optional<unsigned> asked = std::exchange(step.resketch, std::nullopt);
    const Node* node = asked ? nullptr : builder.add(step);
    for (const unsigned keep : {85U, 70U, 50U, 0U, 0U}) {
      if (node)
        break;
      StepSketch(instance, step, *schema, builder, demandOn(index, instance, subject), subject, random)
          .run(std::min(keep, asked.value_or(keep)));
      node = builder.add(step);
    }
    if (!node)
      return false;
    recordTypes(step, *node, instance);
  }
  return true;
}

} // namespace rulec::verify
