#pragma once

#include "runtime/engine/analyses/analysis.h"

namespace rulec {

/// The size of the model's constants.
class StoredBytes final : public Analysis {
public:
  using Analysis::Analysis;

  /// When the run began.
  int64_t original(const Model& model);
  /// How much the rewrites have added since.
  int64_t added();

  void prepare(const Model& model) override;
  void update(const GraphChange& change) override;

private:
  std::optional<int64_t> original_;
  int64_t added_ = 0;
};

} // namespace rulec
