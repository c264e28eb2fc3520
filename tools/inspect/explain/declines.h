// Why a built-in function gave no answer. The functions themselves only decline, which keeps matching quick,
// so the reason is worked out afterwards from their arguments.
#pragma once

#include "tools/inspect/probe/walker.h"

namespace rulec::explain {

struct Finding {
  /// It names nothing of the model.
  std::string summary;
  std::vector<std::string> facts;
};

/// `call` must be the statement of `frame` that has just declined.
Finding whyDeclined(const plan::Statement& call, const probe::Frame& frame, probe::Walker& walker);

/// Nothing unless the attempt has passed a limit.
std::optional<Finding> exceededLimit(const MatchContext& context);

} // namespace rulec::explain
