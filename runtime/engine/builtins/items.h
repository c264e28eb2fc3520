// `item(t)`: the only element of a tensor, kept as it is stored until its context asks for a type.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec::builtins {

struct Item {
  const Tensor* tensor = nullptr;
};

inline std::optional<Item> itemOf(const Tensor* tensor) {
  return tensor->elementCount() == 1 ? std::optional(Item{tensor}) : std::nullopt;
}

inline const Tensor* tensorOfItem(MatchContext& cx, Item item) { return cx.keep(item.tensor->withShape({})); }
std::optional<int64_t> itemToInt(Item item);
std::optional<double> itemToFloat(Item item);
std::optional<bool> itemToBool(Item item);

/// A comparison with an int is exact whether the element is a fraction or an integer too large for a double.
std::optional<bool> itemEqualsInt(Item item, int64_t number);
std::optional<bool> itemLessThanInt(Item item, int64_t number);
std::optional<bool> itemAtMostInt(Item item, int64_t number);
std::optional<bool> intLessThanItem(int64_t number, Item item);
std::optional<bool> intAtMostItem(int64_t number, Item item);
inline std::optional<bool> intEqualsItem(int64_t number, Item item) { return itemEqualsInt(item, number); }

} // namespace rulec::builtins
