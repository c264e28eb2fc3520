// What the dialects share in telling the influence of operands.
#pragma once

#include "runtime/ir/graph.h"
#include "runtime/ir/influence.h"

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

  explicit InfluenceTable(llvm::ArrayRef<Row> rows);

  /// An op that no row names carries all its operands.
  Influence lookup(Name op, const Use& operand) const {
    const Rule rule = rules_.lookup(op.id());
    return rule ? rule(operand) : Influence::Carried;
  }

private:
  llvm::DenseMap<uint32_t, Rule> rules_;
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
inline constexpr auto signless = positional<Influence::CarriedWithoutZeroSign>;
inline constexpr auto reciprocal = positional<Influence::Divides>;
inline constexpr auto quotient = positional<Influence::Scales, Influence::Divides>;
/// Two factors and a bias.
inline constexpr auto layer = positional<Influence::Weighted, Influence::Weighted, Influence::Carried>;
/// The data, a gain and a bias.
inline constexpr auto norm = positional<Influence::Lost, Influence::Scales, Influence::Carried>;

Influence sum(const Use& operand);
Influence difference(const Use& operand);
Influence product(const Use& operand);
Influence power(const Use& operand);
/// For an op that converts its first operand to the dtype of its result.
Influence conversion(const Use& operand);

} // namespace influence
} // namespace rulec
