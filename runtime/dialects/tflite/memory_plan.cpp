#include "runtime/dialects/tflite/memory_plan.h"

#include "runtime/support/error.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::tflite_format {
namespace {

constexpr size_t headerSize = 3;
constexpr int64_t unplanned = -1;

llvm::SmallVector<int64_t> tensorsOf(const Table& op) {
  llvm::SmallVector<int64_t> tensors = op.scalars("inputs").integers();
  llvm::append_range(tensors, op.scalars("outputs").integers());
  llvm::erase(tensors, -1);
  return tensors;
}

/// In positions of the ops that were read. Empty at first.
struct Lifetime {
  int64_t first = INT64_MAX;
  int64_t last = INT64_MIN;

  void include(int64_t time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
  bool isWithin(const Lifetime& other) const { return first >= other.first && last <= other.last; }
};

/// Of each tensor, given when each op runs.
std::vector<Lifetime> lifetimesIn(const Table& subgraph, llvm::function_ref<int64_t(size_t)> timeOf) {
  std::vector<Lifetime> lifetimes(subgraph.tables("tensors").size());
  for (const int64_t tensor : subgraph.scalars("inputs").integers())
    lifetimes[tensor].include(-1);
  for (const auto [position, op] : llvm::enumerate(subgraph.tables("operators")))
    for (const int64_t tensor : tensorsOf(*op))
      lifetimes[tensor].include(timeOf(position));
  for (const int64_t tensor : subgraph.scalars("outputs").integers())
    lifetimes[tensor].include(INT64_MAX);
  return lifetimes;
}

class SubgraphPlanner {
public:
  SubgraphPlanner(const WrittenSubgraph& subgraph, llvm::ArrayRef<int64_t> oldOffsets)
      : subgraph_(subgraph), old_(*recordOf(*subgraph.graph)), oldOffsets_(oldOffsets),
        offsets_(subgraph.tensorOrigins.size(), unplanned), isHeld_(offsets_.size()) {
    for (const Node& node : subgraph.graph->nodes())
      if (node.isOp())
        ops_.push_back(&node);
  }

  llvm::Expected<std::vector<int64_t>> run() {
    keepUnchangedTensors();
    for (const auto [node, op] : llvm::zip(ops_, subgraph_.table->tables("operators")))
      if (node->op().str().starts_with(customPrefix) && !holdTensors(*node, *op))
        return failure("the op {} relies on where its tensors lie", node->op());
    for (const auto [node, op] : llvm::zip(ops_, subgraph_.table->tables("operators")))
      if (!recordOf(*node) && !releaseTensors(*op))
        return failure("the new {} might overwrite its own operand", node->op());
    return offsets_;
  }

private:
  /// A new op runs when the one did that it stands for.
  int64_t timeOf(size_t position) const {
    const OpRecord* origin = originRecordOf(*ops_[position]);
    return origin ? static_cast<int64_t>(origin->index) : -1;
  }

  void keepUnchangedTensors() {
    for (size_t position = 1; position < ops_.size(); ++position)
      if (timeOf(position) < timeOf(position - 1))
        return;
    const std::vector<Lifetime> before =
        lifetimesIn(*old_.table, [](size_t position) { return static_cast<int64_t>(position); });
    const std::vector<Lifetime> after =
        lifetimesIn(*subgraph_.table, [&](size_t position) { return timeOf(position); });
    llvm::DenseSet<const TensorRecord*> constants;
    for (const Node& node : subgraph_.graph->nodes())
      if (node.kind() == NodeKind::Constant)
        constants.insert(recordOf(*node.result()));
    for (const auto [index, origin] : llvm::enumerate(subgraph_.tensorOrigins)) {
      if (origin < 0)
        continue;
      const Table& now = *subgraph_.table->tables("tensors")[index];
      const TensorRecord& then = old_.tensors[origin];
      const bool hasBecomeConstant = constants.contains(&then) && then.data.empty();
      if (after[index].isWithin(before[origin]) && !hasBecomeConstant &&
          now.bytes("shape") == then.table->bytes("shape") &&
          now.integer("type") == then.table->integer("type"))
        offsets_[index] = oldOffsets_[origin];
    }
  }

  /// Whether a custom op finds each of its tensors where it did.
  bool holdTensors(const Node& node, const Table& op) {
    const OpRecord* origin = originRecordOf(node);
    if (!origin || (node.origin && node.origin->op() != node.op()))
      return true;
    return std::ranges::equal(tensorsOf(op), tensorsOf(*origin->table), [&](int64_t now, int64_t then) {
      isHeld_[now] = offsets_[now] != unplanned;
      return offsets_[now] == oldOffsets_[then];
    });
  }

  /// The plan may have let the old op work in place, which a new one need not bear. False if both sides of
  /// the op have to stay.
  bool releaseTensors(const Table& op) {
    for (const int64_t tensor : tensorsOf(op))
      if (!isHeld_[tensor])
        offsets_[tensor] = unplanned;
    const auto holdsAny = [&](const char* side) {
      return llvm::any_of(op.scalars(side).integers(),
                          [&](int64_t tensor) { return tensor >= 0 && isHeld_[tensor]; });
    };
    return !holdsAny("inputs") || !holdsAny("outputs");
  }

  const WrittenSubgraph& subgraph_;
  const GraphRecord& old_;
  llvm::ArrayRef<int64_t> oldOffsets_;
  std::vector<const Node*> ops_;
  std::vector<int64_t> offsets_;
  /// The tensors of custom ops.
  std::vector<bool> isHeld_;
};

} // namespace

llvm::Expected<llvm::SmallVector<int64_t>> updateMemoryPlan(llvm::ArrayRef<int64_t> plan,
                                                            llvm::ArrayRef<WrittenSubgraph> subgraphs) {
  size_t tensorCount = 0;
  for (const WrittenSubgraph& subgraph : subgraphs)
    tensorCount += recordOf(*subgraph.graph)->tensors.size();
  if (plan.size() < headerSize + tensorCount || plan[headerSize - 1] != static_cast<int64_t>(tensorCount))
    return failure("it does not list the model's {}", counted(tensorCount, "tensor"));

  llvm::SmallVector<int64_t> updated(plan.take_front(headerSize));
  llvm::ArrayRef<int64_t> rest = plan.drop_front(headerSize);
  for (const WrittenSubgraph& subgraph : subgraphs) {
    llvm::Expected<std::vector<int64_t>> offsets = SubgraphPlanner(subgraph, rest).run();
    if (!offsets)
      return offsets.takeError();
    llvm::append_range(updated, *offsets);
    rest = rest.drop_front(recordOf(*subgraph.graph)->tensors.size());
  }
  updated[headerSize - 1] = static_cast<int64_t>(updated.size() - headerSize);
  return updated;
}

} // namespace rulec::tflite_format
