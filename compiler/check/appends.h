// Lets `xs = xs + [x]` in a loop take constant time. Lists are immutable, so `+` copies. But if nothing can
// have kept hold of the old `xs`, nobody can tell that the new one has grown out of it. So a primitive
// that holds on to a list, other than in a list that it returns, must copy it.
#pragma once

#include "compiler/check/program.h"

namespace rulec::check {

/// The appends of `loop` to the list that it carries as `name`; none if something else may keep that list.
std::vector<Expr*> findAppends(Expr& loop, llvm::StringRef name, const Program& program);

/// Makes one of those take place in `buffer`, which must serve no other list.
void appendInPlace(Expr& append, Expr buffer);

} // namespace rulec::check
