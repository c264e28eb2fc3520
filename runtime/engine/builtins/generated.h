// What generated matchers need besides the built-in functions.
#pragma once

#include "runtime/engine/driver/rule_set.h"
#include "runtime/engine/rewrite/type_function.h"

#include <string_view>

namespace rulec {

/// The names that a matcher mentions. It gives each a fixed index, which `switch` needs and interned ids are
/// not.
class NameTable {
public:
  NameTable(std::initializer_list<std::string_view> spellings);

  Name operator[](unsigned index) const { return names_[index]; }
  /// For any other name, a number that is no index.
  unsigned indexOf(Name name) const { return name.id() < indices_.size() ? indices_[name.id()] : absent; }

private:
  static constexpr unsigned absent = ~0U;

  std::vector<Name> names_;
  std::vector<unsigned> indices_;
};

/// A list on the stack, for those that every rewrite needs and nothing keeps.
template <typename T, size_t Size> class LocalList {
public:
  template <typename... Elements>
  explicit LocalList(Elements... elements) : cells_{Word{Size}, toWord<T>(elements)...} {}
  operator List<T>() const { return fromWord<List<T>>(toWord(+cells_)); }

private:
  Word cells_[1 + Size];
};

/// Holds the constant lists and texts of a matcher. Each is made once, so small code counts for more than
/// speed.
class ConstantPool {
public:
  Text text(std::string_view bytes);
  template <typename T> LLVM_ATTRIBUTE_NOINLINE List<T> list(std::initializer_list<T> elements) {
    return List<T>::copy(arena_, elements);
  }

private:
  Arena arena_;
};

/// Fills in a rule set from plain constants, which compile much faster than its containers would.
class RuleSetDescription : public RuleSet {
protected:
  using Names = std::initializer_list<std::string_view>;

  struct TriggerRow {
    std::string_view op;
    uint64_t depths;
  };
  struct RuleRow {
    std::string_view name;
    std::string_view documentation;
    std::string_view file;
    unsigned line;
    unsigned column;
    unsigned pass;
    int64_t priority;
    unsigned opCount;
    bool changesRounding;
    bool changesInterface;
    Questions questions;
    std::initializer_list<TriggerRow> triggers;
    Names hostFunctions;
  };
  struct OptionRow {
    std::string_view name;
    std::string_view documentation;
    std::string_view place;
    std::string_view type;
    OptionInfo::Kind kind;
    bool isList;
  };

  void addPass(std::string_view name, bool isOptional, Names after, Names before, Names with);
  void addOption(const OptionRow& row, Names members, Setting defaultValue);
  void addRules(llvm::ArrayRef<RuleRow> rows);

  void addProperty(std::string_view name, ArgumentKind kind, const Enumeration* enumeration,
                   std::optional<Word> fallback);

  /// Starts a declared op, which the calls that follow describe.
  void addOp(std::string_view name, std::string_view domain, std::string_view documentation);
  void setTraits(bool isCommutative, bool isDeterministic, bool hasSideEffects);
  void addOperand(std::string_view name, Presence presence, uint8_t dtypeGroup);
  void addAttribute(std::string_view name, Presence presence, ArgumentKind kind,
                    const Enumeration* enumeration, std::optional<Word> fallback);
  void addResult(Presence presence, std::optional<uint32_t> dtypeOfOperand,
                 std::optional<uint32_t> shapeOfOperand, DType fixedDType);
  void setTypeFunction(size_t op, size_t result, Names hostFunctions, TypeCode code);
  Word textWord(std::string_view text) { return toWord(constants_.text(text)); }
  Word listWord(std::initializer_list<Word> elements) { return toWord(constants_.list(elements)); }

private:
  ConstantPool constants_;
};

/// For a dialect of which the files have only bodies.
struct MatcherWithoutRules final : Matcher {
  void findCandidates(MatchContext& /*cx*/, unsigned /*pass*/, Node& /*root*/, Candidates& /*all*/) override {
  }
  bool apply(MatchContext& /*cx*/, unsigned /*rule*/, Node& /*root*/) override { return false; }
};

template <typename GeneratedMatcher> class GeneratedRuleSet : public RuleSetDescription {
public:
  std::unique_ptr<Matcher> createMatcher() const final { return std::make_unique<GeneratedMatcher>(); }
};

} // namespace rulec
