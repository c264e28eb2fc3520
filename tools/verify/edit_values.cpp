// The changes that leave the ops of an instance, and how they are joined, as they are.
#include "tools/verify/editor.h"
#include "tools/verify/sketching.h"

#include <cmath>

namespace rulec::verify {

Datum* Editor::anyLeaf() {
  const std::vector<ValueId> leaves = instance_.leaves();
  return leaves.empty() ? nullptr : &instance_.values[random_.pick(leaves)];
}

void Editor::redrawLeaf() {
  const Palette& palette = subject_.palette;
  if (Datum* leaf = anyLeaf(); leaf && !leaf->isArgument)
    leaf->hold(palette.draw(leaf->dtype, leaf->shape, leaf->range, palette.style(random_), random_));
}

void Editor::nudge(Numbers& numbers, int64_t rank, bool isWhole) {
  if (numbers.empty())
    return;
  double& number = random_.pick(numbers);
  const auto axes = static_cast<double>(rank);
  switch (random_.below(isWhole ? 8 : 5)) {
  case 0:
    number += random_.oneOf({-1, 1});
    return;
  case 1:
    number = subject_.palette.edge(random_);
    return;
  case 2:
    std::swap(number, random_.pick(numbers));
    return;
  case 3:
    std::ranges::fill(numbers, subject_.palette.edge(random_));
    return;
  case 4:
    number = isWhole ? -number : number * random_.oneOf({-1.0, 0.5, 2.0, 1.01});
    return;
  case 5:
    number = static_cast<double>(random_.between(-rank, rank));
    return;
  default:
    // The other name of an axis.
    number += number < 0 ? axes : -axes;
  }
}

void Editor::nudgeLeaf() {
  Datum* leaf = anyLeaf();
  if (!leaf)
    return;
  Numbers numbers = numbersOf(*leaf->data);
  nudge(numbers, std::ssize(instance_.usualShape), isInteger(leaf->dtype));
  if (llvm::all_of(numbers, [&](double number) { return !(number < leaf->range.low); }))
    leaf->hold(makeTensor(leaf->dtype, leaf->shape, numbers));
}

/// One among plain numbers shows more than many, which tend to turn both results into NaN.
void Editor::plantExtreme() {
  Datum* leaf = anyLeaf();
  if (!leaf || leaf->isInput())
    return;
  Numbers numbers = numbersOf(*leaf->data);
  const double extreme = subject_.palette.extreme(random_);
  if (numbers.empty() || extreme < leaf->range.low || extreme > leaf->range.high)
    return;
  random_.pick(numbers) = extreme;
  leaf->hold(makeTensor(leaf->dtype, leaf->shape, numbers));
}

void Editor::nudgeArgument() {
  Step& step = anyStep();
  const OpSchema* schema = schemaOf(step);
  if (!schema)
    return;
  llvm::SmallVector<std::pair<const Parameter*, Numbers>, 8> given;
  for (const Parameter& parameter : schema->parameters)
    if (parameter.kind != ArgumentKind::Tensor)
      if (std::optional<Numbers> numbers = instance_.argument(step, parameter))
        given.emplace_back(&parameter, std::move(*numbers));
  if (given.empty())
    return resketchStep();

  auto& [parameter, numbers] = random_.pick(given);
  const ArgumentKind kind = parameter->kind;
  const int64_t rank = step.operand(0) == noValue ? 1 : std::ssize(instance_.values[step.operand(0)].shape);
  if (parameter->enumeration && kind == ArgumentKind::Str)
    return step.setAttribute(
        {parameter->name, kind,
         toWord(Text::copy(subject_.storage->arena(), random_.pick(parameter->enumeration->members)))});
  if (kind == ArgumentKind::DType)
    numbers = {static_cast<double>(random_.chance(30) ? Subject::drawRareDType(random_)
                                                      : subject_.drawDType(random_))};
  else if (isList(kind) && random_.chance(12))
    numbers.resize(random_.chance(60) ? 0 : random_.below(numbers.size()));
  else
    nudge(numbers, rank, kind != ArgumentKind::Float && kind != ArgumentKind::Floats);
  instance_.setArgument(step, *parameter, numbers, subject_, random_);
}

void Editor::dropArgument() {
  Step& step = anyStep();
  const OpSchema* schema = schemaOf(step);
  if (!schema)
    return;
  llvm::SmallVector<const Parameter*, 8> optional;
  for (const Parameter& parameter : schema->parameters)
    if (parameter.presence == Presence::Optional && instance_.argument(step, parameter))
      optional.push_back(&parameter);
  if (!optional.empty())
    step.leaveOut(*random_.pick(optional));
}

void Editor::reshape(Datum& leaf, llvm::ArrayRef<int64_t> shape) {
  const Numbers numbers = numbersOf(*leaf.data);
  // One number throughout may be a literal of the pattern. Otherwise repeats would hide mistakes.
  const bool repeats = leaf.isArgument || (!leaf.isInput() && llvm::all_equal(numbers) && random_.chance(85));
  leaf.hold(repeats || countElements(shape) <= numbers.size()
                ? makeTensor(leaf.dtype, shape, numbers)
                : subject_.palette.draw(leaf.dtype, shape, leaf.range, Palette::Style::Plain, random_));
}

void Editor::changeShape() {
  Datum* leaf = anyLeaf();
  if (!leaf)
    return;
  Shape shape = leaf->shape;
  const size_t form = random_.below(shape.empty() ? 3 : 7);
  const int64_t leadingExtent = form == 1 ? random_.oneOf({1, 1, 2}) : 0;
  if (form == 0)
    shape = drawBroadcastable(random_.pick(instance_.values).shape, random_);
  else if (form == 1)
    shape.insert(shape.begin(), random_.between(1, 2), leadingExtent);
  else if (form == 2)
    shape.insert(shape.begin() + random_.below(shape.size() + 1), 1);
  else if (form == 3)
    shape.erase(shape.begin() + random_.below(shape.size()));
  else if (form == 4)
    std::swap(shape.front(), random_.pick(shape));
  else
    shape[random_.below(shape.size())] = form == 5 ? 1 : subject_.drawExtent(random_);
  reshape(*leaf, shape);
}

void Editor::replaceExtent(int64_t from, int64_t to) {
  const bool alsoInArguments = from > 1 && random_.chance(80);
  // An extent of 1 is mostly there to broadcast, and unrelated to the others.
  const bool isEverywhere = from != 1 && random_.chance(80);
  for (const ValueId id : instance_.leaves()) {
    Datum& leaf = instance_.values[id];
    if (isInteger(leaf.dtype) &&
        (leaf.isArgument || (!leaf.isInput() && leaf.shape.size() <= 1 && random_.chance(50)))) {
      Numbers numbers = numbersOf(*leaf.data);
      if (alsoInArguments)
        std::ranges::replace(numbers, static_cast<double>(from), static_cast<double>(to));
      leaf.hold(makeTensor(leaf.dtype, leaf.shape, numbers));
      continue;
    }
    Shape shape = leaf.shape;
    for (int64_t& extent : shape)
      if (extent == from && (isEverywhere || random_.chance(50)))
        extent = to;
    if (shape != leaf.shape)
      reshape(leaf, shape);
  }
}

void Editor::changeExtent() {
  if (const Datum* leaf = anyLeaf(); leaf && !leaf->shape.empty()) {
    const int64_t from = random_.pick(leaf->shape);
    replaceExtent(from, random_.chance(10) ? 0 : subject_.drawExtent(random_));
  }
}

/// Where all extents are equal, a mix-up of axes or of operands still gives a valid graph.
void Editor::equalizeExtents() {
  const int64_t common = random_.oneOf({1, 2, 2, 3});
  for (const ValueId id : instance_.leaves()) {
    Datum& leaf = instance_.values[id];
    Shape shape = leaf.shape;
    std::ranges::replace_if(shape, [](int64_t extent) { return extent != 1; }, common);
    if (!leaf.isArgument && shape != leaf.shape)
      reshape(leaf, shape);
  }
}

void Editor::emptyAxis() {
  Datum* leaf = anyLeaf();
  if (!leaf || leaf->shape.empty())
    return;
  Shape shape = leaf->shape;
  random_.pick(shape) = 0;
  reshape(*leaf, shape);
}

/// Adds or removes the first axis of all leaves of one rank.
void Editor::changeRanks() {
  const Datum* model = anyLeaf();
  if (!model)
    return;
  const size_t rank = model->shape.size();
  const bool grows = rank == 0 || (rank < 5 && random_.chance(60));
  const int64_t extent = subject_.drawExtent(random_);
  for (const ValueId id : instance_.leaves()) {
    Datum& leaf = instance_.values[id];
    if (leaf.isArgument || leaf.shape.size() != rank || leaf.isInput() != model->isInput())
      continue;
    Shape shape = leaf.shape;
    if (grows)
      shape.insert(shape.begin(), extent);
    else
      shape.erase(shape.begin());
    reshape(leaf, shape);
  }
}

void Editor::replaceDType(DType from, DType to) {
  instance_.usualDType = to;
  for (Datum& datum : instance_.values) {
    if (datum.data && datum.dtype == from && !datum.isArgument)
      datum.hold(makeTensor(to, datum.shape, numbersOf(*datum.data)));
    if (!datum.isLeaf() && datum.statedDType == from && random_.chance(80))
      datum.statedDType = to;
  }
  for (Step& step : instance_.steps)
    for (Attribute& attribute : step.attributes)
      if (attribute.kind == ArgumentKind::DType && attribute.as<DType>() == from && random_.chance(80))
        attribute.value = toWord(to);
}

void Editor::changeDType() {
  if (const Datum* leaf = anyLeaf())
    replaceDType(leaf->dtype, subject_.drawDType(random_));
}

/// An argument may turn from an attribute into an operand, or back.
void Editor::moveToOpsets(Opsets opsets) {
  for (const Opsets::Import& import : instance_.opsets.imports)
    if (!opsets.versionOf(import.domain))
      opsets.imports.push_back(import);
  std::swap(instance_.opsets, opsets);
  for (Step& step : instance_.steps) {
    const OpSchema* from = subject_.schemaOf(step.op, opsets);
    const OpSchema* to = schemaOf(step);
    if (!from || !to || from == to)
      continue;
    for (const Parameter& old : llvm::reverse(from->parameters)) {
      const Parameter* now = to->find(old.name);
      const bool staysInPlace =
          old.storage == Storage::Operand && old.kind == ArgumentKind::Tensor && to->operandAt(old.position);
      if (staysInPlace || (now && now->storage == old.storage && now->name == old.name))
        continue;
      const std::optional<Numbers> numbers = instance_.argument(step, old);
      step.leaveOut(old);
      if (now && numbers)
        instance_.setArgument(step, *now, *numbers, subject_, random_);
    }
  }
}

void Editor::changeOpset() { moveToOpsets(subject_.drawOpsets(random_)); }

void Editor::changeAxisDeclaration() {
  Datum* chosen = anyLeaf();
  if (!chosen || !chosen->isInput() || chosen->shape.empty())
    return;
  if (random_.chance(5)) {
    chosen->hidesRank = !chosen->hidesRank;
    return;
  }
  const size_t axis = random_.below(chosen->shape.size());
  const int64_t extent = chosen->shape[axis];
  const char letter =
      random_.oneOf({'n', 'n', 'n', 'm', Datum::unknownAxis, Datum::fixedAxis, Datum::fixedAxis});
  const bool isEverywhere = random_.chance(50);
  for (Datum& datum : instance_.values) {
    if (!datum.isInput())
      continue;
    datum.axes.resize(datum.shape.size(), Datum::fixedAxis);
    for (size_t i = 0; i < datum.shape.size(); ++i)
      if (&datum == chosen ? i == axis : isEverywhere && datum.shape[i] == extent)
        datum.axes[i] = letter;
  }
}

/// What the input declares stays as it is, so the rule is likely to fire again.
bool Editor::resizeInput() {
  std::vector<ValueId> inputs = instance_.leaves();
  llvm::erase_if(inputs, [&](ValueId id) {
    const Datum& leaf = instance_.values[id];
    return !leaf.isInput() || leaf.isArgument || leaf.shape.empty();
  });
  if (inputs.empty())
    return false;
  Datum* input = &instance_.values[random_.pick(inputs)];
  Shape shape = input->shape;
  const size_t axis = random_.below(shape.size());
  // A swap keeps the number of elements, which is all that a RESHAPE checks.
  if (random_.chance(50))
    std::swap(shape[axis], random_.pick(shape));
  else
    shape[axis] = random_.oneOf({1, 1, 2, 3});

  // A file leaves all sizes to the caller, unless --input-shape has fixed them.
  const bool presumesAll = random_.chance(50);
  input->axes.resize(shape.size(), Datum::fixedAxis);
  for (auto [letter, stated, actual] : llvm::zip_equal(input->axes, input->shape, shape)) {
    if (letter != Datum::fixedAxis && letter != Datum::presumedAxis)
      continue;
    if (stated != actual && stated < 10)
      letter = static_cast<char>('0' + stated);
    else if (presumesAll)
      letter = Datum::presumedAxis;
  }
  reshape(*input, shape);
  return instance_.isResized();
}

void Editor::changeRole() {
  using enum Datum::Role;
  Datum* leaf = anyLeaf();
  if (!leaf || leaf->isAttribute)
    return;
  const bool hasDefault = subject_.guide.hasOwnRuntime() && random_.chance(15);
  leaf->role = hasDefault ? InputWithDefault : leaf->isInput() ? Constant : Input;
}

/// Only a property with a closed set of values can be made up. Others come from the guide and the examples.
void Editor::changeProperty() {
  const llvm::ArrayRef<Parameter> declared = subject_.rules.ruleSet->declaredProperties;
  const llvm::ArrayRef<Parameter> properties =
      !declared.empty() && random_.chance(50) ? declared : subject_.dialect.valueProperties();
  if (properties.empty())
    return changeAxisDeclaration();
  const Parameter& property = random_.pick(properties);
  const bool isFlag = property.kind == ArgumentKind::Bool && !findProperty(subject_.dialect, property.name);
  if (!isFlag && (!property.enumeration || property.kind != ArgumentKind::Str))
    return;
  Arena& arena = subject_.storage->arena();
  Datum& datum = random_.pick(instance_.values);
  if (!datum.isLeaf() && subject_.guide.isInferred(property.name.str()))
    return;
  llvm::SmallVector<const Attribute*, 4> kept;
  llvm::copy_if(datum.properties, std::back_inserter(kept),
                [&](const Attribute* each) { return each->name != property.name; });
  const Word word = isFlag ? toWord(random_.chance(50))
                           : toWord(Text::copy(arena, random_.pick(property.enumeration->members)));
  kept.push_back(new (arena.Allocate<Attribute>()) Attribute{property.name, property.kind, word});
  datum.properties = List<const Attribute*>::copy(arena, kept);
}

void Editor::roundLeaf() {
  Datum* leaf = anyLeaf();
  if (!leaf)
    return;
  Numbers numbers = numbersOf(*leaf->data);
  const bool isWholesale = random_.chance(50);
  for (const auto [index, number] : llvm::enumerate(numbers))
    if (isWholesale || random_.chance(50))
      number = std::abs(number) < 10 ? std::round(number) : static_cast<double>(index % 9 + 1);
  leaf->hold(makeTensor(leaf->dtype, leaf->shape, numbers));
}

void Editor::makePlain() {
  Datum* leaf = anyLeaf();
  const size_t form = random_.below(6);
  if (form == 0 || !leaf) {
    moveToOpsets(subject_.dialect.defaultOpsets());
    anyStep().isInFunction = false;
    instance_.unread.clear();
  } else if (form == 1) {
    replaceDType(leaf->dtype, DType::F32);
  } else if (form == 2) {
    leaf->axes.clear();
    leaf->hidesRank = false;
    leaf->role = leaf->isArgument || !leaf->isInput() ? Datum::Role::Constant : Datum::Role::Input;
  } else if (!leaf->shape.empty()) {
    const int64_t extent = random_.pick(leaf->shape);
    replaceExtent(extent, random_.between(1, extent - 1));
  }
}

} // namespace rulec::verify
