// The changes to the ops of an instance and to how they are joined, and the choice among all changes.
#include "tools/verify/editor.h"
#include "tools/verify/skeleton.h"

namespace rulec::verify {
namespace {

using Edit = void (Editor::*)();

Edit chooseEdit(std::initializer_list<std::pair<Edit, unsigned>> weighted, Random& random) {
  size_t ticket = random.below(llvm::sum_of(llvm::make_second_range(weighted)));
  for (const auto& [edit, weight] : weighted) {
    if (ticket < weight)
      return edit;
    ticket -= weight;
  }
  llvm_unreachable("the ticket is less than the sum");
}

} // namespace

void Editor::mutate() {
  const bool hasProperties = !subject_.dialect.valueProperties().empty();
  if (hasProperties && random_.chance(8))
    return redescribeStep();
  (this->*chooseEdit({{&Editor::resketchStep, 16},     {&Editor::nudgeArgument, 12},
                      {&Editor::redrawLeaf, 6},        {&Editor::nudgeLeaf, 7},
                      {&Editor::dropArgument, 3},      {&Editor::changeShape, 12},
                      {&Editor::changeExtent, 8},      {&Editor::changeRanks, 4},
                      {&Editor::changeDType, 8},       {&Editor::changeOpset, 5},
                      {&Editor::changeRole, 4},        {&Editor::changeAxisDeclaration, 9},
                      {&Editor::changeProperty, 2},    {&Editor::changeOp, 3},
                      {&Editor::changeExposure, 3},    {&Editor::addReader, 2},
                      {&Editor::addProducer, 1},       {&Editor::duplicateStep, 1},
                      {&Editor::removeStep, 3},        {&Editor::rewireOperand, 2},
                      {&Editor::swapOperands, 2},      {&Editor::changeOperandCount, 2},
                      {&Editor::changeResultCount, 1}, {&Editor::imitateStep, 3},
                      {&Editor::moveIntoFunction, 1},  {&Editor::addUnreadConstant, 1},
                      {&Editor::plantExtreme, 4},      {&Editor::equalizeExtents, 4},
                      {&Editor::emptyAxis, 2}},
                     random_))();
}

void Editor::simplify() {
  (this->*chooseEdit({{&Editor::makePlain, 8},
                      {&Editor::removeStep, 3},
                      {&Editor::dropArgument, 3},
                      {&Editor::roundLeaf, 3},
                      {&Editor::changeShape, 3},
                      {&Editor::changeRanks, 1},
                      {&Editor::changeOperandCount, 1},
                      {&Editor::changeExposure, 1},
                      {&Editor::mutate, 3}},
                     random_))();
}

Name Editor::anyOp() {
  return random_.pick(subject_.patternOps.empty() || random_.chance(30) ? subject_.commonOps
                                                                        : subject_.patternOps);
}

void Editor::replaceReads(ValueId from, ValueId to) {
  for (Step& step : instance_.steps)
    std::ranges::replace(step.operands, from, to);
}

void Editor::resketchStep() { anyStep().resketch = random_.oneOf({85, 70, 70, 40, 0}); }

void Editor::redescribeStep() { anyStep().wantsDescription = true; }

/// Rules often ask that two steps of one op be alike.
void Editor::imitateStep() {
  const Step& model = anyStep();
  for (Step& step : instance_.steps) {
    if (&step == &model || step.op != model.op || step.operands.size() != model.operands.size())
      continue;
    step.attributes = model.attributes;
    step.weights = model.weights;
    for (const auto [id, other] : llvm::zip(step.operands, model.operands))
      if (id != noValue && other != noValue && instance_.values[id].data && instance_.values[other].data)
        instance_.values[id] = instance_.values[other];
  }
}

void Editor::changeOp() {
  Step& step = anyStep();
  step.op = anyOp();
  step.resketch = 85;
}

/// Or out again.
void Editor::moveIntoFunction() {
  Step& step = anyStep();
  step.isInFunction = !step.isInFunction && !subject_.guide.functionDomain().empty();
}

/// Or takes away the one that is there.
void Editor::addUnreadConstant() {
  const Datum* model = anyLeaf();
  if (!model || !instance_.unread.empty())
    return instance_.unread.clear();
  instance_.unread.push_back(instance_.values.size());
  instance_.values.emplace_back(Datum(*model)).role = Datum::Role::Constant;
}

void Editor::changeExposure() {
  using enum Datum::Exposure;
  const Step& step = anyStep();
  if (step.results.empty())
    return;
  Datum::Exposure& exposure = instance_.values[random_.pick(step.results)].exposure;
  exposure = exposure != IfUnread      ? IfUnread
             : step.results.size() > 1 ? random_.oneOf({Always, Never})
                                       : Always;
}

void Editor::addReader() {
  const Step& step = anyStep();
  const llvm::ArrayRef<ValueId> values = random_.chance(70) ? llvm::ArrayRef(step.results) : step.operands;
  const Name identity = subject_.dialect.identityOp();
  // Another op could magnify a change of rounding, and so refute a rule that is right.
  if (!identity && subject_.info().changesRounding)
    return changeExposure();
  const Name op = identity && (subject_.info().changesRounding || random_.chance(50)) ? identity : anyOp();
  if (!values.empty())
    instance_.steps.push_back(blankStep(op, random_.pick(values), instance_, subject_));
}

void Editor::addProducer() {
  const std::vector<ValueId> leaves = instance_.leaves();
  if (leaves.empty())
    return;
  const ValueId leaf = random_.pick(leaves);
  Step step = blankStep(anyOp(), leaf, instance_, subject_);
  step.resketch = 85;
  replaceReads(leaf, step.results.front());
  instance_.steps.insert(instance_.steps.begin(), std::move(step));
}

/// The copy may read copies of the constants, or differ a little.
void Editor::duplicateStep() {
  Step copy = anyStep();
  if (!copy.blocks.empty())
    return;
  for (ValueId& result : copy.results)
    result = instance_.add(Datum::Role::Result);
  for (ValueId& operand : copy.operands) {
    if (operand == noValue || instance_.values[operand].role != Datum::Role::Constant || random_.chance(40))
      continue;
    instance_.values.push_back(Datum(instance_.values[operand]));
    operand = instance_.values.size() - 1;
  }
  if (random_.chance(30))
    copy.resketch = 85;
  instance_.steps.push_back(std::move(copy));
}

/// Its readers get its first operand, or a new input.
void Editor::removeStep() {
  if (instance_.steps.size() == 1)
    return;
  const auto position = instance_.steps.begin() + random_.below(instance_.steps.size());
  const Step step = std::move(*position);
  instance_.steps.erase(position);
  for (const ValueId result : step.results) {
    if (step.operand(0) != noValue && random_.chance(40)) {
      replaceReads(result, step.operand(0));
      continue;
    }
    Datum& datum = instance_.values[result];
    datum.role = Datum::Role::Input;
    datum.hold(subject_.palette.draw(datum.dtype, datum.shape, {}, Palette::Style::Plain, random_));
  }
}

/// To what an earlier step reads or gives, or to a leaf of its own.
void Editor::rewireOperand() {
  const size_t index = random_.below(instance_.steps.size());
  Step& step = instance_.steps[index];
  if (step.operands.empty())
    return;
  ValueId& operand = random_.pick(step.operands);
  const Step& other = instance_.steps[random_.below(index + 1)];
  const llvm::ArrayRef<ValueId> values =
      &other == &step || random_.chance(50) ? llvm::ArrayRef(other.operands) : other.results;
  if (!values.empty() && random_.chance(70)) {
    operand = random_.pick(values);
  } else {
    operand = instance_.add(random_.oneOf({Datum::Role::Input, Datum::Role::Constant}));
    step.resketch = 85;
  }
}

void Editor::swapOperands() {
  if (Step& step = anyStep(); step.operands.size() > 1)
    std::swap(step.operands.front(), step.operands[random_.between(1, std::ssize(step.operands) - 1)]);
}

void Editor::changeOperandCount() {
  Step& step = anyStep();
  const OpSchema* schema = schemaOf(step);
  if (!schema || step.operands.empty() || !schema->operandAt(schema->operandCount))
    return;
  auto* const position = step.operands.begin() + random_.below(step.operands.size());
  if (step.operands.size() > 1 && random_.chance(50)) {
    step.operands.erase(position);
  } else if (step.operands.size() < 6) {
    step.operands.insert(position + random_.below(2), noValue);
    step.resketch = 85;
  }
}

void Editor::changeResultCount() {
  Step& step = anyStep();
  const OpSchema* schema = schemaOf(step);
  if (schema && schema->resultAt(step.results.size()) && step.results.size() < 4 && random_.chance(60))
    step.results.push_back(instance_.add(Datum::Role::Result));
  else if (step.results.size() > 1)
    step.results.pop_back();
}

} // namespace rulec::verify
