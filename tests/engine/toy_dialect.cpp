#include "tests/engine/toy_dialect.h"

#include "runtime/engine/analyses/analyses.h"
#include "runtime/ir/naming.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace rulec::toy {
namespace {

class ToyDialect final : public Dialect {
public:
  ToyDialect() {
    for (const Name op : {id, relu, neg, hide})
      define(op);
    define(print).hasSideEffects = true;
    define(join).parameters[0].presence = Presence::Variadic;
    define(split).results.emplace_back().presence = Presence::Optional;
    parameter(define(branch), body, Storage::Attribute, ArgumentKind::Graph);

    OpSchema& sum = define(add);
    sum.isCommutative = true;
    parameter(sum, Name("b"), Storage::Operand, ArgumentKind::Tensor).dtypeGroup = 1;

    for (const bool isOld : {true, false}) {
      OpSchema& schema = define(scale);
      schema.sinceOpset = isOld ? 1 : 2;
      schema.parameters[0].dtypes = isOld ? DTypeSet{DType::F32} : DTypeSet::all();
      Parameter& by =
          parameter(schema, factor, isOld ? Storage::Attribute : Storage::Operand, ArgumentKind::Float);
      by.presence = Presence::Optional;
      by.fixedDefault = toWord(1.0);
      by.dtypeGroup = 1;
      Parameter& along =
          parameter(schema, axes, isOld ? Storage::Missing : Storage::Operand, ArgumentKind::Ints);
      along.presence = Presence::Optional;
      along.fixedDefault = toWord(List<int64_t>());
      along.dtypes = {DType::I32};
    }
  }

  llvm::StringRef name() const override { return "toy"; }
  std::vector<llvm::StringRef> opNames() const override { return {}; }
  Opsets defaultOpsets() const override { return {{{Name(), 2}}}; }
  Name identityOp() const override { return id; }

  llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const override {
    const auto found = versions_.find(op.id());
    return found == versions_.end() ? llvm::ArrayRef<const OpSchema*>() : llvm::ArrayRef(found->second);
  }

  const OpSchema* schemaAt(Name op, const Opsets& opsets) const override {
    for (const OpSchema* schema : llvm::reverse(versionsOf(op)))
      if (schema->sinceOpset <= opsets.versionOf(Name()))
        return schema;
    return nullptr;
  }

  llvm::Error inferResultTypes(const Node& node, llvm::MutableArrayRef<Type> types) const override {
    if (node.op() == add &&
        provablyDiffer(node.operand(0)->type, node.operand(1)->type, node.graph()->model().dims()))
      return failure("the shapes differ");
    if (node.op() == branch)
      types[0] = node.attribute(body)->as<Graph*>()->outputs().operand(0)->type;
    else if (node.op() != hide)
      std::ranges::fill(types, node.operand(0)->type);
    return llvm::Error::success();
  }

private:
  static Parameter& parameter(OpSchema& schema, Name name, Storage storage, ArgumentKind kind) {
    Parameter& added = schema.parameters.emplace_back();
    added.name = name;
    added.storage = storage;
    added.kind = kind;
    if (storage == Storage::Operand)
      added.position = schema.operandCount++;
    return added;
  }

  OpSchema& define(Name op) {
    OpSchema& schema = schemas_.emplace_back();
    schema.name = op;
    parameter(schema, Name("x"), Storage::Operand, ArgumentKind::Tensor).dtypeGroup = 1;
    schema.results.emplace_back().dtypeGroup = 1;
    versions_[op.id()].push_back(&schema);
    return schema;
  }

  std::deque<OpSchema> schemas_;
  std::map<uint32_t, std::vector<const OpSchema*>> versions_;
};

class LambdaMatcher final : public Matcher {
public:
  explicit LambdaMatcher(llvm::ArrayRef<Rule> rules) : rules_(rules) {}

  void findCandidates(MatchContext&, unsigned pass, Node& root, Candidates& candidates) override {
    for (unsigned i = 0; i < rules_.size(); ++i)
      if (rules_[i].info.pass == pass && rules_[i].info.triggers[0].op == root.op())
        candidates.push_back(i);
  }
  bool apply(MatchContext& context, unsigned rule, Node& root) override {
    return rules_[rule].apply(context, root);
  }

private:
  llvm::ArrayRef<Rule> rules_;
};

std::string operandsOf(const Node& node) {
  std::vector<llvm::StringRef> names;
  for (const Use& use : node.operands())
    names.push_back(use.value() ? use.value()->name.ref() : "none");
  return llvm::join(names, ", ");
}

std::string textOf(const Graph& graph) {
  std::string text;
  for (const Node& node : graph.nodes()) {
    if (node.kind() == NodeKind::Input)
      continue;
    std::vector<llvm::StringRef> results;
    for (const Value& result : node.results())
      results.push_back(result.isOmitted ? "none" : result.name.ref());
    text += llvm::join(results, ", ") + " = ";
    text += node.isOp() ? fmt::format("{}({})", node.op(), operandsOf(node)) : "const";
    node.forEachSubgraph([&](Graph& subgraph) { text += " { " + textOf(subgraph) + " }"; });
    text += "; ";
  }
  return text + "return " + operandsOf(graph.outputs());
}

/// Whether the node reads only what runs before it, and the use lists of its results are exact.
bool isConsistent(const Node& node) {
  bool holds = node.isLive() && (!node.previous() || node.previous()->isBefore(node));
  forEachRead(node, [&](const Use& use) {
    const Node& producer = *use.value()->producer();
    holds &= producer.isLive() && (producer.graph() != node.graph() || producer.isBefore(node));
  });
  node.forEachSubgraph(
      [&](Graph& subgraph) { holds &= subgraph.owner() == &node && isConsistent(subgraph.outputs()); });
  for (const Value& result : node.results()) {
    size_t count = 0;
    for (const Use& use : result.uses()) {
      holds &= use.value() == &result && use.user()->isLive();
      ++count;
    }
    holds &= count == result.useCount();
  }
  return holds;
}

} // namespace

