#include "runtime/engine/builtins/items.h"

#include "runtime/kernels/elements.h"

#include <functional>

namespace rulec::builtins {
namespace {

template <typename Compare> std::optional<bool> compare(Item item, int64_t number, Compare holds) {
  if (const std::optional<int64_t> element = itemToInt(item))
    return holds(*element, number);
  if (const std::optional<double> element = itemToFloat(item))
    return holds(*element, static_cast<double>(number));
  return std::nullopt;
}

} // namespace

std::optional<int64_t> itemToInt(Item item) { return kernels::intAt(*item.tensor, 0); }
std::optional<double> itemToFloat(Item item) { return kernels::floatAt(*item.tensor, 0); }

std::optional<bool> itemToBool(Item item) {
  const std::optional<int64_t> element = itemToInt(item);
  return element == 0 || element == 1 ? std::optional(element == 1) : std::nullopt;
}

std::optional<bool> itemEqualsInt(Item item, int64_t number) {
  return compare(item, number, std::equal_to<>());
}
std::optional<bool> itemLessThanInt(Item item, int64_t number) {
  return compare(item, number, std::less<>());
}
std::optional<bool> itemAtMostInt(Item item, int64_t number) {
  return compare(item, number, std::less_equal<>());
}
std::optional<bool> intLessThanItem(int64_t number, Item item) {
  return compare(item, number, std::greater<>());
}
std::optional<bool> intAtMostItem(int64_t number, Item item) {
  return compare(item, number, std::greater_equal<>());
}

} // namespace rulec::builtins
