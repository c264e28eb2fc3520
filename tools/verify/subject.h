#pragma once

#include "compiler/compile.h"
#include "runtime/ir/model.h"
#include "tools/verify/numbers.h"

namespace rulec {
class Examples;
}

namespace rulec::verify {

/// The rule under test, and what can be read off it.
struct Subject {
  Subject(const CompiledRules& compiled, size_t ruleIndex, const OpGuide& opGuide, const Examples& tests,
          OptionSettings ofRules = {});

  const RuleInfo& info() const { return rules.ruleSet->rules[index]; }
  bool changesJumps() const;
  /// Null if the op does not exist at those opsets.
  const OpSchema* schemaOf(Name op, const Opsets& opsets) const;

  DType drawDType(Random& random) const;
  static DType drawRareDType(Random& random);
  /// `preferred`, if it is allowed.
  DType drawDType(DTypeSet allowed, DType preferred, Random& random) const;
  int64_t drawExtent(Random& random) const;
  Opsets drawOpsets(Random& random) const;

  const CompiledRules& rules;
  const Dialect& dialect;
  size_t index;
  const OpGuide& guide;
  OptionSettings settings;

  Palette palette;
  std::vector<DType> dtypes;

  /// The ops that the pattern names, and those to try where it names none.
  std::vector<Name> patternOps;
  std::vector<Name> commonOps;
  /// The graphs on which its tests try it.
  std::vector<std::unique_ptr<Model>> examples;
  /// If so, instances keep the names that those graphs give to values.
  bool readsNames = false;
  /// Holds what the attributes of instances point at.
  std::unique_ptr<Model> storage;
};

} // namespace rulec::verify