const Dialect& dialect() {
  static const ToyDialect instance;
  return instance;
}

Rule rule(std::string name, Name root, std::function<bool(MatchContext&, Node&)> apply) {
  Rule made{{}, std::move(apply)};
  made.info.name = std::move(name);
  made.info.file = "toy.rules";
  made.info.triggers = {{root, 1}};
  return made;
}

Rules::Rules(std::vector<Rule> list, std::vector<PassInfo> passList) : list_(std::move(list)) {
  dialect = "toy";
  passes = std::move(passList);
  for (const Rule& entry : list_) {
    rules.push_back(entry.info);
    rules.back().line = rules.size();
  }
}

std::unique_ptr<Matcher> Rules::createMatcher() const { return std::make_unique<LambdaMatcher>(list_); }

Tensor floats(llvm::ArrayRef<float> elements) {
  return Tensor::copy(DType::F32, {static_cast<int64_t>(elements.size())},
                      {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(float)});
}

Value* stage(MatchContext& context, Name op, llvm::ArrayRef<Value*> operands) {
  NodeBuilder* builder = context.startNode(op);
  for (Value* operand : operands)
    builder->addOperand(operand);
  const Node* node = context.stageNode(*builder, op == split ? 2 : 1);
  return node ? node->result() : nullptr;
}

bool replace(MatchContext& context, Node& root, Value* substitute) {
  return substitute && context.commit({&root}, *root.result(), *substitute);
}

Rule dropIdentity() {
  return rule("drop_identity", id,
              [](MatchContext& cx, Node& root) { return replace(cx, root, root.operand(0)); });
}

Rule mergeDuplicates(Name op) {
  return rule("merge_duplicates", op, [](MatchContext& cx, Node& root) {
    const Node* other = cx.analyses().get<Duplicates>().earlierThan(root);
    return other && replace(cx, root, other->result());
  });
}

Type EngineTest::vectorOf(int64_t size, DType dtype) {
  return Type::ranked(dtype, {Dim::number(size)}, model.dims());
}

Value* EngineTest::constant(llvm::StringRef name, Tensor tensor) {
  Node& node = model.createConstant(graph, std::move(tensor));
  graph.append(node);
  node.result()->name = name;
  return node.result();
}

namespace {

Value* append(Graph& graph, NodeBuilder& builder, size_t resultCount, llvm::StringRef name) {
  NodeBuilder::Failure failure;
  Node* node = builder.build(resultCount, failure);
  EXPECT_EQ(failure.message, "");
  graph.append(*node);
  node->result()->name = name;
  return node->result();
}

} // namespace

Value* EngineTest::op(llvm::StringRef name, Name op, llvm::ArrayRef<Value*> operands, Graph* in) {
  NodeBuilder builder(in ? *in : graph, op);
  for (Value* operand : operands)
    builder.addOperand(operand);
  return append(in ? *in : graph, builder, op == split ? 2 : 1, name);
}

Value* EngineTest::ifNode(llvm::StringRef name, Value* operand, Graph& subgraph) {
  NodeBuilder builder(graph, branch);
  builder.addOperand(operand);
  builder.setArgument(body, ArgumentKind::Graph, toWord(&subgraph));
  return append(graph, builder, 1, name);
}

std::string EngineTest::run(const Rules& rules, RunOptions options) {
  if (!options.observer)
    options.observer = this;
  llvm::Error error = applyRules(model, {&rules}, options);
  bool holds = isConsistent(graph.outputs());
  walk(graph, [&](const Node& node) { holds &= isConsistent(node); });
  EXPECT_TRUE(holds) << text();
  return error ? llvm::toString(std::move(error)) : text();
}

std::string EngineTest::runOnce(Value* at, const std::function<bool(MatchContext&, Node&)>& apply) {
  bool hasFired = false;
  return run(Rules({rule("once", at->producer()->op(), [&](MatchContext& cx, Node& root) {
    if (hasFired || &root != at->producer())
      return false;
    hasFired = apply(cx, root);
    return hasFired;
  })}));
}

std::string EngineTest::text() {
  assignNames(model);
  return textOf(graph);
}

} // namespace rulec::toy
