#include "runtime/job/validate/axes.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::validate {
namespace {

Layout withRole(Layout layout, llvm::ArrayRef<size_t> axes, Role role) {
  for (const size_t axis : axes)
    layout[axis] = role;
  return layout;
}

/// Proper subsets: all of them if they are few, and else the first axes alone and all that follow those.
std::vector<std::vector<size_t>> partsOf(llvm::ArrayRef<size_t> axes) {
  constexpr size_t mostForAll = 4;
  constexpr size_t mostAlone = 8;
  std::vector<std::vector<size_t>> parts;
  if (axes.size() > mostForAll) {
    for (size_t index = 0; index < std::min(axes.size(), mostAlone); ++index) {
      parts.push_back({axes[index]});
      if (index > 0)
        parts.push_back(axes.drop_front(index).vec());
    }
    return parts;
  }
  for (unsigned members = 1; members + 1 < 1U << axes.size(); ++members) {
    parts.emplace_back();
    for (const auto [index, axis] : llvm::enumerate(axes))
      if ((members >> index & 1) != 0)
        parts.back().push_back(axis);
  }
  return parts;
}

} // namespace

int64_t sizeOf(Role role, const Scale& scale) {
  switch (role) {
  case Role::Batch:
    return scale.batch;
  case Role::OtherBatch:
    return scale.batch + 1;
  case Role::First:
    return scale.first;
  case Role::Second:
    return scale.second;
  case Role::Sum:
    return scale.first + scale.second;
  case Role::Other:
    return scale.first + 2 * scale.second;
  case Role::One:
    return 1;
  case Role::Empty:
    break;
  }
  return 0;
}

void OpenAxes::addInput(List<Dim> shape, const DimTable& dims) {
  for (size_t position = 0; position < shape.size(); ++position) {
    if (shape[position].isNumber())
      continue;
    const llvm::StringRef name = dims.symbolName(shape[position]).value_or("");
    auto group = llvm::find_if(groups_, [&](const Group& known) {
      return known.name == name && (!name.empty() || known.position == position);
    });
    if (group == groups_.end())
      group = groups_.insert(group, {name, position, {}, false});
    group->axes.push_back(axisCount_++);
    group->isBatch |= position == 0;
  }
}

Layout OpenAxes::layOut(llvm::function_ref<Role(const Group&)> roleOf) const {
  Layout layout(axisCount_, Role::Batch);
  for (const Group& group : groups_)
    if (!group.isBatch)
      layout = withRole(std::move(layout), group.axes, roleOf(group));
  return layout;
}

std::vector<Layout> OpenAxes::likelyLayouts() const {
  constexpr Role unequal[] = {Role::First, Role::Second, Role::Sum, Role::Other};
  size_t turn = 0;
  std::vector<Layout> layouts{layOut([&](const Group&) { return unequal[turn++ % std::size(unequal)]; }),
                              layOut([](const Group&) { return Role::First; })};
  if (llvm::any_of(groups_, std::mem_fn(&Group::isPast)))
    layouts.insert(layouts.begin(), layOut([](const Group& group) {
                     return group.isPast() ? Role::Second : group.isTotal() ? Role::Sum : Role::First;
                   }));
  return layouts;
}

std::vector<Layout> OpenAxes::otherLayouts() const {
  constexpr Role roles[] = {Role::First, Role::Second, Role::Sum};
  constexpr size_t mostLayouts = 243;
  std::vector<Layout> layouts;
  for (size_t number = 1; number < mostLayouts; ++number) {
    size_t digits = number;
    Layout layout =
        layOut([&](const Group&) { return roles[std::exchange(digits, digits / 3) % std::size(roles)]; });
    if (digits > 0)
      break;
    layouts.push_back(std::move(layout));
  }
  layouts.push_back(withoutPast(likelyLayouts().back()));
  return layouts;
}

Layout OpenAxes::withoutPast(Layout base) const {
  if (llvm::any_of(groups_, std::mem_fn(&Group::isPast)))
    for (const Group& group : groups_)
      if (group.isPast() || group.isTotal())
        base = withRole(std::move(base), group.axes, group.isPast() ? Role::Empty : Role::First);
  return base;
}

std::vector<Layout> OpenAxes::splitsOf(const Layout& base, bool trustsNames) const {
  std::vector<Layout> layouts;
  for (const Group& group : groups_) {
    const Role other = group.isBatch ? Role::OtherBatch : Role::Other;
    if (std::cmp_greater(llvm::count(base, base[group.axes.front()]), group.axes.size()))
      layouts.push_back(withRole(base, group.axes, other));
    if (trustsNames && !group.name.empty())
      continue;
    for (const std::vector<size_t>& part : partsOf(group.axes)) {
      layouts.push_back(withRole(base, part, other));
      // Ops that broadcast take no other difference.
      if (part.size() == 1)
        layouts.push_back(withRole(base, part, Role::One));
    }
  }
  return layouts;
}

} // namespace rulec::validate
