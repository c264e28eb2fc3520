#include "tools/verify/subject.h"

#include "compiler/check/program.h"
#include "runtime/engine/bodies/expander.h"
#include "tools/test/examples.h"

#include <llvm/ADT/SmallPtrSet.h>

#include <array>

namespace rulec::verify {
namespace {

using enum DType;

template <typename T> void addOnce(std::vector<T>& list, const T& element) {
  if (!llvm::is_contained(list, element))
    list.push_back(element);
}

void mineWord(const check::Type& type, Word word, Subject& subject) {
  if (type.is(check::Type::Int))
    addOnce(subject.palette.literals, static_cast<double>(fromWord<int64_t>(word)));
  else if (type.is(check::Type::Float))
    addOnce(subject.palette.literals, fromWord<double>(word));
  else if (type.is(check::Type::DType))
    addOnce(subject.dtypes, fromWord<DType>(word));
}

/// An option counts as the literal that it is set to.
void mineOption(const check::Expr& read, Subject& subject) {
  const OptionValues values =
      llvm::cantFail(resolveOptions(subject.rules.program->options, subject.settings));
  const Word word = values.words.at(fromWord<Name>(read.operands[0].word).id());
  if (!read.type.is(check::Type::List))
    return mineWord(read.type, word, subject);
  for (const Word element : fromWord<List<Word>>(word))
    mineWord(read.type.element(), element, subject);
}

void noteInstructions(const check::Expr& expr, Subject& subject) {
  using enum check::Instruction;
  subject.readsNames |= expr.calls(ValueName);
  subject.readsProperties |= expr.calls(Property);
  subject.readsFixedShapes |= expr.calls(FixedShape) && subject.guide.letsCallersResize();
  subject.replacesInputs |= expr.calls(ReplaceInput);
  subject.replacesOutputs |= expr.calls(ReplaceOutput);
}

void mineText(const check::Expr& expr, Subject& subject) {
  if (expr.kind == check::Expr::Constant && expr.type.is(check::Type::Str))
    addOnce(subject.texts, expr.text);
}

void mineLiterals(const check::Expr& root, Subject& subject,
                  llvm::SmallPtrSetImpl<const check::Function*>& seen) {
  root.walk([&](const check::Expr& expr) {
    if (expr.kind == check::Expr::Invoke && seen.insert(expr.function).second)
      mineLiterals(expr.function->body, subject, seen);
    else if (expr.kind == check::Expr::Constant)
      mineWord(expr.type, expr.word, subject);
    else if (expr.calls(check::Instruction::Option))
      mineOption(expr, subject);
    mineText(expr, subject);
    noteInstructions(expr, subject);
  });
}

/// Such a pattern is a test of how the text begins, and then a step for each hole and what follows it.
void mineTextsWithHoles(llvm::ArrayRef<check::Step> steps, Subject& subject) {
  using enum check::Instruction;
  std::vector<std::string> texts;
  for (const check::Step& step : steps) {
    const auto calls = [&](check::Instruction instruction) { return step.value.calls(instruction); };
    if (calls(IsFramedBy))
      texts.push_back(step.value.operands[1].text);
    else if (!texts.empty() && llvm::any_of(std::array{TextEnds, TermEnds, IntEnds, FloatEnds}, calls))
      texts.back() += "{}" + step.value.operands[2].text;
  }
  for (const std::string& text : texts)
    addOnce(subject.texts, text);
}

void minePattern(llvm::ArrayRef<check::Variant> variants, Subject& subject,
                 llvm::SmallPtrSetImpl<const check::Function*>& seen) {
  for (const check::Variant& variant : variants) {
    for (const check::Step& step : variant.steps)
      mineLiterals(step.value, subject, seen);
    mineTextsWithHoles(variant.steps, subject);
    for (const check::OpPattern& op : variant.ops)
      for (const Name name : op.ops)
        addOnce(subject.patternOps, name);
    for (const check::EachPattern& each : variant.eachPatterns)
      minePattern(each.variants, subject, seen);
  }
}

std::vector<std::unique_ptr<Model>> readExamples(const Examples& tests, unsigned rule) {
  std::vector<std::unique_ptr<Model>> examples;
  for (const ast::Test* test : tests.testsOf(rule))
    if (std::unique_ptr<Model> model = tests.graphOf(*test, rule))
      examples.push_back(std::move(model));
  return examples;
}

} // namespace

Subject::Subject(const CompiledRules& compiled, size_t ruleIndex, const OpGuide& opGuide,
                 const Examples& tests, OptionSettings ofRules)
    : rules(compiled), dialect(*compiled.dialect), index(ruleIndex), guide(opGuide),
      settings(std::move(ofRules)), examples(readExamples(tests, ruleIndex)), storage(createModel()) {
  const check::Rule& rule = rules.program->rules[index];
  palette.isModerate = info().changesRounding;
  llvm::SmallPtrSet<const check::Function*, 8> seen;
  for (const check::Step& step : rule.body)
    mineLiterals(step.value, *this, seen);
  minePattern(rule.variants, *this, seen);
  for (const check::Function& function : rules.program->functions)
    function.body.walk([&](const check::Expr& expr) { mineText(expr, *this); });

  const std::vector<llvm::StringRef> common = guide.commonOps();
  for (const llvm::StringRef name : common.empty() ? dialect.opNames() : common)
    commonOps.emplace_back(name);
  if (commonOps.empty())
    for (const OpSchema& declared : rules.ruleSet->declaredOps)
      commonOps.push_back(declared.name);
  const auto lacks = [&](Name op) { return lacksBody(op); };
  if (!llvm::all_of(commonOps, lacks))
    llvm::erase_if(commonOps, lacks);
}

std::unique_ptr<Model> Subject::createModel() const {
  auto model = std::make_unique<Model>(dialect, rules.limits);
  model->declare(rules.ruleSet->bodies);
  llvm::cantFail(model->declareProperties(rules.ruleSet->declaredProperties));
  return model;
}

bool Subject::runsAsBody(Name op) const {
  return !guide.hasOwnRuntime() || (!rules.ruleSet->bodies.of(op).empty() && bodies::hasBody(*storage, op));
}

bool Subject::lacksBody(Name op) const { return !guide.hasOwnRuntime() && !bodies::hasBody(*storage, op); }

bool Subject::isWeights(Name op, const Attribute& attribute) const {
  if (attribute.kind != ArgumentKind::Tensor || !runsAsBody(op))
    return false;
  const OpSchema* schema = schemaOf(op, dialect.defaultOpsets());
  return schema && schema->find(attribute.name) && isFloat(attribute.as<const Tensor*>()->dtype());
}

bool Subject::changesJumps() const { return rules.program->rules[index].changesJumps; }

const OpSchema* Subject::schemaOf(Name op, const Opsets& opsets) const {
  if (const OpSchema* schema = dialect.schemaAt(op, opsets))
    return schema;
  for (const OpSchema& declared : rules.ruleSet->declaredOps)
    if (declared.name == op)
      return &declared;
  return nullptr;
}

DType Subject::drawDType(Random& random) const {
  if (!dtypes.empty() && random.chance(20))
    return random.pick(dtypes);
  const llvm::ArrayRef<DType> usual = guide.usualDTypes();
  return random.chance(4) ? drawRareDType(random) : random.pick(usual);
}

DType Subject::drawRareDType(Random& random) { return random.oneOf({BF16, U16, U64, F8E4M3FN, F8E5M2}); }

DType Subject::drawDType(DTypeSet allowed, DType preferred, Random& random) const {
  for (int tries = 0; tries < 40 && !allowed.contains(preferred); ++tries)
    preferred = drawDType(random);
  if (allowed.contains(preferred))
    return preferred;
  for (const DType dtype : allDTypes())
    if (allowed.contains(dtype))
      return dtype;
  return Unknown;
}

int64_t Subject::drawExtent(Random& random) const {
  if (!palette.literals.empty() && random.chance(5))
    if (const int64_t extent =
            saturate(std::clamp(random.pick(palette.literals), -2.0, 2048.0)) + random.between(-1, 1);
        extent > 0 && extent <= 1025)
      return extent;
  return random.chance(2) ? 0 : random.oneOf({1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6});
}

Opsets Subject::drawOpsets(Random& random) const {
  Opsets opsets = dialect.defaultOpsets();
  const std::vector<int64_t> versions = guide.opsets();
  for (Opsets::Import& import : opsets.imports)
    if (!import.domain && !versions.empty() && random.chance(65))
      import.version = random.pick(versions);
  return opsets;
}

} // namespace rulec::verify
