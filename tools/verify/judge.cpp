#include "tools/verify/judge.h"

#include "runtime/engine/driver/driver.h"
#include "runtime/io/printing/spelling.h"
#include "runtime/ir/op_body.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/elementwise.h"
#include "tools/verify/agreement.h"
#include "tools/verify/guides/guides.h"
#include "tools/verify/isolate.h"
#include "tools/verify/loaded.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <variant>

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
  void applied(const RewriteEvent& event) override {
    hasFired = true;
    llvm::append_range(replacements, event.replacements);
  }
  void rejected(const RuleInfo& /*rule*/, const Node& /*root*/, llvm::StringRef reason) override {
    rejection = rejection.value_or(reason.str());
  }

  bool hasFired = false;
  std::vector<Replacement> replacements;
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

/// One run of the original that can serve as a reference.
struct Reference {
  unsigned feed;
  /// If the rule changes the interface, its results hold their data too.
  Instance instance;
  Tensors outputs;
  Allowance allowance;
};

using KnownTensors = llvm::SmallDenseMap<const Value*, const Tensor*, 16>;

/// What one node has read and given. A tensor that is absent or not known is null.
struct NodeData {
  NodeData(const Node& node, const KnownTensors& known) {
    for (const Use& use : node.operands())
      operands.push_back(use.value() ? known.lookup_or(use.value(), use.value()->constant) : nullptr);
    for (const Value& result : node.results())
      results.push_back(known.lookup(&result));
  }

  llvm::SmallVector<const Tensor*, 8> operands;
  llvm::SmallVector<const Tensor*, 4> results;
};

/// The first op of a model for which `test` holds.
Name findOp(const Model& model, llvm::function_ref<bool(const Node&)> test) {
  Name found;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) {
      if (!found && node.isOp() && test(node))
        found = node.op();
    });
  return found;
}

class Trial {
public:
  Trial(const Instance& instance, const Subject& subject, const execute::Executor& executor,
        llvm::function_ref<void(const Outcome&)> ifCutShort)
      : instance_(instance), subject_(subject), executor_(executor), ifCutShort_(ifCutShort) {}

  Outcome run() {
    ifCutShort_({Outcome::LeftOut, 0, "the original crashes or hangs the runtime"});
    std::variant<Loaded, Outcome> loaded = loadOriginal(instance_);
    const Loaded* original = std::get_if<Loaded>(&loaded);
    if (!original)
      return std::get<Outcome>(loaded);
    std::vector<Reference> references = runOriginal(*original);
    if (references.empty())
      return {Outcome::LeftOut, 0, leftOutBecause_};

    const unsigned feed = references.front().feed;
    ifCutShort_({Outcome::NeverEnds, feed, "applying it does not end"});
    Builder::Built rewritten = *buildModel(instance_, subject_);
    if (Outcome outcome = applyRule(rewritten, subject_); outcome.kind != Outcome::Agrees) {
      // A rule may leave it to the engine to keep off graphs that no converter writes. One that has been
      // resized need not even be valid at the sizes that it states.
      const bool isExcused =
          outcome.kind == Outcome::Rejected && (instance_.isResized() || !isCustomary(*original));
      return {isExcused ? Outcome::LeftOut : outcome.kind, feed, std::move(outcome.message)};
    }

    ifCutShort_({Outcome::CannotRun, feed, "the original runs, but the result crashes or hangs the runtime"});
    if (llvm::Error error = checkResult(*rewritten.model))
      return blame({Outcome::Invalid, 0, firstLine(std::move(error))}, feed);
    Outcome outcome = runResult(std::move(rewritten), *original, references);
    // A rule may rely on a stated size, provided that the result then fails to run at any other.
    if ((outcome.kind == Outcome::Invalid || outcome.kind == Outcome::CannotRun) && instance_.isResized())
      return {Outcome::LeftOut, 0, "the result does not run on resized inputs"};
    return outcome;
  }

private:
  llvm::Error checkResult(Model& model) const {
    // A checker may ask more than a runtime does, such as a rank for each output.
    if (llvm::Error error =
            subject_.guide.hasOwnRuntime() ? executor_.validate(model) : llvm::Error::success()) {
      if (hasRankedOutputs(model) &&
          !llvm::errorToBool(executor_.validate(*buildModel(instance_, subject_)->model)))
        return error;
      llvm::consumeError(std::move(error));
    }
    for (const Node& node : model.mainGraph().nodes())
      if (node.isOp() && node.schema && node.origin)
        if (llvm::Error error = subject_.guide.check(node))
          return error;
    return llvm::Error::success();
  }

  bool isCustomary(const Loaded& original) const {
    return !findOp(original.graph().model(),
                   [&](const Node& node) { return !subject_.guide.isCustomary(node); });
  }

  static bool hasRankedOutputs(const Model& model) {
    return llvm::all_of(model.mainGraph().outputs().operands(),
                        [](const Use& output) { return output.value()->type.hasRank; });
  }

