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

  /// One without graphs, which knows the rule set's bodies and properties.
  std::unique_ptr<Model> createModel() const;
  /// Whether the runtime is to get the body of the op in its place.
  bool runsAsBody(Name op) const;
  /// Whether it is, but the op has none.
  bool lacksBody(Name op) const;
  /// Whether the attribute holds data, rather than saying what the op does.
  bool isWeights(Name op, const Attribute& attribute) const;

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
  /// The strings that the rule and the bodies in its files mention.
  std::vector<std::string> texts;

  /// The ops that the pattern names, and those to try where it names none.
  std::vector<Name> patternOps;
  std::vector<Name> commonOps;
  /// The graphs on which its tests try it.
  std::vector<std::unique_ptr<Model>> examples;
  /// If so, instances keep the names that those graphs give to values.
  bool readsNames = false;
  /// If so, it meets properties that are not customary.
  bool readsProperties = false;
  /// If so, it is to be right for inputs that a caller has resized.
  bool readsFixedShapes = false;
  /// Whether it has `replace_input`, or `replace_output`.
  bool replacesInputs = false;
  bool replacesOutputs = false;
  /// Holds what the attributes of instances point at.
  std::unique_ptr<Model> storage;
};

} // namespace rulec::verify
