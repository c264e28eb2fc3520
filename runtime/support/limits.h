// The limits that keep a bad file or rule from taking all time or memory. docs/limits.md lists them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace rulec {

/// They belong to the process, like those of the operating system, and change only while no work is going on.
struct Limits {
  /// Of brackets and operators in rules and graph text. Later stages recurse on this depth.
  size_t nesting = 200;
  /// Levels of subgraphs in an ONNX file. Protobuf itself reads about as many.
  size_t subgraphs = 32;
  /// Elements of a list, or bytes of a string, that a rule computes.
  size_t list = size_t{1} << 24;
  /// Bytes of a tensor that a rule or a fold computes.
  size_t tensor = size_t{1} << 31;
  /// What one rule may do at one node: choices tried, turns of loops, and words of memory.
  size_t choices = size_t{1} << 27;
  /// In one pass, on top of what grows with the model.
  size_t rewrites = 10'000;
  /// Whether a model's data files may lie outside its folder.
  bool allowsOutsideData = false;
};

/// Of a kernel's result or an inferred type, as in NumPy. One Gather after another would double it each time.
inline constexpr size_t maxRank = 64;

using Limit = size_t Limits::*;

inline constinit Limits processLimits;

/// `name` is that of a member. Fails for a value that is zero, or too large to honour.
llvm::Error setLimit(llvm::StringRef name, uint64_t value);

/// `--limit list=N raises the limit`
std::string howToRaise(Limit limit);

} // namespace rulec
