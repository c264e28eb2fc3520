// The labels behind `Node::isBefore`, kept as in Bender et al., "Two Simplified Algorithms for Maintaining
// Order in a List": an insertion relabels O(log n) nodes, amortized, wherever the insertions fall.
#include "runtime/ir/graph.h"

namespace rulec {
namespace {

/// A range of 2^i labels is sparse enough if it holds at most this to the power of i nodes. All labels
/// together then hold more nodes than there are ids.
constexpr double capacityGrowth = 1.45;

} // namespace

/// Spaces out the nodes of the smallest aligned range of labels around `node` that is sparse enough.
void Graph::spreadOrders(Node& node) {
  Node* first = &node;
  Node* end = node.next_;
  uint64_t count = 1;
  double capacity = 1;
  for (unsigned bits = 1;; ++bits) {
    const uint64_t size = uint64_t{1} << bits;
    const uint64_t base = node.order_ & ~(size - 1);
    for (; first->previous_ && first->previous_->order_ >= base; first = first->previous_)
      ++count;
    for (; end->order_ < base + size; end = end->next_)
      ++count;
    capacity *= capacityGrowth;
    if (static_cast<double>(count) > capacity && bits < labelBits)
      continue;

    const uint64_t step = size / count;
    for (uint64_t label = base + step / 2; first != end; first = first->next_, label += step)
      first->order_ = label;
    return;
  }
}

} // namespace rulec
