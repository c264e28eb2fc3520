#include "tools/test/compare.h"

#include "runtime/io/printing/printer.h"
#include "runtime/ir/arguments.h"
#include "runtime/ir/functions.h"
#include "tools/test/compare_data.h"

#include <llvm/ADT/DenseMap.h>

#include <map>

namespace rulec::comparison {
namespace {

using graph_text::spellValue;
using Difference = std::optional<std::string>;

/// An op or input by the name of its first result, and outputs by their graph.
std::string describe(const Node& node) {
  if (node.kind() == NodeKind::Outputs)
    return node.graph()->owner() ? "a subgraph of " + describe(*node.graph()->owner()) : "the graph";
  if (node.results().empty())
    return node.op().str().str();
  return fmt::format("'{}'", spellValue(*node.result()));
}

/// What a value is, for a reader who has both graphs at hand.
std::string describeSource(const Value* value) {
  if (!value)
    return "left out";
  const Node& producer = *value->producer();
  if (producer.kind() == NodeKind::Constant)
    return "a stored constant";
  if (producer.kind() == NodeKind::Input)
    return fmt::format("the input '{}'", spellValue(*value));
  if (producer.results().size() == 1)
    return fmt::format("the result of {}", producer.op());
  return fmt::format("result {} of {}", value->position() + 1, producer.op());
}

std::string describeSlot(const Node& node, size_t position) {
  return fmt::format("{} {} of {}", node.isOp() ? "operand" : "output", position + 1, describe(node));
}

/// Omitted results at the end are as good as absent.
size_t resultCountOf(const Node& node) {
  size_t count = node.results().size();
  while (count > 0 && node.result(count - 1)->isOmitted)
    --count;
  return count;
}

bool isUnreadOp(const Node& node) {
  return node.isOp() &&
         llvm::all_of(node.results(), [](const Value& value) { return value.useCount() == 0; });
}

/// Pairs the nodes of two models, from their outputs up.
class Comparison {
public:
  Comparison(const Model& expected, const Model& actual, llvm::ArrayRef<graph_text::StatedType> statedTypes)
      : expected_(expected), actual_(actual), inActual_(expected.nodeIdLimit()),
        inExpected_(actual.nodeIdLimit()) {
    for (const graph_text::StatedType& stated : statedTypes)
      statedTypes_[stated.value] = stated.type;
  }

  Difference run() {
    std::vector<Graph*> graphs = actual_.graphs().vec();
    llvm::erase_if(graphs,
                   [&](const Graph* graph) { return graph != &actual_.mainGraph() && isDropped(*graph); });
    if (expected_.graphs().size() != graphs.size())
      return fmt::format("the number of functions is {}, not {}", graphs.size() - 1,
                         expected_.graphs().size() - 1);
    for (const auto [expected, actual] : llvm::zip_equal(expected_.graphs(), graphs))
      pair(expected->outputs(), actual->outputs());
    if (Difference difference = comparePending())
      return difference;

    // Every op that the outputs do not depend on leads to one that nobody reads. Pairing those can bring in
    // more subgraphs, so the list grows meanwhile.
    for (size_t i = 0; i < paired_.size(); ++i) // NOLINT(modernize-loop-convert)
      if (const Node* node = paired_[i]; node->kind() == NodeKind::Outputs)
        if (Difference difference = pairUnreadOps(*node->graph(), *inActual_[node->id()]->graph()))
          return difference;
    return std::nullopt;
  }

private:
  void pair(const Node& expected, const Node& actual) {
    inActual_[expected.id()] = &actual;
    inExpected_[actual.id()] = &expected;
    paired_.push_back(&expected);
  }

  void unpairFrom(size_t size) {
    for (; paired_.size() > size; paired_.pop_back())
      inExpected_[std::exchange(inActual_[paired_.back()->id()], nullptr)->id()] = nullptr;
    compared_ = size;
  }

  Difference comparePending() {
    while (compared_ < paired_.size()) {
      const Node& expected = *paired_[compared_++];
      if (Difference difference = compareNodes(expected, *inActual_[expected.id()]))
        return difference;
    }
    return std::nullopt;
  }

  Difference compareNodes(const Node& expected, const Node& actual) {
    if (expected.kind() == NodeKind::Outputs) {
      if (expected.operands().size() != actual.operands().size())
        return fmt::format("the number of outputs of {} is {}, not {}", describe(actual),
                           actual.operands().size(), expected.operands().size());
      if (Difference difference = pairInputs(*expected.graph(), *actual.graph()))
        return difference;
    }
    if (Difference difference = compareResults(expected, actual))
      return difference;
    if (Difference difference = compareAttributes(expected, actual))
      return difference;
    for (size_t i = 0; i < std::max(expected.operands().size(), actual.operands().size()); ++i)
      if (Difference difference = compareOperands(expected, actual, i))
        return difference;
    return std::nullopt;
  }

