// An op as rules see it: all its versions at once, since a rule is written for every opset.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/ir/schema.h"

namespace rulec::check {

/// How an op is written at one place in a rule.
struct OpUse {
  Span span;
  /// In a pattern, leaving out a required attribute is futile but no error.
  bool isPattern = false;
  /// Positional operands, not counting stars.
  size_t operandCount = 0;
  bool hasOperandStar = false;
  bool hasAttributeStar = false;
  std::vector<const ast::Identifier*> named;
  size_t resultCount = 1;
  /// There may be more results than `resultCount`.
  bool hasResultStar = false;
};

struct OpSignature {
  Name name;
  /// Oldest first.
  std::vector<const OpSchema*> versions;

  /// From the newest version that stores it.
  const Parameter* find(Name parameter) const;
  bool mayCommute() const;
  /// Reports it unless some version can be written that way.
  void check(const OpUse& use, Diagnostics& diagnostics) const;
};

/// The ops that a name or a choice stands for. Empty for any op.
using OpChoice = std::vector<OpSignature>;

/// The parameter that all of `ops` have under `name`. Null, and reported, if there is none.
const Parameter* findParameter(const OpChoice& ops, const ast::Identifier& name, Diagnostics& diagnostics);

} // namespace rulec::check
