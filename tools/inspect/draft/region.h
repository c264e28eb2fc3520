// The part of a graph that lies between some values and others.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::draft {

/// The value of that name, which may be in backquotes, or else the first result of the node of that name.
llvm::Expected<const Value*> findValue(const Model& model, llvm::StringRef name);

/// The ops on the paths from one of `starts` to one of `ends`, in order. Fails if any of those values is on
/// no such path.
llvm::Expected<std::vector<const Node*>> opsBetween(llvm::ArrayRef<const Value*> starts,
                                                    llvm::ArrayRef<const Value*> ends);

} // namespace rulec::draft