  /// Callers feed the main graph by name, and an op feeds its subgraph by position.
  Difference pairInputs(const Graph& expected, const Graph& actual) {
    if (expected.inputs().size() != actual.inputs().size())
      return fmt::format("the number of inputs of {} is {}, not {}", describe(actual.outputs()),
                         actual.inputs().size(), expected.inputs().size());
    std::vector<Value*> wanted = expected.inputs();
    std::vector<Value*> found = actual.inputs();
    const bool isMain = &expected == &expected_.mainGraph();
    if (isMain)
      for (std::vector<Value*>* inputs : {&wanted, &found})
        llvm::stable_sort(*inputs,
                          [](const Value* a, const Value* b) { return a->name.ref() < b->name.ref(); });

    for (const auto [a, b] : llvm::zip_equal(wanted, found)) {
      if (isMain && a->name != b->name)
        return fmt::format("there is an input '{}' in place of '{}'", spellValue(*b), spellValue(*a));
      if (isMain && !isKnownOf(a->type, b->type))
        return typeDifference(a->type, *b);
      pair(*a->producer(), *b->producer());
    }
    return std::nullopt;
  }

  Difference compareResults(const Node& expected, const Node& actual) {
    if (resultCountOf(expected) != resultCountOf(actual))
      return fmt::format("the number of results of the {} for {} is {}, not {}", actual.op(),
                         describe(actual), resultCountOf(actual), resultCountOf(expected));
    for (const auto [wanted, found] : llvm::zip(expected.results(), actual.results())) {
      if (wanted.isOmitted != found.isOmitted)
        return fmt::format("result {} of the {} for {} is {}omitted", found.position() + 1, actual.op(),
                           describe(actual), found.isOmitted ? "" : "not ");
      if (Difference difference = compareProperties(wanted, found))
        return difference;
      const auto stated = statedTypes_.find(&wanted);
      if (stated != statedTypes_.end() && !isKnownOf(stated->second, found.type))
        return typeDifference(stated->second, found);
    }
    return std::nullopt;
  }

  /// No file holds a declared property, so like a type it counts only where it is stated.
  Difference compareProperties(const Value& wanted, const Value& found) const {
    llvm::SmallVector<Parameter, 8> properties(actual_.dialect().valueProperties());
    llvm::copy_if(actual_.declaredProperties(), std::back_inserter(properties),
                  [&](const Parameter& property) { return setsProperty(wanted, property.name); });
    for (const Parameter& property : properties) {
      const std::optional<Word> a = readProperty(wanted, property.name);
      const std::optional<Word> b = readProperty(found, property.name);
      auto spell = [&](std::optional<Word> word) {
        return word ? graph_text::spellAttribute({property.name, property.kind, *word}, actual_) : "not set";
      };
      if (a && b ? !argumentsAgree(property.kind, *a, *b) : a != b)
        return fmt::format("'{}.{}' is {}, not {}", spellValue(found), property.name, spell(b), spell(a));
    }
    return std::nullopt;
  }

  /// The two types are of different models, so their dims are compared by their canonical spelling.
  bool isKnownOf(const Type& stated, const Type& found) const {
    if ((stated.dtype != DType::Unknown && stated.dtype != found.dtype) ||
        (stated.opaque && stated.opaque != found.opaque))
      return false;
    if (!stated.hasRank)
      return true;
    return found.hasRank && llvm::equal(stated.shape.array(), found.shape.array(), [&](Dim a, Dim b) {
             return a.isUnknown() || expected_.dims().str(a) == actual_.dims().str(b);
           });
  }

  std::string typeDifference(const Type& stated, const Value& found) const {
    return fmt::format("'{}' is {}, not {}", spellValue(found), toString(found.type, actual_.dims()),
                       toString(stated, expected_.dims()));
  }

  bool isAtItsDefault(const Node& node, Name attribute) {
    const Parameter* parameter = node.schema ? node.schema->find(attribute) : nullptr;
    return parameter && isAtDefault(node, *parameter, arena_);
  }

  Difference compareAttributes(const Node& expected, const Node& actual) {
    const auto differs = [&](Name name, const Attribute* wanted, const Attribute* found) {
      return fmt::format("'{}' of {} is {}, not {}", name, describe(actual),
                         found ? graph_text::spellAttribute(*found, actual_) : "left out",
                         wanted ? graph_text::spellAttribute(*wanted, expected_) : "left out");
    };
    for (const Attribute& wanted : expected.attributes()) {
      const Attribute* found = actual.attribute(wanted.name);
      if (found ? !pairAttributes(wanted, *found, actual) : !isAtItsDefault(expected, wanted.name))
        return differs(wanted.name, &wanted, found);
    }
    for (const Attribute& found : actual.attributes())
      if (!expected.attribute(found.name) && !isAtItsDefault(actual, found.name))
        return differs(found.name, nullptr, &found);
    return std::nullopt;
  }

