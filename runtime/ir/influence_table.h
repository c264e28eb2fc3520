// What the dialects share in telling the influence of operands.
#pragma once

#include "runtime/ir/arithmetic.h"
#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// The influence of each operand, by the name of the op or of its kind.
class InfluenceTable {
public:
  using Rule = Influence (*)(const Use& operand);

  struct Row {
    /// Spaces separate them.
    llvm::StringLiteral ops;
    Rule rule;
  };

  enum class Letters : uint8_t { Lower, Upper, Camel };
  /// One way in which a dialect writes the names of arithmetic.h, such as `nn.LogSoftmax`.
  struct Spelling {
    llvm::StringLiteral prefix;
    Letters letters;
  };

  /// The rows add to the functions of arithmetic, and win over them.
  InfluenceTable(llvm::ArrayRef<Spelling> spellings, llvm::ArrayRef<Row> rows);

  /// Any other op carries all its operands.
  Influence lookup(Name op, const Use& operand) const;

private:
  llvm::DenseMap<uint32_t, Rule> rules_;
  llvm::DenseMap<uint32_t, arithmetic::Rule> functions_;
};

/// The rules that the ops of every format need.
namespace influence {

/// One for each position, of which the last stands for all later ones too.
template <Influence... ByPosition> Influence positional(const Use& operand) {
  constexpr Influence influences[] = {ByPosition...};
  return influences[std::min(operand.position(), sizeof...(ByPosition) - 1)];
}

inline constexpr auto jump = positional<Influence::Jumps>;
inline constexpr auto lost = positional<Influence::Lost>;
inline constexpr auto summed = positional<Influence::Summed>;
inline constexpr auto signless = positional<Influence::Unsigned>;
/// The data, a gain and a bias.
inline constexpr auto rowNorm = positional<Influence::Normalized, Influence::Scales, Influence::Carried>;
/// The same for a norm over groups or over all places of a channel.
inline constexpr auto otherNorm =
    positional<Influence::NormalizedInGroups, Influence::Scales, Influence::Carried>;

Influence onFunction(arithmetic::Rule function, const Use& operand);
/// For an op that is such a function under another name.
template <arithmetic::Rule Function> Influence as(const Use& operand) {
  return onFunction(Function, operand);
}

/// For such an op that may hold its second argument as an attribute.
Influence besideAttribute(llvm::StringRef name, arithmetic::Rule function, const Use& operand);

/// For an op that converts its first operand to the dtype of its result.
Influence conversion(const Use& operand);

} // namespace influence
} // namespace rulec
