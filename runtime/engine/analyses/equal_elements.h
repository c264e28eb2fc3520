#pragma once

#include "runtime/engine/analyses/value_groups.h"
#include "runtime/engine/analyses/watchers.h"

namespace rulec {

/// Finds values that hold the same expressions over sizes, however they were computed.
class EqualElements final : public Analysis {
public:
  using Analysis::Analysis;

  /// The earliest value of the same graph that has the same type and elements, none of them unknown, unless
  /// that is `value`.
  Value* earlierThan(Value& value);

  void update(const GraphChange& change) override;

private:
  void file(Value& value);
  void unfile(const Value& value);

  bool isBuilt_ = false;
  ValueGroups groups_;
  /// Of the producers of the value that was asked about, and of the one that was the answer.
  Watchers watchers_;
};

} // namespace rulec