  /// Says that a failure is the result's.
  static Outcome blame(Outcome outcome, unsigned feed) {
    if (outcome.refutes())
      outcome.message.insert(0, outcome.kind == Outcome::Invalid
                                    ? "the result is not valid: "
                                    : "the original runs, but the result does not: ");
    outcome.feed = feed;
    return outcome;
  }

  /// A body is written for the default opset, and for operands whose types are known.
  bool suitsBodies() const {
    return instance_.opsets.versionOf({}) == subject_.dialect.defaultOpsets().versionOf({}) &&
           llvm::none_of(instance_.steps, std::mem_fn(&Step::isInFunction));
  }

  std::variant<Loaded, Outcome> load(Builder::Built built, const Instance& instance) const {
    if (const Name op = findOp(*built.model, [&](const Node& node) { return subject_.lacksBody(node.op()); }))
      return Outcome{Outcome::LacksBody, 0, op.str().str()};
    llvm::Expected<Loaded> loaded = Loaded::expand(std::move(built), instance, subject_);
    if (!loaded)
      return Outcome{suitsBodies() ? Outcome::Invalid : Outcome::LeftOut, 0, firstLine(loaded.takeError())};
    llvm::Error error = loaded->load(executor_);
    if (!error)
      return std::move(*loaded);

    std::string reason = firstLine(std::move(error));
    // The runtime may know an op that only a rule file declares.
    if (const Name op = findOp(loaded->onnxGraph().model(), [&](const Node& node) {
          const std::string name = fmt::format(":{}(", node.op().str().rsplit('.').second);
          return node.schema && node.schema->isDeclared && llvm::StringRef(reason).contains(name) &&
                 llvm::StringRef(reason).contains("is not a registered");
        }))
      return Outcome{Outcome::LacksBody, 0, op.str().str()};
    // ONNX Runtime only stands in for the runtime of a body's op, which may well have such a kernel.
    const bool lacksKernel =
        loaded->isExpanded() && llvm::StringRef(reason).contains("Could not find an implementation");
    return Outcome{lacksKernel ? Outcome::LeftOut : Outcome::CannotRun, 0, std::move(reason)};
  }

  std::variant<Loaded, Outcome> loadOriginal(const Instance& instance) const {
    std::optional<Builder::Built> built = buildModel(instance, subject_);
    if (!built)
      return Outcome{Outcome::LeftOut, 0, "it is not valid"};
    std::variant<Loaded, Outcome> loaded = load(std::move(*built), instance);
    // The rule does not answer for an op that only stands beside its pattern.
    if (Outcome* outcome = std::get_if<Outcome>(&loaded);
        outcome && outcome->kind == Outcome::LacksBody &&
        !llvm::is_contained(subject_.patternOps, Name(outcome->message)))
      *outcome = {Outcome::LeftOut, 0, outcome->message + " has no body"};
    else if (outcome && outcome->refutes())
      outcome->kind = Outcome::LeftOut;
    return loaded;
  }

  Outcome runResult(Builder::Built rewritten, const Loaded& original, llvm::ArrayRef<Reference> references) {
    const std::variant<Loaded, Outcome> result = load(std::move(rewritten), references.front().instance);
    if (const Outcome* outcome = std::get_if<Outcome>(&result))
      return blame(*outcome, references.front().feed);
    bool isCompared = false;
    for (const Reference& reference : references) {
      Outcome outcome = compare(reference, original, std::get<Loaded>(result));
      outcome.feed = reference.feed;
      if (outcome.refutes())
        return outcome;
      isCompared |= outcome.kind == Outcome::Agrees;
    }
    return isCompared ? Outcome{Outcome::Agrees, 0, ""}
                      : Outcome{Outcome::LeftOut, 0, "its outputs are random"};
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
    KnownTensors known;
    for (const Graph* graph : {&original.graph(), &original.onnxGraph()}) {
      for (const auto [input, source] : llvm::zip_equal(graph->inputs(), original.graph().inputs()))
        known[input] = &*reference.instance.values[original.idOf(*source)].data;
      for (const auto [output, tensor] : llvm::zip(graph->outputs().operands(), reference.outputs))
        known[output.value()] = &tensor;
    }

    // Other rounding may move the point of overflow. It does not excuse a wrong answer to an infinite
    // constant, which the rule can see.
    if (subject_.info().changesRounding && llvm::any_of(original.graph().inputs(), [&](const Value* input) {
          return hasInfinity(known[input]);
        })) {
      leftOutBecause_ = "an input is infinite";
      return false;
    }

    std::string reason;
    const auto checkDefined = [&](const OpGuide& guide, const Node& node, const NodeData& data) {
      if (!guide.isDefined(node, data.operands, data.results.empty() ? nullptr : data.results.front()))
        reason = fmt::format("what {} gives for its operands is not defined", node.op());
    };
    const OpGuide& onnx = guideFor(dialectOfBodies());
    walk(original.onnxGraph(), [&](const Node& node) {
      if (!node.isOp())
        return;
      const NodeData data(node, known);
      checkDefined(onnx, node, data);
      // A zero among the weights that a body rearranges is no sign of underflow.
      if (original.isExpanded() && onnx.accuracyOf(node.op()) == OpGuide::Accuracy::Exact &&
          llvm::all_of(node.operands(), [](const Use& use) { return !use.value() || use.value()->constant; }))
        return;
      reference.allowance.note(onnx, node.op(), data.operands, data.results);
      if (subject_.info().changesRounding && leavesRange(data.operands, data.results))
        reason = "it overflows or underflows";
      if (subject_.changesJumps() && onnx.accuracyOf(node.op()) == OpGuide::Accuracy::Approximate &&
          saturates(data.operands, data.results))
        reason = "rounding makes a tie, which the rule may break";
    });
    for (const Node& node : original.graph().nodes())
      if (node.isOp() && !subject_.guide.hasOwnRuntime())
        checkDefined(subject_.guide, node, NodeData(node, known));
    if (subject_.info().changesInterface)
      for (const auto [id, tensor] : llvm::zip(original.outputIds(), reference.outputs))
        if (id != noValue && !reference.instance.values[id].isLeaf())
          reference.instance.values[id].hold(tensor);
    leftOutBecause_ = reason.empty() ? leftOutBecause_ : reason;
    return reason.empty();
  }

