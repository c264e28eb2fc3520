// The limits of docs/limits.md. Each call takes its own, and has the defaults for those that it leaves out.
#pragma once

#include "rulec/result.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

namespace rulec::api {

/// By the names that `--limit` has, as in `{{"rewrites", 50'000}}`.
using Limits = std::map<std::string, uint64_t, std::less<>>;

/// How far a model is trusted. It holds for reading the model, and for later calls on it that say nothing
/// else.
struct LoadOptions {
  Limits limits = {};
  /// As `--allow-outside-data`.
  std::optional<bool> allowOutsideData = {};
};

/// These change the defaults of the process. Any thread may call them, and calls that have begun are not
/// affected.
Result<> setLimit(std::string_view name, uint64_t value);
void allowOutsideData(bool isAllowed);

} // namespace rulec::api
