// What an op takes and gives, in terms that every format shares.
#pragma once

#include "runtime/ir/attribute.h"
#include "runtime/tensor/dtype.h"

#include <functional>
#include <optional>
#include <vector>

namespace rulec {

class Node;
class OpBodies;
struct Type;

enum class Presence : uint8_t { Required, Optional, Variadic };

enum class Storage : uint8_t {
  Operand,
  Attribute,
  /// Only other versions of the op have the parameter. Here it is always at its default.
  Missing,
};

/// A closed set of names. A member is stored as a `Str` that holds its name, and only the format knows the
/// number behind it. A number that the format has no name for is stored as its digits.
struct Enumeration {
  llvm::StringRef name;
  std::vector<llvm::StringRef> members;
  /// It comes from an `enum` item, so there are no members but these.
  bool isDeclared = false;
};

/// Interned like a `Name`, so that equal items are one type, in whatever files and rule sets they stand.
const Enumeration& declareEnumeration(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> members);

/// An operand or attribute of an op, or a property of values.
struct Parameter {
  /// A default that depends on the node, of the parameter's kind; nothing if it cannot be known.
  using ComputedDefault = std::optional<Word> (*)(const Node& node, Arena& arena);

  Name name;
  /// What other versions of the op call this parameter, if they differ.
  Name alias;
  Storage storage = Storage::Operand;
  /// How rules see it as a named argument. An operand that has no simpler reading is a `Tensor`.
  ArgumentKind kind = ArgumentKind::Tensor;
  /// For a `Str` or `Strs` whose strings are members of an enumeration.
  const Enumeration* enumeration = nullptr;
  Presence presence = Presence::Required;

  std::optional<Word> fixedDefault;
  ComputedDefault computedDefault = nullptr;

  /// For an operand: its position, the dtypes it allows, and a number other than 0 that it shares with the
  /// operands and results that must have the same dtype.
  uint32_t position = 0;
  DTypeSet dtypes = DTypeSet::all();
  uint8_t dtypeGroup = 0;
  /// For an operand of a scalar kind: the format wants its one element in a tensor of rank 1.
  bool isOneElementVector = false;
  /// For a variadic operand: the op is not valid without any.
  bool isNeverEmpty = false;
  /// For an attribute that an op may compute instead: the operand that then gives it, or a flag that is then
  /// true. Such an attribute is neither absent nor at its default, but cannot be read.
  Name standIn;

  bool hasDefault() const { return fixedDefault || computedDefault; }
};

struct ResultSchema {
  /// The types of the `count` results of `node` that it stands for; nothing if they cannot be known.
  using TypeFunction = std::function<std::optional<std::vector<Type>>(const Node& node, size_t count)>;

  Name name;
  Presence presence = Presence::Required;
  DTypeSet dtypes = DTypeSet::all();
  uint8_t dtypeGroup = 0;

  /// For an op declared in a rule file: the operands whose dtype and shape the result has.
  std::optional<uint32_t> dtypeOfOperand;
  std::optional<uint32_t> shapeOfOperand;
  DType fixedDType = DType::Unknown;
  /// Set where those do not say all, with the signatures of the host functions that it may call.
  TypeFunction computeTypes = nullptr;
  std::vector<Name> hostFunctions = {};
};

/// One version of an op.
struct OpSchema {
  /// With its domain, if that is not the default one: `Conv`, `com.microsoft.QuickGelu`.
  Name name;
  Name domain;
  /// The opset that introduced this version.
  int64_t sinceOpset = 1;

  /// The operands come first, in order, and only the last of them may be variadic.
  std::vector<Parameter> parameters;
  uint32_t operandCount = 0;
  std::vector<ResultSchema> results;

  /// With two operands, their order does not matter.
  bool isCommutative = false;
  /// Equal operands give equal results.
  bool isDeterministic = true;
  /// The node must stay, and stay in order, even if nothing reads it.
  bool hasSideEffects = false;
  /// It comes from an `op` item, not from the dialect.
  bool isDeclared = false;
  /// If that item has a body: the set that holds it.
  const OpBodies* bodies = nullptr;

  llvm::StringRef documentation;
  /// For the dialect's own use.
  const void* native = nullptr;

  llvm::ArrayRef<Parameter> operands() const { return llvm::ArrayRef(parameters).take_front(operandCount); }

  const Parameter* find(Name parameter) const {
    for (const Parameter& candidate : parameters)
      if (candidate.name == parameter || candidate.alias == parameter)
        return &candidate;
    return nullptr;
  }

  /// The parameter that an operand at `position` belongs to, if the op takes that many.
  const Parameter* operandAt(size_t position) const {
    if (position < operandCount)
      return &parameters[position];
    const bool isVariadic = operandCount > 0 && operands().back().presence == Presence::Variadic;
    return isVariadic ? &operands().back() : nullptr;
  }

  /// Likewise for a result.
  const ResultSchema* resultAt(size_t position) const {
    if (position < results.size())
      return &results[position];
    return !results.empty() && results.back().presence == Presence::Variadic ? &results.back() : nullptr;
  }

  bool allowsResultCount(size_t count) const {
    for (size_t position = count; position < results.size(); ++position)
      if (results[position].presence == Presence::Required)
        return false;
    return count == 0 || resultAt(count - 1);
  }
};

} // namespace rulec
