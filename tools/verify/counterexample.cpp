#include "tools/verify/counterexample.h"

#include "compiler/check/program.h"
#include "runtime/io/printing/printer.h"
#include "runtime/io/printing/spelling.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <map>

namespace rulec::verify {
namespace {

constexpr unsigned maxRounds = 40;
constexpr unsigned idleRounds = 2;
constexpr unsigned attemptsPerRound = 150;
constexpr size_t candidatesPerRound = 40;

/// Roughly how hard the instance is to read.
size_t complexity(const Instance& instance, const Subject& subject) {
  const bool isAtDefault = instance.opsets.versionOf({}) == subject.dialect.defaultOpsets().versionOf({});
  size_t total = isAtDefault ? 0 : 10;
  for (const Step& step : instance.steps) {
    total += 200 + 20 * (step.operands.size() + step.attributes.size() + step.weights.size());
    for (const ValueId result : step.results)
      total += (instance.values[result].exposure == Datum::Exposure::IfUnread ? 10 : 20) +
               5 * instance.values[result].properties.size();
  }
  for (const ValueId id : instance.leaves()) {
    const Datum& leaf = instance.values[id];
    total += 5 * (leaf.shape.size() + leaf.properties.size()) + (leaf.dtype == DType::F32 ? 0 : 10);
    // An empty tensor is a special case, which should show only if it is the cause.
    total += llvm::is_contained(leaf.shape, 0) && !leaf.isArgument ? 100 : 0;
    if (leaf.isInput())
      total += 10 * (leaf.hidesRank + leaf.isArgument + (leaf.role == Datum::Role::InputWithDefault) +
                     leaf.axes.size() - llvm::count(leaf.axes, Datum::fixedAxis));
    for (const double number : numbersOf(*leaf.data))
      total += number == std::round(number) && std::abs(number) < 10 ? 3 : 4;
  }
  return total;
}

std::string statementsOf(Model& model, llvm::StringRef indent) {
  std::string text;
  llvm::raw_string_ostream out(text);
  graph_text::printStatements(out, model, {.showDeclaredProperties = true});
  std::string indented;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim(), '\n'))
    indented += fmt::format("\n{}{}", indent, line);
  return indented;
}

} // namespace

llvm::Error shrink(Counterexample& counterexample, Search& search, const Subject& subject,
                   const execute::Executor& executor) {
  auto& [instance, outcome] = counterexample;
  instance = withFeed(instance, outcome.feed, subject);
  // Each try would take as long as the engine's budget allows.
  if (outcome.kind == Outcome::NeverEnds)
    return llvm::Error::success();

  for (unsigned round = 0, idle = 0; round < maxRounds && idle < idleRounds; ++round) {
    std::multimap<size_t, Instance> byComplexity;
    const size_t bound = complexity(instance, subject);
    for (unsigned attempt = 0; attempt < attemptsPerRound; ++attempt)
      if (std::optional<Find> find = search.simplify(instance))
        if (const size_t cost = complexity(find->instance, subject);
            cost < bound && byComplexity.count(cost) < 3)
          byComplexity.emplace(cost, std::move(find->instance));
    std::vector<Instance> candidates;
    for (auto& [_, candidate] : byComplexity)
      candidates.push_back(std::move(candidate));

    ++idle;
    llvm::ArrayRef<Instance> rest = llvm::ArrayRef(candidates).take_front(candidatesPerRound);
    while (!rest.empty() && idle > 0) {
      llvm::Expected<std::vector<Outcome>> outcomes = judge(rest, subject, executor);
      if (!outcomes)
        return outcomes.takeError();
      if (outcomes->back().kind == outcome.kind) {
        outcome = std::move(outcomes->back());
        instance = withFeed(rest[outcomes->size() - 1], outcome.feed, subject);
        idle = 0;
      }
      rest = rest.drop_front(outcomes->size());
    }
  }
  return llvm::Error::success();
}

/// The `with (...)` of a test that runs the rule as the search did.
std::string settingsClause(const Subject& subject) {
  std::string list;
  for (const auto& [name, setting] : subject.settings)
    for (const OptionInfo& option : subject.rules.ruleSet->options)
      if (option.name == name)
        list += fmt::format("{}{} = {}", list.empty() ? "" : ", ", spellName(name),
                            option.literal(llvm::cantFail(option.fit(setting))));
  return list.empty() ? "" : " with (" + list + ")";
}

Span nameOf(const Subject& subject) {
  for (const ast::File* file : subject.rules.files)
    for (const ast::Rule& rule : file->rules)
      if (rule.name.text == subject.info().name)
        return rule.name.span;
  return subject.rules.program->rules[subject.index].span;
}

void report(const Counterexample& counterexample, const Subject& subject, Diagnostics& diagnostics) {
  const auto& [instance, outcome] = counterexample;
  const auto [fault, outputs] = llvm::StringRef(outcome.message).split('\n');
  const std::string& name = subject.info().name;
  Diagnostic& error = diagnostics.error(nameOf(subject), "rule '{}' is wrong: {}", name, fault);

  Builder::Built built = *buildModel(instance, subject);
  std::string data;
  for (const Value* input : built.model->mainGraph().inputs())
    data += fmt::format("\n  input   {}: {}", input->name,
                        spellTensor(*instance.values[built.ids.at(input)].data));
  error.note({}, fmt::format("this test shows it:\ntest {}{} \"found by --verify\" {{\n  given {{{}\n  }}\n"
                             "  expect unchanged // or the right graph, if the mistake is in 'after'\n}}",
                             spellName(name), settingsClause(subject), statementsOf(*built.model, "    ")));
  if (outcome.kind >= Outcome::Invalid && applyRule(built, subject).kind == Outcome::Agrees)
    error.note({}, "the rule makes that:" + statementsOf(*built.model, "  "));

  if (!outputs.empty())
    data += "\n" + outputs.str();
  if (!data.empty())
    error.note({}, (instance.isResized() ? "with this data, of other sizes than the graph states:"
                                         : "with this data:") +
                       data);
}

} // namespace rulec::verify
