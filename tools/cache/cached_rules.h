// What a compilation for one dialect gives, kept from one run to the next.
//
// The key of an entry covers all that is known before parsing: the program, the options, and the path and
// text of each input. Which files those import is known only afterwards, so the entry lists them, and counts
// only while each path leads to the same text.
#pragma once

#include "compiler/compile.h"
#include "tools/cache/store.h"

namespace rulec::cache {

class CachedRules {
public:
  /// The compilation has its dialect and its inputs, and has not run.
  explicit CachedRules(Compilation& compilation);

  /// In the place of running: it reads the imports, and reports the same warnings. The set is null if the
  /// files have nothing for the dialect. After a miss the compilation runs as it would have.
  std::optional<std::unique_ptr<RuleSet>> load();
  /// After a run without errors.
  void save() const;

private:
  Compilation& compilation_;
  Digest key_;
};

} // namespace rulec::cache
