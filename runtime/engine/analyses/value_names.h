#pragma once

#include "runtime/engine/analyses/watchers.h"

namespace rulec {

/// What values are called. A rewrite passes the name of what it replaces on, also to a value that was there.
class ValueNames final : public Analysis {
public:
  using Analysis::Analysis;

  llvm::StringRef of(const Value& value);

  void update(const GraphChange& change) override;

private:
  Watchers watchers_;
};

} // namespace rulec
