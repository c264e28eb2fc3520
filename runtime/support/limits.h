// The limits that keep a bad file or rule from taking all time or memory. docs/limits.md lists them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace rulec {

/// They belong to one call of the command or the API, and reach the rest with its `Model` or `Compilation`.
struct Limits {
  /// Only a front starts from these. There is no default constructor, so nothing else can do so by accident.
  static constexpr Limits defaults() { return {}; }

  /// `name` is that of a member. Fails for a value that is zero, or too large to honour.
  llvm::Error set(llvm::StringRef name, uint64_t value);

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

private:
  constexpr Limits() = default;
};

/// The most that `nesting` and `subgraphs` can be: what recursion reaches on a stack of 8 MB.
inline constexpr size_t deepestNesting = 1000;

/// Of a kernel's result or an inferred type, as in NumPy. One Gather after another would double it each time.
inline constexpr size_t maxRank = 64;

using Limit = size_t Limits::*;

/// The end of a message. It names the option of each front, so that all can give the same text.
std::string howToRaise(Limit limit);

} // namespace rulec
