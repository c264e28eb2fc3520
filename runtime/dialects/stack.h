#pragma once

#include <vector>

namespace rulec {

class Dialect;
class Format;

/// What one folder of runtime/dialects gives rulec. The registry calls `Stack rulec::stacks::FOLDER()` once.
struct Stack {
  std::vector<const Dialect*> dialects;
  std::vector<const Format*> formats = {};
};

} // namespace rulec
