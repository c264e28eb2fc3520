#include "tools/verify/description.h"

namespace rulec::verify {
namespace {

Description withoutProperties(const Datum& datum) {
  return {.isOpen = false,
          .isConstant = datum.role == Datum::Role::Constant,
          .dtype = datum.dtype,
          .range = datum.range,
          .shape = datum.shape,
          .properties = {}};
}

std::optional<Word> wordFor(const Parameter& property, const Properties& properties, Arena& arena) {
  if (const auto numbers = properties.numbers.find(property.name.str()); numbers != properties.numbers.end())
    return makeArgument(property.kind, numbers->second, arena);
  const auto texts = properties.texts.find(property.name.str());
  return texts == properties.texts.end() ? std::nullopt : makeTexts(property.kind, texts->second, arena);
}

/// Those that rule files declare stay.
void giveProperties(Datum& datum, const Properties& properties, const Subject& subject) {
  Arena& arena = subject.storage->arena();
  llvm::SmallVector<const Attribute*, 4> all;
  llvm::copy_if(datum.properties, std::back_inserter(all),
                [&](const Attribute* each) { return !findProperty(subject.dialect, each->name); });
  for (const Parameter& property : subject.dialect.valueProperties())
    if (const std::optional<Word> word = wordFor(property, properties, arena))
      all.push_back(new (arena.Allocate<Attribute>()) Attribute{property.name, property.kind, *word});
  datum.properties = List<const Attribute*>::copy(arena, all);
}

void giveToLeaf(Datum& leaf, const Description& description, const Subject& subject, Random& random) {
  giveProperties(leaf, description.properties, subject);
  if (description.dtype == leaf.dtype && description.range == leaf.range)
    return;
  leaf.range = description.range;
  leaf.fill(description.dtype, Shape(leaf.shape), subject.palette, random);
}

void giveToResult(Datum& result, const Description& description, const Subject& subject) {
  giveProperties(result, description.properties, subject);
  result.statedDType = description.dtype;
  result.statedShape = description.shape;
}

} // namespace

Description descriptionOf(const Datum& datum, const Value& built) {
  Description description = withoutProperties(datum);
  auto& [numbers, texts] = description.properties;
  for (const Attribute* property : built.properties) {
    const llvm::StringRef name = property->name.str();
    if (!findProperty(built.producer()->graph()->model().dialect(), property->name))
      continue;
    if (property->kind == ArgumentKind::Str)
      texts[name] = {property->as<Text>().str().str()};
    else if (property->kind != ArgumentKind::Strs)
      numbers[name] = numbersOf(property->kind, property->value);
    else
      for (const Text text : property->as<List<Text>>())
        texts[name].push_back(text.str().str());
  }
  return description;
}

void describeStep(Sketch& sketch, const Step& step, Instance& instance, const Builder& builder,
                  const Subject& subject, Random& random) {
  llvm::SmallVector<Description, 4> operands(step.operands.size());
  for (auto [id, description] : llvm::zip_equal(step.operands, operands)) {
    if (id == noValue)
      continue;
    const Datum& datum = instance.values[id];
    const Value* built = builder.find(id);
    description = built ? descriptionOf(datum, *built) : withoutProperties(datum);
    description.isOpen = !built && datum.data && !datum.isArgument;
  }
  llvm::SmallVector<Description, 1> results(step.results.size());
  for (Description& result : results)
    result.isOpen = true;

  subject.guide.describe(sketch, operands, results);
  for (const auto [id, description] : llvm::zip_equal(step.operands, operands))
    if (description.isOpen)
      giveToLeaf(instance.values[id], description, subject, random);
  for (const auto [id, description] : llvm::zip_equal(step.results, results))
    giveToResult(instance.values[id], description, subject);
}

} // namespace rulec::verify
