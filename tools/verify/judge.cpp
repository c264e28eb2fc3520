#include "tools/verify/judge.h"

#include "runtime/engine/driver/driver.h"
#include "runtime/io/printing/spelling.h"
#include "runtime/ir/executor.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/elementwise.h"
#include "runtime/kernels/reader.h"
#include "tools/verify/agreement.h"
#include "tools/verify/isolate.h"
#include "tools/verify/skeleton.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace rulec::verify {
namespace {

using Style = Palette::Style;
using Tensors = std::vector<Tensor>;

/// Feed 0 is the data that the instance has. The last is only for a moderate palette that is harsh.
constexpr Style feedStyles[] = {Style::Plain, Style::Plain,   Style::Edges,
                                Style::Small, Style::Extreme, Style::Huge};
constexpr unsigned perturbedRuns = 12;

class Recorder final : public Observer {
public:
  void applied(const RewriteEvent& /*event*/) override { hasFired = true; }
  void rejected(const RuleInfo& /*rule*/, const Node& /*root*/, llvm::StringRef reason) override {
    rejection = rejection.value_or(reason.str());
  }

  bool hasFired = false;
  std::optional<std::string> rejection;
};

std::string firstLine(llvm::Error error) {
  return llvm::StringRef(llvm::toString(std::move(error))).trim().split('\n').first.str();
}

bool hasInfinity(const Tensor* tensor) {
  return tensor && !kernels::isFinite(*tensor) &&
         llvm::any_of(numbersOf(*tensor), [](double number) { return std::isinf(number); });
}

/// Whether an op overflows, or a product inside it may overflow or underflow, which its results need not
/// show.
bool leavesRange(llvm::ArrayRef<const Tensor*> operands, llvm::ArrayRef<const Tensor*> results) {
  double product = 1;
  double largeFactors = 1;
  for (const Tensor* operand : operands) {
    const double largest = operand && isFloat(operand->dtype()) ? largestFinite(*operand) : 0;
    product *= largest > 0 ? largest : 1;
    largeFactors *= std::max(largest, 1.0);
  }
  return product < 1e-36 || largeFactors > 1e32 ||
         (llvm::none_of(operands, hasInfinity) && llvm::any_of(results, hasInfinity));
}

/// Whether a function gives one result for different elements, as Tanh does for all large ones.
bool saturates(llvm::ArrayRef<const Tensor*> operands, llvm::ArrayRef<const Tensor*> results) {
  if (operands.size() != 1 || results.size() != 1 || !operands[0] || !results[0])
    return false;
  std::map<double, double> sources;
  const Numbers from = numbersOf(*operands[0]);
  const Numbers to = numbersOf(*results[0]);
  for (const auto [x, y] : llvm::zip(from, to))
    if (!std::isnan(y) && sources.try_emplace(y, x).first->second != x)
      return true;
  return false;
}

/// A model in the runtime, with every value as an output. That shows what each op reads, and keeps the
/// runtime from merging casts, as it may even with its optimizations off.
class Loaded {
public:
  static llvm::Expected<Loaded> load(Builder::Built built, const execute::Executor& executor) {
    Graph& graph = built.model->mainGraph();
    llvm::SmallVector<Value*, 16> shown;
    for (const Use& output : graph.outputs().operands())
      shown.push_back(output.value());
    const size_t outputCount = shown.size();
    for (const Node& node : graph.nodes())
      for (Value& result : node.results())
        if (node.isOp() && !result.isOutput() && result.useCount() > 0 &&
            kernels::isNumeric(result.type.dtype))
          shown.push_back(&result);
    graph.setOutputs(shown);
    llvm::Expected<std::unique_ptr<execute::Session>> session = executor.load(*built.model);
    if (!session)
      return session.takeError();
    return Loaded{std::move(built), std::move(*session), outputCount};
  }

  llvm::Expected<Tensors> run(const Instance& instance) const {
    execute::Feed feed;
    for (const Value* input : graph().inputs())
      feed.emplace_back(input->name.str(), *instance.values[built.ids.at(input)].data);
    return session->run(feed, /*stop=*/{});
  }

  const Graph& graph() const { return built.model->mainGraph(); }

