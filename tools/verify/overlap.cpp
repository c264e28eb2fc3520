#include "tools/verify/overlap.h"

#include "tools/verify/skeleton.h"

namespace rulec::verify {
namespace {

/// Edits in a row without progress. Most pairs of rules exclude each other, so a climb must give up soon.
constexpr unsigned patience = 4;

/// Adds to one skeleton what another asks of the operands of their last steps, which are their roots.
class Overlay {
public:
  Overlay(Instance& base, Instance other, const Subject& subject, Random& random)
      : base_(base), other_(std::move(other)), subject_(subject), random_(random) {}

  /// False if they have different ops in one place.
  bool run() {
    if (base_.steps.empty() || other_.steps.empty() || !merge(base_.steps.back(), other_.steps.back()))
      return false;
    // They read only leaves and each other, so they can run first.
    base_.steps.insert(base_.steps.begin(), added_.begin(), added_.end());
    return true;
  }

private:
  bool merge(Step& ours, const Step& theirs) {
    if (ours.op != theirs.op)
      return false;
    llvm::SmallVector<ValueId, 4> wanted = theirs.operands;
    const OpSchema* schema = subject_.schemaOf(ours.op, base_.opsets);
    if (schema && schema->isCommutative && wanted.size() == 2 && random_.chance(50))
      std::swap(wanted[0], wanted[1]);
    llvm::append_range(ours.named, theirs.named);
    ours.takesOtherAttributes &= theirs.takesOtherAttributes;
    ours.takesOtherOperands &= theirs.takesOtherOperands;

    for (const auto [position, id] : llvm::enumerate(wanted)) {
      if (id == noValue)
        continue;
      const ValueId operand = ours.operand(position);
      const Step* theirProducer = other_.producerOf(id);
      if (Step* producer = operand == noValue ? nullptr : base_.producerOf(operand)) {
        if (theirProducer && !merge(*producer, *theirProducer))
          return false;
      } else if (operand == noValue || theirProducer) {
        ours.setOperand(position, copy(id));
        ours.listedOperands = std::max(ours.listedOperands, position + 1);
      } else if (other_.values[id].role == Datum::Role::Constant && base_.values[operand].isLeaf()) {
        base_.values[operand].role = Datum::Role::Constant;
      }
    }
    return true;
  }

  ValueId copy(ValueId id) {
    if (copies_.contains(id))
      return copies_.at(id);
    const Step* producer = other_.producerOf(id);
    if (!producer)
      return copies_[id] = base_.add(other_.values[id].role);
    Step step = *producer;
    for (ValueId& operand : step.operands)
      operand = operand == noValue ? noValue : copy(operand);
    for (ValueId& result : step.results) {
      const ValueId original = std::exchange(result, base_.add(Datum::Role::Result));
      copies_[original] = result;
    }
    added_.push_back(std::move(step));
    return copies_.at(id);
  }

  Instance& base_;
  Instance other_;
  const Subject& subject_;
  Random& random_;
  llvm::DenseMap<ValueId, ValueId> copies_;
  std::vector<Step> added_;
};

} // namespace

std::optional<Instance> OverlapSearch::drawBoth(const Subject& base, const Subject& other) {
  if (base.commonOps.empty())
    return std::nullopt;
  const llvm::ArrayRef<Name> ops = rootOps_.empty() ? llvm::ArrayRef(base.commonOps) : rootOps_;
  const Name root = random_.pick(ops);
  Instance instance = drawSkeleton(base, random_, root);
  const bool fit = Overlay(instance, drawSkeleton(other, random_, root), base, random_).run();
  return fit ? std::optional(std::move(instance)) : std::nullopt;
}

std::optional<Instance> OverlapSearch::next() {
  const size_t leader = tries_++ % 2;
  const Subject& subject = *subjects_[leader];
  std::optional<Instance> instance = drawBoth(subject, *subjects_[1 - leader]);
  if (!instance)
    return std::nullopt;
  // A test has met its rule's guards already, which may take a long climb.
  if (!subject.examples.empty() && random_.chance(40))
    instance = instanceOf(*random_.pick(subject.examples), subject, random_);
  for (const size_t side : {leader, 1 - leader, leader}) {
    std::optional<Find> find = searches_[side].climbFrom(std::move(*instance), patience);
    if (!find)
      return std::nullopt;
    instance = std::move(find->instance);
  }
  return instance;
}

} // namespace rulec::verify
