// The changes that aim at one test of a rule.
#include "tools/verify/editor.h"

namespace rulec::verify {

Numbers Editor::adjusted(Numbers current, const Hint& hint) {
  Numbers wanted = hint.numbers;
  if (wanted.empty())
    return wanted;
  if (hint.relation == Hint::Relation::Near) {
    const bool isWhole = wanted[0] == static_cast<double>(saturate(wanted[0]));
    random_.pick(wanted) += random_.oneOf({-1, 0, 1}) * (isWhole && random_.chance(85) ? 1 : 0.002);
  }
  const int64_t size = std::ssize(current);
  if (hint.isLength) {
    current.resize(std::clamp<int64_t>(saturate(wanted[0]), 0, 8), current.empty() ? 1 : current.back());
  } else if (hint.index && -size <= *hint.index && *hint.index < size) {
    current[(*hint.index + size) % size] = wanted[0];
  } else if (hint.isFill || (hint.index && size > 0)) {
    std::ranges::fill(current, wanted[0]);
  } else {
    return wanted;
  }
  return current;
}

void Editor::followArgument(const Hint& hint) {
  Step* step = instance_.producerOf(hint.value);
  const OpSchema* schema = step ? schemaOf(*step) : nullptr;
  const Parameter* parameter = schema ? schema->find(hint.argument) : nullptr;
  if (!parameter || parameter->storage == Storage::Missing)
    return changeOpset();

  const std::optional<Numbers> current = instance_.argument(*step, *parameter);
  const ValueId operand =
      parameter->storage == Storage::Operand ? step->operand(parameter->position) : noValue;
  if (hint.relation == Hint::Relation::Toggle) {
    if (operand != noValue && instance_.values[operand].isInput())
      instance_.values[operand].role = Datum::Role::Constant;
    else if (current && parameter->presence == Presence::Optional)
      step->leaveOut(*parameter);
    else
      step->resketch = 50;
  } else if (parameter->kind == ArgumentKind::Str && hint.relation == Hint::Relation::Equal) {
    step->setAttribute(
        {parameter->name, parameter->kind, toWord(Text::copy(subject_.storage->arena(), hint.text))});
  } else if (parameter->kind == ArgumentKind::Str || (!current && hint.index)) {
    step->resketch = 70;
  } else {
    instance_.setArgument(*step, *parameter, adjusted(current.value_or(Numbers()), hint), subject_, random_);
  }
}

void Editor::followShape(const Hint& hint) {
  Datum& datum = instance_.values[hint.value];
  Shape shape(llvm::map_range(adjusted(Numbers(datum.shape.begin(), datum.shape.end()), hint), saturate));
  if (hint.isLength && shape.size() > datum.shape.size() && random_.chance(50))
    for (int64_t& extent : llvm::drop_begin(shape, datum.shape.size()))
      extent = subject_.drawExtent(random_);
  if (!countElements(shape))
    return;
  if (datum.data && (hint.isLength || random_.chance(70)))
    return reshape(datum, shape);

  const auto [from, to] = std::ranges::mismatch(datum.shape, shape);
  if (shape.size() == datum.shape.size() && to != shape.end() && random_.chance(60))
    return replaceExtent(*from, *to);
  // The shape of a result mostly follows from that of an operand, or from an argument that spells it.
  Step* step = instance_.producerOf(hint.value);
  if (!step || step->operands.empty())
    return;
  const ValueId operand = random_.pick(step->operands);
  if (operand == noValue || random_.chance(25)) {
    step->resketch = 50;
  } else if (Datum& source = instance_.values[operand]; source.isArgument) {
    source.hold(makeTensor(source.dtype, std::ssize(shape), Numbers(shape.begin(), shape.end())));
  } else {
    Hint upstream;
    upstream.value = operand;
    upstream.numbers.assign(shape.begin(), shape.end());
    followShape(upstream);
  }
}

void Editor::follow(const Hint& hint) {
  Datum& datum = instance_.values[hint.value];
  switch (hint.part) {
  case Hint::Part::None:
    return;
  case Hint::Part::Argument:
    return followArgument(hint);
  case Hint::Part::Shape:
    return followShape(hint);
  case Hint::Part::Elements:
    if (datum.data) {
      const Numbers numbers = adjusted(numbersOf(*datum.data), hint);
      const bool isResized = datum.shape.size() == 1 && !hint.isFill;
      // A fraction needs a float to hold it.
      if (!isFloat(datum.dtype) && !numbers.empty() &&
          numbers[0] != static_cast<double>(saturate(numbers[0])))
        replaceDType(datum.dtype, DType::F32);
      datum.hold(makeTensor(datum.dtype, isResized ? Shape{std::ssize(numbers)} : datum.shape, numbers));
    }
    return;
  case Hint::Part::DType: {
    const bool isWanted = hint.relation == Hint::Relation::Equal && hint.numbers.size() == 1;
    const std::optional<Word> dtype =
        makeArgument(ArgumentKind::DType, hint.numbers, subject_.storage->arena());
    return replaceDType(datum.dtype, isWanted ? fromWord<DType>(*dtype) : subject_.drawDType(random_));
  }
  case Hint::Part::Constness:
    if (datum.isLeaf())
      datum.role = Datum::Role::Constant;
    return;
  case Hint::Part::Identity:
    if (hint.other != noValue)
      replaceReads(hint.value, hint.other);
    return;
  }
}

} // namespace rulec::verify
