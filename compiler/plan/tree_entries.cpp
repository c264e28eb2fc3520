// Entries are read off the plan, not the patterns, so a guard counts as much as an op. Each variant and root
// of a rule has a straight path, which every successful run takes, and the tests on it make an entry. Those
// in branches and loops are left to the rule.
//
// A test need only be necessary. That allows three things which the rule's own code cannot do:
// - A comparison with a size becomes a test of the number itself, so one switch serves all sizes.
// - A primitive that declines brings a cheap test without which it surely does.
// - A loop over a star is followed for its first element. Another entry covers the star that has none.
#include "compiler/plan/tree_entries.h"

#include "compiler/plan/function_builder.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::plan {
namespace {

/// The operands or the results of a node, from a position to the last.
struct Star {
  Operand node;
  Operand begin;
  bool isOperands = false;
};

/// What is known of the variables of one function. The variables in these operands are terms.
struct Scope {
  explicit Scope(const Function& owner) : function(owner) {}

  const Function& function;
  llvm::DenseMap<VariableId, Operand> values;
  llvm::DenseMap<VariableId, Star> stars;

  std::optional<Operand> find(const Operand& operand) const {
    if (!operand.variable)
      return operand;
    const auto found = values.find(*operand.variable);
    return found == values.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<Star> findStar(const Operand& operand) const {
    const auto found = operand.variable ? stars.find(*operand.variable) : stars.end();
    return found == stars.end() ? std::nullopt : std::optional(found->second);
  }

  /// Nothing unless all are known.
  std::optional<std::vector<Operand>> findAll(llvm::ArrayRef<Operand> operands) const {
    std::vector<Operand> all;
    for (const Operand& operand : operands) {
      const std::optional<Operand> known = find(operand);
      if (!known)
        return std::nullopt;
      all.push_back(*known);
    }
    return all;
  }
};

/// Follows the straight path of one attempt.
class TestCollector {
public:
  TestCollector(const Plan& plan, TermTable& terms) : plan_(plan), terms_(terms) {}

  /// The tests of each entry.
  std::vector<std::vector<Test>> run(const Function& match, const Statement& attempt) && {
    Scope scope(match);
    scope.values[0] = {Type::Node, rootTerm, {}, {}};
    collect(attempt.body, scope);
    entries_.push_back(std::move(tests_));
    return std::move(entries_);
  }

private:
  /// Building the tree recurses on terms and on tests. What it leaves out, the rule still tests itself.
  static constexpr size_t maxCollected = 512;
  static constexpr size_t maxFollowedLoops = 2;

  void collect(const Block& block, Scope& scope) {
    for (const Statement& statement : block)
      if (termCount_ + tests_.size() <= maxCollected)
        collect(statement, scope);
  }

  void collect(const Statement& statement, Scope& scope) {
    const llvm::ArrayRef<Operand> operands = statement.operands;
    switch (statement.kind) {
    case Statement::Call:
      return collectCall(statement, scope);
    case Statement::Invoke:
      return collectGuards(statement, scope);
    case Statement::Expect:
      if (const std::optional<Operand> subject = scope.find(operands.front()); subject && subject->variable)
        expect(*subject, operands.drop_front());
      return;
    case Statement::Choose:
      // Only the choice of an order is a term, since the lists of splits and of readers are not.
      define(statement, scope);
      // All that follows a choice lies in its body, so the straight path goes on there.
      return collect(statement.body, scope);
    case Statement::Assign:
      scope.values.erase(statement.target);
      if (const std::optional<Operand> value = scope.find(operands.front()))
        scope.values[statement.target] = *value;
      return;
    case Statement::If:
      if (const std::optional<Operand> condition = scope.find(operands.front());
          condition && !condition->variable)
        return collect(fromWord<bool>(condition->word) ? statement.body : statement.otherwise, scope);
      break;
    case Statement::For:
      if (const std::optional<Star> star = scope.findStar(operands.front()))
        collectFirstTurn(statement, *star, scope);
      break;
    default:
      break;
    }
    for (const Block* block : {&statement.body, &statement.otherwise})
      walk(*block, [&](const Statement& inner) {
        if (inner.kind == Statement::Assign)
          scope.values.erase(inner.target);
      });
  }

