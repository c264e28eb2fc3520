#include "compiler/validate/reference.h"

#include "compiler/validate/feeds.h"
#include "runtime/support/error.h"

#include <cmath>

namespace rulec::validate {
namespace {

using Run = Reference::Run;
using Numbers = Recipe::Numbers;

/// Unequal sizes come first, since they show the most. Networks for images need multiples of 32.
constexpr Recipe largeRecipes[] = {{2, {32, 64}},       {2, {32, 32}}, {2, {8, 8}, true},
                                   {1, {32, 32}, true}, {2, {3, 3}},   {1, {224, 224}},
                                   {1, {256, 256}},     {2, {2, 2}},   {1, {1, 1}}};
/// For a second run, which shows whether a size has been taken for a constant.
constexpr Recipe smallRecipes[] = {{1, {5, 7}}, {1, {5, 5}, true}, {1, {64, 64}}, {1, {1, 1}}};

void addSeed(Node& node, const Parameter& seed) {
  Graph& graph = *node.graph();
  std::vector<Value*> operands;
  for (const Use& use : node.operands())
    operands.push_back(use.value());
  std::vector<Attribute> attributes = node.attributes().vec();
  attributes.push_back(
      {seed.name, seed.kind, seed.kind == ArgumentKind::Int ? toWord(int64_t{1}) : toWord(1.0)});

  Node& seeded =
      graph.model().createOp(graph, node.op(), node.schema, operands, attributes, node.results().size());
  seeded.name = node.name;
  graph.insertBefore(node, seeded);
  for (auto [old, result] : llvm::zip_equal(node.results(), seeded.results())) {
    result.name = old.name;
    result.type = old.type;
    result.isOmitted = old.isOmitted;
    while (old.useCount() > 0)
      old.uses().begin()->set(&result);
  }
  graph.erase(node);
  graph.model().isModified = true;
}

/// All get one seed, since rewrites may change both their names and their order. True if there are any.
bool seedRandomOps(Model& model) {
  std::vector<Node*> draws;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](Node& node) {
      if (node.schema && !node.schema->isDeterministic)
        draws.push_back(&node);
    });
  for (Node* node : draws)
    if (const Parameter* seed = node->schema->find(Name("seed"));
        seed && seed->storage == Storage::Attribute && !node->attribute(seed->name))
      addSeed(*node, *seed);
  return !draws.empty();
}

/// Rounding to few digits turns the least change before it into a whole step.
bool roundsCoarsely(const Node& node) {
  const auto isCoarse = [](DType dtype) { return isFloat(dtype) && bitWidth(dtype) <= 16; };
  return node.op().str().contains("Quantize") ||
         llvm::any_of(node.results(), [&](const Value& result) { return isCoarse(result.type.dtype); }) ||
         llvm::any_of(node.attributes(), [&](const Attribute& attribute) {
           return attribute.kind == ArgumentKind::DType && isCoarse(attribute.as<DType>());
         });
}

double toleranceFor(const Model& model) {
  bool isCoarse = false;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) { isCoarse = isCoarse || roundsCoarsely(node); });
  return isCoarse ? 2e-2 : 1e-4;
}

/// Tries recipes until the model runs.
class Search {
public:
  Search(const FeedMaker& maker, execute::Session& session) : maker_(maker), session_(session) {}

  llvm::Expected<std::vector<Run>> findRuns() {
    std::vector<Run> runs;
    for (const auto [seed, recipes] :
         llvm::enumerate(std::array<llvm::ArrayRef<Recipe>, 2>{largeRecipes, smallRecipes}))
      if (std::optional<Run> run = findRun(recipes, seed))
        runs.push_back(std::move(*run));
    if (runs.empty())
      return failure("{}", firstFailure_);
    return runs;
  }

private:
  /// Numbers that give NaN are the last resort.
  std::optional<Run> findRun(llvm::ArrayRef<Recipe> recipes, unsigned seed) {
    for (Recipe recipe : recipes) {
      recipe.seed = seed;
      std::optional<Run> withNaN;
      for (const Numbers numbers : {Numbers::Varied, Numbers::Positive, Numbers::Ones, Numbers::Zeros}) {
        recipe.numbers = numbers;
        std::optional<Run> run = attempt(recipe);
        if (run && llvm::none_of(run->outputs, hasNaN))
          return run;
        if (!withNaN)
          withNaN = std::move(run);
        if (withNaN && numbers >= Numbers::Positive)
          return withNaN;
      }
    }
    return std::nullopt;
  }