  Builder::Built built;
  std::unique_ptr<execute::Session> session;
  /// The model's own outputs come first.
  size_t outputCount;
};

/// One run of the original that can serve as a reference.
struct Reference {
  unsigned feed;
  Instance instance;
  Tensors outputs;
  Allowance allowance;
};

class Trial {
public:
  Trial(const Instance& instance, const Subject& subject, const execute::Executor& executor,
        llvm::function_ref<void(const Outcome&)> ifCutShort)
      : instance_(instance), subject_(subject), executor_(executor), ifCutShort_(ifCutShort) {}

  Outcome run() {
    ifCutShort_({Outcome::LeftOut, 0, "the original crashes or hangs the runtime"});
    llvm::Expected<Loaded> original = load(instance_);
    if (!original)
      return {Outcome::LeftOut, 0, firstLine(original.takeError())};
    std::vector<Reference> references = runOriginal(*original);
    if (references.empty())
      return {Outcome::LeftOut, 0, leftOutBecause_};

    const unsigned feed = references.front().feed;
    ifCutShort_({Outcome::NeverEnds, feed, "applying it does not end"});
    Builder::Built rewritten = *buildModel(instance_, subject_);
    if (Outcome outcome = applyRule(*rewritten.model, subject_); outcome.kind != Outcome::Agrees)
      return {outcome.kind, feed, std::move(outcome.message)};

    ifCutShort_({Outcome::CannotRun, feed, "the original runs, but the result crashes or hangs the runtime"});
    // A checker may ask more than a runtime does, such as a rank for each output.
    if (llvm::Error error = executor_.validate(*rewritten.model)) {
      const std::string reason = firstLine(std::move(error));
      if (hasRankedOutputs(*rewritten.model) &&
          !llvm::errorToBool(executor_.validate(*buildModel(instance_, subject_)->model)))
        return {Outcome::Invalid, feed, "the result is not valid: " + reason};
    }
    for (const Node& node : rewritten.model->mainGraph().nodes())
      if (node.isOp() && node.schema && node.origin)
        if (llvm::Error error = subject_.guide.check(node))
          return {Outcome::Invalid, feed, "the result is not valid: " + firstLine(std::move(error))};
    llvm::Expected<Loaded> result = Loaded::load(std::move(rewritten), executor_);
    if (!result)
      return cannotRun(feed, result.takeError());

    bool isCompared = false;
    for (const Reference& reference : references) {
      Outcome outcome = compare(reference, *original, *result);
      if (outcome.refutes())
        return outcome;
      isCompared |= outcome.kind == Outcome::Agrees;
    }
    return isCompared ? Outcome{Outcome::Agrees, 0, ""}
                      : Outcome{Outcome::LeftOut, 0, "its outputs are random"};
  }

private:
  static bool hasRankedOutputs(const Model& model) {
    return llvm::all_of(model.mainGraph().outputs().operands(),
                        [](const Use& output) { return output.value()->type.hasRank; });
  }

  static Outcome cannotRun(unsigned feed, llvm::Error error) {
    return {Outcome::CannotRun, feed,
            "the original runs, but the result does not: " + firstLine(std::move(error))};
  }

  llvm::Expected<Loaded> load(const Instance& instance) const {
    std::optional<Builder::Built> built = buildModel(instance, subject_);
    if (!built)
      return failure("it is not valid");
    return Loaded::load(std::move(*built), executor_);
  }

  /// Other data may make a loop run for ever, so the guide has to see it first.
  bool suitsSubgraphs(const Instance& fed) const {
    if (llvm::all_of(fed.steps, [](const Step& step) { return step.blocks.empty(); }))
      return true;
    Builder builder(fed, subject_, Builder::View::Actual);
    return llvm::all_of(fed.steps, [&](const Step& step) { return builder.add(step) != nullptr; });
  }

  std::vector<Reference> runOriginal(const Loaded& original) {
    std::vector<Reference> references;
    const bool getsHuge = subject_.palette.isModerate && subject_.palette.isHarsh;
    const size_t feedCount =
        original.graph().inputs().empty() ? 1 : std::size(feedStyles) - (getsHuge ? 0 : 1);
    for (unsigned feed = 0; feed < feedCount; ++feed) {
      Reference reference{feed, withFeed(instance_, feed, subject_), {}, Allowance(subject_)};
      if (!suitsSubgraphs(reference.instance)) {
        leftOutBecause_ = "its data does not suit an op that has a subgraph";
        continue;
      }
      llvm::Expected<Tensors> outputs = original.run(reference.instance);
      if (!outputs) {
        leftOutBecause_ = firstLine(outputs.takeError());
        continue;
      }
      reference.outputs = std::move(*outputs);
      if (inspect(original, reference) &&
          (feedStyles[feed] != Style::Huge || reference.allowance.isScaleFree()))
        references.push_back(std::move(reference));
    }
    return references;
  }

