#include "tools/verify/skeleton.h"

#include "compiler/check/program.h"

namespace rulec::verify {
namespace {

using check::Instruction;
using check::Slot;

class Skeleton {
public:
  Skeleton(const check::Variant& variant, Instance& instance, const Subject& subject, Random& random)
      : variant_(variant), instance_(instance), subject_(subject), random_(random) {}

  void addOps(Name rootOp = {}) {
    for (const check::OpPattern& op : llvm::reverse(variant_.ops)) {
      const bool takesIt =
          rootOp && &op == &variant_.ops.front() && (op.ops.empty() || llvm::is_contained(op.ops, rootOp));
      add(op, takesIt ? rootOp : chooseOp(op));
    }
    for (const check::EachPattern& each : variant_.eachPatterns)
      if (each.readers)
        addReaders(each);
  }

private:
  /// Besides the lead, which reads the first element of a list.
  void addReaders(const check::EachPattern& each) {
    auto sources = bound_.lookup(each.readers->source);
    if (sources.empty())
      return;
    if (each.readers->source == variant_.resolve(each.readers->read))
      sources.resize(random_.oneOf({1, 2, 2, 2, 3, 3, 4}), sources.front());
    for (const ValueId source : llvm::drop_begin(sources)) {
      const check::Variant& variant = random_.pick(each.variants);
      Skeleton reader(variant, instance_, subject_, random_);
      for (const check::LocalId local : variant.given)
        if (const auto values = bound_.find(variant_.resolve(local)); values != bound_.end())
          reader.bound_[local] = values->second;
      reader.bound_[each.readers->read] = {source};
      reader.addOps();
    }
  }

  void add(const check::OpPattern& pattern, Name op) {
    if (op == pseudoOp(NodeKind::Constant)) {
      const ValueId constant = instance_.add(Datum::Role::Constant);
      instance_.steps.push_back(blankStep(random_.pick(subject_.commonOps), constant, instance_, subject_));
      return;
    }
    Step step;
    step.op = op;
    step.resketch = 0;
    step.named.assign(pattern.named.begin(), pattern.named.end());
    step.takesOtherAttributes = !variant_.tests(Instruction::OtherAttributesAreDefault, pattern.node);
    step.takesOtherOperands = !variant_.tests(Instruction::OtherOperandsAreDefault, pattern.node);
    if (const OpSchema* schema = subject_.schemaOf(op, instance_.opsets)) {
      for (const Slot& slot : pattern.operands)
        addOperands(slot, &slot == &pattern.operands.back(), *schema, step);
      for (const Slot& slot : pattern.results)
        addResults(slot, *schema, step);
    }
    instance_.steps.push_back(std::move(step));
  }

  /// `f@Set(f(x))` wants one op twice.
  Name chooseOp(const check::OpPattern& pattern) {
    const llvm::ArrayRef<Name> options = pattern.ops.empty() ? subject_.commonOps : pattern.ops;
    if (!instance_.steps.empty() && random_.chance(40))
      if (const Name earlier = random_.pick(instance_.steps).op; llvm::is_contained(options, earlier))
        return earlier;
    return random_.pick(options);
  }

  /// A leaf, unless the slot has a pattern for each of its values.
  ValueId addValue(const Slot& slot, Datum::Role role) {
    for (const check::EachPattern& each : variant_.eachPatterns) {
      if (each.readers || variant_.resolve(each.list) != variant_.resolve(slot.local))
        continue;
      const check::Variant& variant = random_.pick(each.variants);
      Skeleton inner(variant, instance_, subject_, random_);
      inner.addOps();
      if (const auto element = inner.bound_.lookup(variant.resolve(*variant.subject)); !element.empty())
        return element.front();
    }
    return instance_.add(role);
  }

  void addOperands(const Slot& slot, bool isLast, const OpSchema& schema, Step& step) {
    if (const auto list = bound_.lookup(variant_.wholeOf(slot.local)); !list.empty())
      bound_.try_emplace(slot.local, 1, list.front());
    const auto [bound, isNew] = bound_.try_emplace(variant_.resolve(slot.local));
    const Parameter* parameter = schema.operandAt(step.operands.size());
    if (isNew && parameter) {
      const bool isRun = slot.kind == Slot::Star && parameter->presence == Presence::Variadic;
      size_t count = isRun ? random_.oneOf({0, 1, 1, 2, 2, 3}) : slot.kind == Slot::One;
      // A star in front of other operands may push those into any later place. What a last one takes is
      // sketched.
      if (slot.kind == Slot::Star && !isRun && !isLast)
        count = random_.between(0, int64_t{schema.operandCount} - std::ssize(step.operands) - 1);
      const unsigned constant = variant_.tests(Instruction::IsConst, slot.local) ? 100
                                : parameter->kind != ArgumentKind::Tensor        ? 90
                                : parameter->position > 0                        ? 50
                                                                                 : 12;
      for (; count > 0; --count)
        bound->second.push_back(
            addValue(slot, random_.chance(constant) ? Datum::Role::Constant : Datum::Role::Input));
      if (slot.kind == Slot::Optional)
        bound->second.push_back(noValue);
    }
    llvm::append_range(step.operands, bound->second);
    step.listedOperands = step.operands.size();
  }

  void addResults(const Slot& slot, const OpSchema& schema, Step& step) {
    auto& bound = bound_[variant_.resolve(slot.local)];
    while (const ResultSchema* result = schema.resultAt(step.results.size())) {
      const bool isNeeded = result->presence == Presence::Required || step.results.empty();
      if (slot.kind != Slot::One && !isNeeded &&
          !random_.chance(result->presence == Presence::Variadic ? 55 : 30))
        return;
      bound.push_back(step.results.emplace_back(instance_.add(Datum::Role::Result)));
      if (slot.kind != Slot::Star)
        return;
    }
  }

  const check::Variant& variant_;
  Instance& instance_;
  const Subject& subject_;
  Random& random_;
  llvm::DenseMap<check::LocalId, llvm::SmallVector<ValueId, 2>> bound_;
};

} // namespace

Instance drawSkeleton(const Subject& subject, Random& random, Name rootOp) {
  Instance instance;
  instance.opsets = subject.drawOpsets(random);
  instance.usualDType = subject.drawDType(random);
  // With equal extents, a mix-up of axes gives the right shape.
  const bool isCube = random.chance(20);
  Shape& shape = instance.usualShape;
  for (int rank = random.oneOf({0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5}); rank > 0; --rank)
    shape.push_back(isCube && !shape.empty() ? shape.back() : subject.drawExtent(random));
  Skeleton(random.pick(subject.rules.program->rules[subject.index].variants), instance, subject, random)
      .addOps(rootOp);
  return instance;
}

Step blankStep(Name op, llvm::ArrayRef<ValueId> operands, Instance& instance, const Subject& subject) {
  Step step;
  step.op = op;
  step.resketch = 0;
  step.operands.assign(operands.begin(), operands.end());
  const OpSchema* schema = subject.schemaOf(op, instance.opsets);
  do
    step.results.push_back(instance.add(Datum::Role::Result));
  while (schema && step.results.size() < schema->results.size() &&
         !schema->allowsResultCount(step.results.size()));
  return step;
}

} // namespace rulec::verify