  std::optional<Run> attempt(const Recipe& recipe) {
    llvm::Expected<execute::Feed> feed = maker_.make(recipe);
    if (!feed)
      return note(llvm::toString(feed.takeError()));
    // Recipes differ in vain where the sizes or the values are given.
    if (llvm::is_contained(tried_, *feed))
      return std::nullopt;
    tried_.push_back(*feed);
    llvm::Expected<std::vector<Tensor>> outputs = session_.run(*feed);
    if (outputs)
      return Run{std::move(*feed), std::move(*outputs)};
    return note(
        fmt::format("it does not run on {}{}: {}", describe(*feed),
                    maker_.generates() ? ", nor on other inputs that were made up; give sizes or values" : "",
                    llvm::toString(outputs.takeError())));
  }

  std::nullopt_t note(std::string message) {
    if (firstFailure_.empty())
      firstFailure_ = std::move(message);
    return std::nullopt;
  }

  const FeedMaker& maker_;
  execute::Session& session_;
  std::vector<execute::Feed> tried_;
  std::string firstFailure_;
};

/// A session's random numbers go on from run to run, so those of the search must be left behind.
llvm::Error repeatInNewSession(const execute::Executor& executor, Model& model, std::vector<Run>& runs) {
  llvm::Expected<std::unique_ptr<execute::Session>> session = executor.load(model);
  if (!session)
    return session.takeError();
  for (Run& run : runs)
    if (llvm::Error error = (*session)->run(run.feed).moveInto(run.outputs))
      return error;
  return llvm::Error::success();
}

std::vector<std::string> outputNamesOf(const Model& model) {
  std::vector<std::string> names;
  for (const Use& output : model.mainGraph().outputs().operands())
    names.push_back(output.value()->name.str());
  return names;
}

} // namespace

llvm::Expected<Reference> Reference::record(Model& model, const Settings& settings) {
  Reference reference;
  reference.dialect_ = &model.dialect();
  if (llvm::Error error = execute::executorFor(model.dialect()).moveInto(reference.executor_))
    return error;
  if (!reference.executor_)
    return failure("there is no runtime here for models of the dialect {}", model.dialect().name());
  llvm::Expected<FeedMaker> maker = FeedMaker::create(model, settings.sizes, settings.inputs);
  if (!maker)
    return maker.takeError();

  const bool isRandom = seedRandomOps(model);
  llvm::Expected<std::unique_ptr<execute::Session>> session = reference.executor_->load(model);
  if (!session)
    return failure("the runtime does not load it: {}", llvm::toString(session.takeError()));
  if (llvm::Error error = Search(*maker, **session).findRuns().moveInto(reference.runs_))
    return error;
  session->reset();
  if (isRandom)
    if (llvm::Error error = repeatInNewSession(*reference.executor_, model, reference.runs_))
      return error;
  reference.outputNames_ = outputNamesOf(model);
  reference.tolerance_ = settings.tolerance.value_or(toleranceFor(model));
  return reference;
}

Comparison Reference::compare(Model& candidate) const {
  Comparison comparison;
  comparison.tolerance = tolerance_;
  for (const Run& run : runs_) {
    comparison.runs.push_back(describe(run.feed));
    comparison.sawNaN = comparison.sawNaN || llvm::any_of(run.outputs, hasNaN);
  }
  if (llvm::Error error = compareOutputs(candidate).moveInto(comparison.outputs))
    comparison.failure = llvm::toString(std::move(error));
  return comparison;
}

llvm::Expected<std::vector<OutputComparison>> Reference::compareOutputs(Model& candidate) const {
  if (&candidate.dialect() != dialect_)
    return failure("its dialect is {}, not {}", candidate.dialect().name(), dialect_->name());
  seedRandomOps(candidate);
  llvm::Expected<std::unique_ptr<execute::Session>> session = executor_->load(candidate);
  if (!session)
    return session.takeError();

  const std::vector<std::string> names = outputNamesOf(candidate);
  std::vector<OutputComparison> outputs;
  for (const std::string& name : outputNames_)
    outputs.push_back(llvm::is_contained(names, name) ? OutputComparison{name, 0, ""}
                                                      : OutputComparison{name, HUGE_VAL, "it is missing"});
  for (const std::string& name : names)
    if (!llvm::is_contained(outputNames_, name))
      outputs.push_back({name, HUGE_VAL, "only the second model has it"});
  for (const Run& run : runs_) {
    execute::Feed feed = run.feed;
    llvm::erase_if(feed, [&](const auto& entry) {
      return llvm::none_of(candidate.mainGraph().inputs(),
                           [&](const Value* input) { return input->name == entry.first; });
    });
    llvm::Expected<std::vector<Tensor>> actual = (*session)->run(feed);
    if (!actual)
      return actual.takeError();
    for (auto [output, expected] : llvm::zip(outputs, run.outputs))
      if (const auto found = llvm::find(names, output.name); found != names.end())
        output.add(expected, (*actual)[found - names.begin()], tolerance_);
  }
  return outputs;
}

} // namespace rulec::validate