  /// Works out the allowance. False if some op has no answer that could be relied on.
  bool inspect(const Loaded& original, Reference& reference) {
    llvm::SmallDenseMap<const Value*, const Tensor*, 16> known;
    for (const Value* input : original.graph().inputs())
      known[input] = &*reference.instance.values[original.built.ids.at(input)].data;
    for (const auto [output, tensor] : llvm::zip(original.graph().outputs().operands(), reference.outputs))
      known[output.value()] = &tensor;

    // Other rounding may move the point of overflow. It does not excuse a wrong answer to an infinite
    // constant, which the rule can see.
    if (subject_.info().changesRounding && llvm::any_of(original.graph().inputs(), [&](const Value* input) {
          return hasInfinity(known[input]);
        })) {
      leftOutBecause_ = "an input is infinite";
      return false;
    }

    bool isDefined = true;
    walk(original.graph(), [&](const Node& node) {
      if (!node.isOp())
        return;
      llvm::SmallVector<const Tensor*, 8> operands;
      for (const Use& use : node.operands())
        operands.push_back(use.value() ? known.lookup_or(use.value(), use.value()->constant) : nullptr);
      if (!subject_.guide.isDefined(node, operands,
                                    node.results().empty() ? nullptr : known.lookup(node.result()))) {
        isDefined = false;
        leftOutBecause_ = fmt::format("what {} gives for its operands is not defined", node.op());
      }
      llvm::SmallVector<const Tensor*, 4> results;
      for (const Value& result : node.results())
        results.push_back(known.lookup(&result));
      reference.allowance.note(node.op(), operands, results);
      if (subject_.info().changesRounding && leavesRange(operands, results)) {
        isDefined = false;
        leftOutBecause_ = "it overflows or underflows";
      }
      if (subject_.changesJumps() && subject_.guide.accuracyOf(node.op()) == OpGuide::Accuracy::Approximate &&
          saturates(operands, results)) {
        isDefined = false;
        leftOutBecause_ = "rounding makes a tie, which the rule may break";
      }
    });
    return isDefined;
  }

  Outcome compare(const Reference& reference, const Loaded& original, const Loaded& result) {
    llvm::Expected<Tensors> actual = result.run(reference.instance);
    if (!actual)
      return cannotRun(reference.feed, actual.takeError());
    std::optional<std::vector<Tensors>> samples;
    for (size_t i = 0; i < original.outputCount; ++i) {
      const Tensor& expected = reference.outputs[i];
      const execute::Difference difference =
          execute::compareTensors(expected, (*actual)[i], reference.allowance.tolerance(expected));
      if (difference.typesAgree && difference.withinTolerance)
        continue;
      if (varies(original, reference.instance, i, expected) &&
          varies(result, reference.instance, i, (*actual)[i]))
        return {};
      if (difference.typesAgree && !reference.allowance.isExact()) {
        if (!samples)
          samples = runPerturbed(reference, original.outputCount);
        if (reference.allowance.isWithinSpread(expected, (*actual)[i], (*samples)[i]))
          continue;
      }
      const llvm::StringRef name = original.graph().outputs().operand(i)->name;
      return {
          Outcome::Differs, reference.feed,
          fmt::format("it changes {} of '{}'{}\n  before  {}: {}\n  after   {}: {}",
                      difference.typesAgree ? fmt::format("element {}", difference.index) : "the type", name,
                      difference.typesAgree ? describeChange(expected, (*actual)[i], difference.index) : "",
                      name, spellTensor(expected), name, spellTensor((*actual)[i]))};
    }
    return {Outcome::Agrees, 0, ""};
  }

  static std::string describeChange(const Tensor& before, const Tensor& after, size_t index) {
    const std::optional<double> from = kernels::floatAt(before, index);
    const std::optional<double> to = kernels::floatAt(after, index);
    return from && to && *from != *to ? fmt::format(" from {:.9g} to {:.9g}", *from, *to) : "";
  }