  bool pairAttributes(const Attribute& wanted, const Attribute& found, const Node& actual) {
    const std::optional<Word> word =
        convertArgument(found.kind, found.value, wanted.kind, actual.graph()->model(), arena_);
    if (!word)
      return false;
    if (wanted.kind != ArgumentKind::Graph)
      return argumentsAgree(wanted.kind, wanted.value, *word);
    pair(wanted.as<Graph*>()->outputs(), found.as<Graph*>()->outputs());
    return true;
  }

  bool isDefaultOperand(const Node& node, size_t position) {
    const Parameter* parameter = node.schema ? node.schema->operandAt(position) : nullptr;
    return !node.operand(position) ||
           (parameter && parameter->presence != Presence::Variadic && isAtDefault(node, *parameter, arena_));
  }

  Difference compareOperands(const Node& expected, const Node& actual, size_t position) {
    const Value* wanted = expected.operand(position);
    const Value* found = actual.operand(position);
    if ((!wanted || !found) && isDefaultOperand(expected, position) && isDefaultOperand(actual, position))
      return std::nullopt;

    Difference difference;
    if (!wanted || !found || wanted->producer()->op() != found->producer()->op() ||
        wanted->position() != found->position())
      difference = fmt::format("is {}, not {}", describeSource(found), describeSource(wanted));
    else if (wanted->producer()->kind() == NodeKind::Constant)
      difference = tensorDifference(*wanted->constant, *found->constant);
    else
      difference = pairProducers(*wanted, *found);
    if (!difference && wanted->producer()->kind() == NodeKind::Constant)
      return compareProperties(*wanted, *found);
    return difference ? Difference(describeSlot(actual, position) + " " + *difference) : std::nullopt;
  }

  Difference pairProducers(const Value& wanted, const Value& found) {
    const Node& expected = *wanted.producer();
    const Node& actual = *found.producer();
    const Node* counterpart = inActual_[expected.id()];
    if (counterpart == &actual)
      return std::nullopt;
    if (counterpart)
      return fmt::format("comes from {}, not from {}", describe(actual), describe(*counterpart));
    if (inExpected_[actual.id()])
      return fmt::format("is '{}', which has other readers, not the result of a separate {}",
                         spellValue(found), expected.op());
    if (inActual_[expected.graph()->outputs().id()] != &actual.graph()->outputs())
      return fmt::format("is '{}', which is computed in another graph than expected", spellValue(found));
    pair(expected, actual);
    return std::nullopt;
  }

  /// Gives each unread op the first counterpart that agrees with all that is paired so far.
  Difference pairUnreadOps(const Graph& expected, const Graph& actual) {
    std::multimap<llvm::StringRef, const Node*> candidates;
    for (const Node& node : actual.nodes())
      if (isUnreadOp(node))
        candidates.emplace(node.op().str(), &node);

    for (const Node& node : expected.nodes()) {
      if (!isUnreadOp(node))
        continue;
      Difference difference = fmt::format("the unread {} for {} is missing", node.op(), describe(node));
      const size_t size = paired_.size();
      for (auto [candidate, end] = candidates.equal_range(node.op().str()); candidate != end; ++candidate) {
        pair(node, *candidate->second);
        difference = comparePending();
        if (!difference) {
          candidates.erase(candidate);
          break;
        }
        unpairFrom(size);
      }
      if (difference)
        return difference;
    }
    if (candidates.empty())
      return std::nullopt;
    const Node& extra = *candidates.begin()->second;
    return fmt::format("the unread {} for {} is not expected", extra.op(), describe(extra));
  }

  const Model& expected_;
  const Model& actual_;
  llvm::DenseMap<const Value*, Type> statedTypes_;
  Arena arena_;

  /// Counterparts, by node id. Two graphs are paired through the nodes of their outputs.
  std::vector<const Node*> inActual_;
  std::vector<const Node*> inExpected_;
  /// Nodes of `expected_` in the order of pairing. Those from `compared_` on are the worklist.
  std::vector<const Node*> paired_;
  size_t compared_ = 0;
};

} // namespace

std::optional<std::string> findDifference(const Model& expected, const Model& actual,
                                          llvm::ArrayRef<graph_text::StatedType> statedTypes) {
  return Comparison(expected, actual, statedTypes).run();
}

} // namespace rulec::comparison
