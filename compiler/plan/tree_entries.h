// What a decision tree is built from: for each way to start a match, the cheap tests that it must pass.
#pragma once

#include "compiler/plan/plan.h"

#include <unordered_map>

namespace rulec::plan {

using TermId = uint32_t;
inline constexpr TermId rootTerm = 0;

/// Something computed from the root. Its variables are the ids of other terms, which are all lower.
struct Term {
  /// Null for the choice of an element of `arguments[0]`.
  const Primitive* primitive = nullptr;
  std::vector<Operand> arguments;
  Type type;
  Span span;

  bool calls(Overload overload) const { return primitive && primitive->overload == overload; }
};

/// Gives equal terms one id, so the op of the first operand's producer is the same in all rules, whatever
/// they call it.
class TermTable {
public:
  TermId intern(Term term);
  const Term& operator[](TermId id) const { return rows_[id].term; }

  /// Not so for an option, or for arithmetic on constants.
  bool readsRoot(TermId id) const { return rows_[id].readsRoot; }
  /// Whether it rests on a named argument, which takes long to find.
  bool readsArgument(TermId id) const { return rows_[id].readsArgument; }

private:
  struct Row {
    Term term;
    bool readsRoot = false;
    bool readsArgument = false;
  };

  std::vector<Row> rows_{{{nullptr, {}, Type::Node, {}}, true, false}};
  std::unordered_multimap<size_t, TermId> ids_;
};

/// Passes if the term has one of the values, which are constants.
struct Test {
  TermId term;
  std::vector<Operand> values;
};

/// Where a rule fires, one of its entries passes all its tests.
struct Entry {
  unsigned rule;
  /// In the rule's order.
  std::vector<Test> tests;
};

/// The `Match` functions of `rules` must be in `plan`.
std::vector<Entry> collectEntries(const Plan& plan, llvm::ArrayRef<unsigned> rules, TermTable& terms);

} // namespace rulec::plan