  Operand intern(const Primitive* primitive, std::vector<Operand> arguments, const Type& type, Span span) {
    ++termCount_;
    return {type, terms_.intern({primitive, std::move(arguments), type, span}), {}, {}};
  }

  Operand call(Overload overload, std::vector<Operand> arguments, Span span) {
    const Primitive& primitive = check::primitiveFor(overload);
    return intern(&primitive, std::move(arguments), primitive.result, span);
  }

  /// Those of the term, if the operand is one and calls `overload`.
  std::optional<std::vector<Operand>> argumentsOf(const Operand& operand, Overload overload) const {
    if (!operand.variable || !terms_[*operand.variable].calls(overload))
      return std::nullopt;
    return terms_[*operand.variable].arguments;
  }

  void define(const Statement& statement, Scope& scope) {
    if (std::optional<std::vector<Operand>> arguments = scope.findAll(statement.operands))
      scope.values[statement.target] =
          intern(statement.primitive, std::move(*arguments), scope.function.variables[statement.target].type,
                 statement.span);
  }

  void collectCall(const Statement& statement, Scope& scope) {
    requireWhatIsImplied(statement, scope);
    const Overload overload = statement.primitive->overload;
    const std::optional<Operand> first =
        statement.operands.empty() ? std::nullopt : scope.find(statement.operands.front());
    if (overload == Overload::OperandsBetween || overload == Overload::ResultsBetween) {
      noteStar(statement, scope);
    } else if (overload == Overload::IsGap && first && argumentsOf(*first, Overload::OperandAt)) {
      scope.values[statement.target] = boolConstant(false);
    } else if (const auto ofShape = first && overload == Overload::ListLength
                                        ? argumentsOf(*first, Overload::ShapeOf)
                                        : std::nullopt) {
      scope.values[statement.target] = call(Overload::RankOf, *ofShape, statement.span);
    } else if (statement.primitive->cost == Primitive::Cost::Cheap) {
      define(statement, scope);
    }
  }

  /// Tests what the call is sure to decline without.
  void requireWhatIsImplied(const Statement& statement, const Scope& scope) {
    const auto require = [&](Overload overload, const std::optional<Operand>& subject, const Operand& value) {
      if (subject)
        expect(call(overload, {*subject}, statement.span), value);
    };
    switch (statement.primitive->overload) {
    case Overload::ConstantOf:
      return require(Overload::IsConst, scope.find(statement.operands[0]), boolConstant(true));
    case Overload::Nothing:
      return require(Overload::Uses, scope.find(statement.operands[0]), intConstant(0));
    case Overload::InliningGrowth:
    case Overload::InlineCall:
      if (const std::optional<Star> star = scope.findStar(statement.operands[0]); star && !star->isOperands)
        require(Overload::IsCall, star->node, boolConstant(true));
      return;
    default:
      return;
    }
  }

  /// Only a star that takes all that is left, as it stands, is sure to start with the slot at its position.
  void noteStar(const Statement& listing, Scope& scope) const {
    const std::optional<std::vector<Operand>> arguments = scope.findAll(listing.operands);
    const auto room = arguments ? argumentsOf((*arguments)[2], Overload::LastStarEnd) : std::nullopt;
    if (!room || room->back() != intConstant(0))
      return;
    // Operands also have an order and the names to leave out, of which an empty list is the only constant.
    const bool isOperands = listing.primitive->overload == Overload::OperandsBetween;
    if (!isOperands || (*arguments)[3] == intConstant(0))
      scope.stars[listing.target] = {(*arguments)[0], (*arguments)[1], isOperands};
  }

