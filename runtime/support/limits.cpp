#include "runtime/support/limits.h"

#include "runtime/support/error.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

struct Row {
  llvm::StringRef name;
  Limit limit;
  uint64_t highest;
};

/// Far from overflowing when it is added to or multiplied by a small number.
constexpr uint64_t largest = uint64_t{1} << 48;

constexpr Row table[] = {
    {"nesting", &Limits::nesting, deepestNesting},
    {"subgraphs", &Limits::subgraphs, deepestNesting},
    {"list", &Limits::list, largest},
    {"tensor", &Limits::tensor, largest},
    {"choices", &Limits::choices, largest},
    {"rewrites", &Limits::rewrites, largest},
};

} // namespace

llvm::Error Limits::set(llvm::StringRef name, uint64_t value) {
  const Row* row = std::ranges::find(table, name, &Row::name);
  if (row == std::end(table))
    return failure("there is no limit {:?}; there are {}", name,
                   fmt::join(llvm::map_range(table, [](const Row& each) { return each.name; }), ", "));
  if (value == 0 || value > row->highest)
    return failure("the limit '{}' must be from 1 to {}", name, row->highest);
  this->*row->limit = value;
  return llvm::Error::success();
}

std::string howToRaise(Limit limit) {
  return fmt::format("--limit {}=N raises the limit (in C++ and Python, the option 'limits')",
                     std::ranges::find(table, limit, &Row::limit)->name);
}

} // namespace rulec
