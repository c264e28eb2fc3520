// The limits of docs/limits.md. They belong to the process, so set them before any thread uses rulec.
#pragma once

#include "rulec/result.h"

#include <cstdint>
#include <string_view>

namespace rulec::api {

/// As `--limit NAME=VALUE` does.
Result<> setLimit(std::string_view name, uint64_t value);

/// As `--allow-outside-data` does.
void allowOutsideData(bool isAllowed);

} // namespace rulec::api