  void collectFirstTurn(const Statement& loop, const Star& star, Scope& scope) {
    if (followedLoops_ == maxFollowedLoops)
      return;
    const Operand hasFirst = call(star.isOperands ? Overload::HasOperand : Overload::HasResult,
                                  {star.node, star.begin}, loop.span);
    std::vector<Test> without = tests_;
    tests_.push_back({*hasFirst.variable, {boolConstant(true)}});
    scope.values[loop.target] =
        star.isOperands ? call(Overload::OperandAt, {star.node, star.begin, intConstant(0)}, loop.span)
                        : call(Overload::ResultAt, {star.node, star.begin}, loop.span);
    ++followedLoops_;
    collect(loop.body, scope);
    if (tests_.size() == without.size() + 1) {
      tests_.pop_back();
      --followedLoops_;
      return;
    }
    without.push_back({*hasFirst.variable, {boolConstant(false)}});
    entries_.push_back(std::move(without));
  }

  /// Follows the path into the rule's `Rewrite`, whose parameters are what the pattern passes.
  void collectGuards(const Statement& invocation, const Scope& scope) {
    const Function& callee = plan_.functions[invocation.index];
    if (callee.role != Function::Rewrite)
      return;
    Scope guards(callee);
    for (const auto& [parameter, argument] : llvm::enumerate(invocation.operands)) {
      if (const std::optional<Operand> value = scope.find(argument))
        guards.values[parameter] = *value;
      if (const std::optional<Star> star = scope.findStar(argument))
        guards.stars[parameter] = *star;
    }
    collect(callee.body, guards);
  }

  void expect(const Operand& subject, llvm::ArrayRef<Operand> values) {
    const Span span = terms_[*subject.variable].span;
    // Nearly every node passes these.
    if (argumentsOf(subject, Overload::ResultCount) || argumentsOf(subject, Overload::IsGivenOrHasDefault))
      return;
    if (const auto sides = argumentsOf(subject, Overload::EqualDims);
        sides && values.front() == boolConstant(true))
      for (const unsigned side : {0, 1})
        if (const auto number = argumentsOf((*sides)[side], Overload::ToDim);
            number && !number->front().variable)
          return expect(numberOf((*sides)[1 - side], span), *number);
    Test test{*subject.variable, values};
    const auto isSame = [&](const Test& other) {
      return other.term == test.term && other.values == test.values;
    };
    if (llvm::none_of(tests_, isSame))
      tests_.push_back(std::move(test));
  }

  Operand numberOf(const Operand& dim, Span span) {
    if (const auto place = argumentsOf(dim, Overload::ListAt))
      if (const auto value = argumentsOf(place->front(), Overload::ShapeOf))
        return call(Overload::ProvenSize, {value->front(), place->back()}, span);
    return call(Overload::ProvenNumber, {dim}, span);
  }

  const Plan& plan_;
  TermTable& terms_;
  /// Of the path so far, and of the entries that have left it.
  std::vector<Test> tests_;
  std::vector<std::vector<Test>> entries_;
  size_t termCount_ = 0;
  size_t followedLoops_ = 0;
};

} // namespace

TermId TermTable::intern(Term term) {
  const llvm::hash_code hash = hashOf(term.primitive, term.arguments);
  for (const TermId id : llvm::make_second_range(llvm::make_range(ids_.equal_range(hash))))
    if (const Term& known = rows_[id].term;
        known.primitive == term.primitive && known.type == term.type && known.arguments == term.arguments)
      return id;
  Row row{std::move(term)};
  row.readsArgument = row.term.calls(Overload::Argument) || row.term.calls(Overload::ConstantArgument);
  for (const Operand& argument : row.term.arguments) {
    row.readsRoot |= argument.variable && readsRoot(*argument.variable);
    row.readsArgument |= argument.variable && readsArgument(*argument.variable);
  }
  rows_.push_back(std::move(row));
  return ids_.emplace(hash, rows_.size() - 1)->second;
}

std::vector<Entry> collectEntries(const Plan& plan, llvm::ArrayRef<unsigned> rules, TermTable& terms) {
  std::vector<Entry> entries;
  for (const unsigned rule : rules) {
    const Function& match = plan.functions[plan.matches[rule]];
    for (const Statement& attempt : match.body)
      for (std::vector<Test>& tests : TestCollector(plan, terms).run(match, attempt))
        entries.push_back({rule, std::move(tests)});
  }
  return entries;
}

} // namespace rulec::plan