  /// Which output of the original an output of the result should equal. After `replace_output` that is the
  /// value which the model now returns, unless the original has no such value.
  std::optional<size_t> counterpartOf(size_t output, const Loaded& original, const Loaded& result) const {
    if (!subject_.replacesOutputs)
      return output;
    const ValueId id = result.outputIds()[output];
    const ValueId* found = llvm::find(original.outputIds(), id);
    return id == noValue || found == original.outputIds().end()
               ? std::nullopt
               : std::optional(found - original.outputIds().begin());
  }

  Outcome compare(const Reference& reference, const Loaded& original, const Loaded& result) {
    llvm::Expected<Tensors> outputs = result.run(reference.instance);
    if (!outputs)
      return blame({Outcome::CannotRun, 0, firstLine(outputs.takeError())}, reference.feed);
    std::optional<std::vector<Tensors>> samples;
    for (const auto [output, actual] :
         llvm::enumerate(llvm::ArrayRef(*outputs).take_front(result.outputCount()))) {
      const std::optional<size_t> counterpart = counterpartOf(output, original, result);
      if (!counterpart)
        continue;
      const Tensor& expected = reference.outputs[*counterpart];
      const execute::Difference difference =
          execute::compareTensors(expected, actual, reference.allowance.tolerance(expected));
      if (difference.typesAgree && difference.withinTolerance)
        continue;
      if (varies(original, reference.instance, *counterpart, expected) &&
          varies(result, reference.instance, output, actual))
        return {};
      const Value& value = *original.graph().outputs().operand(*counterpart);
      if (difference.typesAgree && !reference.allowance.isExact()) {
        // The quantum of a float is rounded itself.
        if (difference.largest <= 1.001 * subject_.guide.quantumOf(value))
          continue;
        if (!samples)
          samples = runPerturbed(reference);
        if (reference.allowance.isWithinSpread(expected, actual, (*samples)[*counterpart]))
          continue;
      }
      return {Outcome::Differs, reference.feed,
              fmt::format("it changes {} of '{}'{}\n  before  {}: {}\n  after   {}: {}",
                          difference.typesAgree ? fmt::format("element {}", difference.index) : "the type",
                          value.name,
                          difference.typesAgree ? describeChange(expected, actual, difference.index) : "",
                          value.name, spellTensor(expected), value.name, spellTensor(actual))};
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
  std::vector<Tensors> runPerturbed(const Reference& reference) const {
    std::vector<Tensors> samples(reference.outputs.size());
    Random random(0);
    for (unsigned run = 0; run < perturbedRuns; ++run) {
      Instance nearby = reference.instance;
      reference.allowance.perturb(nearby, random);
      const std::variant<Loaded, Outcome> loaded = loadOriginal(nearby);
      if (const Loaded* model = std::get_if<Loaded>(&loaded))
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

Outcome applyRule(Builder::Built& built, const Subject& subject) {
  Recorder recorder;
  RunOptions options;
  options.only = &subject.info();
  options.settings = subject.settings;
  options.observer = &recorder;
  if (llvm::Error error = applyRules(*built.model, subject.rules.ruleSet.get(), options))
    return {Outcome::NeverEnds, 0, firstLine(std::move(error))};
  if (recorder.rejection)
    return {Outcome::Rejected, 0, "the engine rejects its rewrite: " + *recorder.rejection};
  for (const auto& [result, input] : recorder.replacements)
    if (subject.replacesInputs)
      built.ids[input] = built.ids.at(result);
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

std::string spellTensor(const Tensor& tensor) {
  std::string text = graph_text::spellTensorType(tensor) + " = ";
  llvm::raw_string_ostream out(text);
  graph_text::printElements(out, tensor, /*abbreviate=*/true);
  return text;
}

} // namespace rulec::verify
