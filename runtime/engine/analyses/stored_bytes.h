#pragma once

#include "runtime/engine/analyses/analysis.h"

namespace rulec {

/// The size of the model's constants.
class StoredBytes final : public Analysis {
public:
  using Analysis::Analysis;
  static constexpr bool countsConstants = true;

  /// When the run began.
  int64_t original(const Model& model);
  /// How much the rewrites have added since.
  int64_t added();

  void prepare(const Model& model) override;
  void update(const GraphChange& change) override {
    for (const Node* node : change.added)
      added_ += bytesStoredIn(*node);
    for (const Node* node : change.removed)
      added_ -= bytesStoredIn(*node);
  }

private:
  static int64_t bytesStoredIn(const Node& node) {
    const Tensor* tensor = node.literal();
    return tensor ? std::ssize(tensor->bytes()) : 0;
  }

  std::optional<int64_t> original_;
  int64_t added_ = 0;
};

} // namespace rulec
