// The sizes that a model's inputs leave open, and guesses at how they must relate for it to run.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::validate {

/// The numbers from which all open sizes of one feed follow.
struct Scale {
  int64_t batch = 1;
  int64_t first = 1;
  int64_t second = 1;
};

/// How an open size follows from a `Scale`. `Sum` is of its first and second number.
enum class Role : uint8_t { Batch, OtherBatch, First, Second, Sum, Other, One, Empty };

int64_t sizeOf(Role role, const Scale& scale);

/// A role for each open axis, in the order of the inputs.
using Layout = std::vector<Role>;

class OpenAxes {
public:
  void addInput(List<Dim> shape, const DimTable& dims);

  /// What most models take, the most telling first.
  std::vector<Layout> likelyLayouts() const;
  /// For models in which some size must be the sum of two others, and the names do not tell.
  std::vector<Layout> otherLayouts() const;
  /// `base`, but a decoder's cache is empty.
  Layout withoutPast(Layout base) const;
  /// Layouts in which some sizes differ that `base` makes equal.
  std::vector<Layout> splitsOf(const Layout& base, bool trustsNames) const;

private:
  /// The axes of one name, or those without a name that have one position in their inputs.
  struct Group {
    llvm::StringRef name;
    size_t position = 0;
    /// Places in a layout.
    std::vector<size_t> axes;
    /// Some input starts with it.
    bool isBatch = false;

    bool isTotal() const { return name.contains('+') || name.contains_insensitive("total"); }
    bool isPast() const { return name.contains_insensitive("past") && !isTotal(); }
  };

  /// Asks about each group that is no batch, in order.
  Layout layOut(llvm::function_ref<Role(const Group&)> roleOf) const;

  std::vector<Group> groups_;
  size_t axisCount_ = 0;
};

} // namespace rulec::validate