  /// Whether the model draws random numbers.
  static bool varies(const Loaded& model, const Instance& instance, size_t output, const Tensor& first) {
    for (unsigned run = 0; run < perturbedRuns; ++run)
      if (const auto again = llvm::expectedToOptional(model.run(instance));
          !again || (*again)[output] != first)
        return true;
    return false;
  }

  /// By output.
  std::vector<Tensors> runPerturbed(const Reference& reference, size_t outputCount) const {
    std::vector<Tensors> samples(outputCount);
    Random random(0);
    for (unsigned run = 0; run < perturbedRuns; ++run) {
      Instance nearby = reference.instance;
      reference.allowance.perturb(nearby, random);
      if (const std::optional<Loaded> model = llvm::expectedToOptional(load(nearby)))
        if (const std::optional<Tensors> outputs = llvm::expectedToOptional(model->run(nearby)))
          for (const auto [list, output] : llvm::zip(samples, *outputs))
            list.push_back(output);
    }
    return samples;
  }

  const Instance& instance_;
  const Subject& subject_;
  const execute::Executor& executor_;
  llvm::function_ref<void(const Outcome&)> ifCutShort_;
  std::string leftOutBecause_;
};

} // namespace

Instance withFeed(const Instance& instance, unsigned feed, const Subject& subject) {
  Instance fed = instance;
  if (feed == 0)
    return fed;
  // The data that it has is the seed, so that each instance gets other numbers, and always the same.
  uint64_t seed = feed;
  for (const Datum& datum : instance.values)
    if (datum.data)
      seed = seed * 31 + llvm::xxh3_64bits(datum.data->bytes());
  Random random(seed);
  for (Datum& datum : fed.values)
    if (datum.isInput() && datum.data && !datum.isArgument)
      datum.hold(subject.palette.draw(datum.dtype, datum.shape, datum.range, feedStyles[feed], random));
  return fed;
}

Outcome applyRule(Model& model, const Subject& subject) {
  Recorder recorder;
  RunOptions options;
  options.only = &subject.info();
  options.settings = subject.settings;
  options.observer = &recorder;
  if (llvm::Error error = applyRules(model, subject.rules.ruleSet.get(), options))
    return {Outcome::NeverEnds, 0, firstLine(std::move(error))};
  if (recorder.rejection)
    return {Outcome::Rejected, 0, "the engine rejects its rewrite: " + *recorder.rejection};
  return {recorder.hasFired ? Outcome::Agrees : Outcome::DidNotFire, 0, ""};
}

llvm::Expected<std::vector<Outcome>> judge(llvm::ArrayRef<Instance> instances, const Subject& subject,
                                           const execute::Executor& executor) {
  llvm::Expected<std::vector<std::string>> answers = runIsolated(instances.size(), [&](size_t i,
                                                                                       Answer answer) {
    const auto send = [&](const Outcome& outcome) {
      answer(std::string{static_cast<char>(outcome.kind), static_cast<char>(outcome.feed)} + outcome.message);
    };
    const Outcome outcome = Trial(instances[i], subject, executor, send).run();
    send(outcome);
    return !outcome.refutes();
  });
  if (!answers)
    return answers.takeError();
  std::vector<Outcome> outcomes;
  for (const std::string& answer : *answers) {
    outcomes.push_back(answer.size() < 2 ? Outcome()
                                         : Outcome{static_cast<Outcome::Kind>(answer[0]),
                                                   static_cast<unsigned>(answer[1]), answer.substr(2)});
    if (outcomes.back().refutes())
      break;
  }
  return outcomes;
}

void warmUp(const Subject& subject, const execute::Executor& executor) {
  Instance instance;
  instance.opsets = subject.dialect.defaultOpsets();
  const ValueId input = instance.add(Datum::Role::Input);
  instance.values[input].hold(makeTensor(DType::F32, {1}, {}));
  instance.steps.push_back(blankStep(subject.dialect.identityOp(), input, instance, subject));
  if (const std::optional<Builder::Built> built = buildModel(instance, subject)) {
    llvm::consumeError(executor.validate(*built->model));
    llvm::consumeError(executor.load(*built->model).takeError());
  }
}

std::string spellTensor(const Tensor& tensor) {
  std::string text = graph_text::spellTensorType(tensor) + " = ";
  llvm::raw_string_ostream out(text);
  graph_text::printElements(out, tensor, /*abbreviate=*/true);
  return text;
}

} // namespace rulec::verify
