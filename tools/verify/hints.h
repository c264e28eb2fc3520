// Runs a rule's plan without changing the graph, to see how far it gets and what it compares on the way.
#pragma once

#include "tools/verify/builder.h"

namespace rulec::verify {

/// A change to an instance that may turn the outcome of one of the rule's tests.
struct Hint {
  /// The part of the instance that the test looked at.
  enum class Part : uint8_t {
    None,
    /// `argument` of the step that has `value` as a result.
    Argument,
    Elements,
    Shape,
    DType,
    Constness,
    /// `value` should be `other`.
    Identity,
  };
  enum class Relation : uint8_t {
    /// The part should become `numbers` or `text`.
    Equal,
    /// That is the boundary, and either side of it may be the right one.
    Near,
    /// The argument should be there, or its absence should be tried.
    Toggle,
  };

  Part part = Part::None;
  ValueId value = noValue;
  ValueId other = noValue;
  Name argument;
  /// It concerns this element of the part, or its length.
  std::optional<int64_t> index;
  bool isLength = false;

  Relation relation = Relation::Equal;
  Numbers numbers;
  std::string text;
  /// `numbers` is one number for every element.
  bool isFill = false;
};

struct Probe {
  /// The rule would rewrite the graph, or the engine would reject its attempt.
  bool fires = false;
  /// Larger for an attempt that gets further.
  unsigned progress = 0;
  /// Tells apart the ways through the rule, and the ops matched.
  uint64_t path = 0;
  /// Of the best attempt, in the order of the tests.
  std::vector<Hint> hints;
  /// How many of the plan's statements ran, in all attempts.
  size_t statements = 0;
};

Probe probe(const Builder::Built& built, const Subject& subject);

} // namespace rulec::verify
