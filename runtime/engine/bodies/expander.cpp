#include "runtime/engine/bodies/expander.h"

#include "runtime/ir/call_convention.h"
#include "runtime/kernels/elements.h"
#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::bodies {
namespace {

void imitate(Value& imitation, const Value& original, const Type& type) {
  imitation.type = type;
  imitation.type.presumedAxes = 0;
  imitation.properties = original.properties;
}

/// Numbers that a body gives as a result take the dtype that the node states, or else the customary one.
Value* settle(MatchContext& cx, Value* value, DType stated) {
  const Tensor* tensor = value->constant;
  if (!tensor || !tensor->isLoose())
    return value->isOmitted || isResultOfCall(*value) ? nullptr : value;
  const DType customary = isFloat(tensor->dtype()) ? DType::F32 : tensor->dtype();
  std::optional<Tensor> stored = kernels::storeAs(*tensor, stated == DType::Unknown ? customary : stated);
  if (!stored)
    return nullptr;
  stored->setLoose(false);
  Value* settled = cx.stageConstant(std::move(*stored));
  settled->properties = value->properties;
  return settled;
}

} // namespace

bool hasBody(const Model& model, Name op) {
  return llvm::any_of(model.bodiesOf(op), [](const OpBody* body) { return !body->givesOnlyTypes; });
}

std::optional<llvm::ArrayRef<Word>> run(MatchContext& cx, const OpBody& body, const Node& node,
                                        llvm::ArrayRef<Value*> operands) {
  const OpSchema* schema = body.schema ? body.schema : node.schema;
  // A subgraph could not move into another model.
  if (!schema || node.hasSubgraphs())
    return std::nullopt;
  const size_t count = node.results().size();
  const BodyArguments arguments = bodyArgumentsOf(node, cx.scratch());
  Node& call = cx.model().createOp(cx.graph(), Name(), schema, operands, arguments.attributes, count);
  for (auto [imitation, result] : llvm::zip_equal(call.results(), node.results()))
    imitate(imitation, result, result.type);

  const std::optional<List<Word>> words = body.code(cx, &call, static_cast<int64_t>(count));
  if (!words || words->size() < count || cx.exceeded)
    return std::nullopt;
  if (body.givesOnlyTypes)
    return words->array().take_front(count);
  const auto settled = List<Word>::generate(cx.scratch(), count, [&](size_t i) {
    return toWord(settle(cx, fromWord<Value*>((*words)[i]), node.result(i)->type.dtype));
  });
  return llvm::is_contained(settled.array(), Word{}) ? std::nullopt : std::optional(settled.array());
}

std::optional<List<Value*>> expand(MatchContext& cx, const Node& node, llvm::ArrayRef<Value*> operands) {
  for (const OpBody* body : node.graph()->model().bodiesOf(node.op()))
    if (const auto words = body->givesOnlyTypes ? std::nullopt : run(cx, *body, node, operands))
      return List<Value*>::generate(cx.scratch(), words->size(),
                                    [&](size_t i) { return fromWord<Value*>((*words)[i]); });
  return std::nullopt;
}

std::optional<List<Value*>> expandAtOwnOpset(MatchContext& cx, const Node& node) {
  const auto firstId = static_cast<uint32_t>(cx.model().nodeIdLimit());
  const std::optional<List<Value*>> values =
      expand(cx, node, llvm::map_to_vector(node.operands(), std::mem_fn(&Use::value)));
  if (!values)
    return std::nullopt;
  bool isFaithful = true;
  const auto check = [&](const Node& step) {
    isFaithful &= !step.isOp() || cx.model().dialect().meansTheSameAtDefaultOpsets(step);
  };
  const auto cleanup = cx.stagedSubgraphs().disconnectAtExit();
  for (const Node* step : cx.stagedSubgraphs().connect(values->array(), firstId)) {
    check(*step);
    step->forEachSubgraph([&](const Graph& subgraph) { walk(subgraph, check); });
  }
  return isFaithful ? values : std::nullopt;
}

std::string Expander::whyDeclined(const Node& node) const {
  if (const Limit limit = cx.exceeded)
    return "is too large; " + howToRaise(limit);
  const auto types = llvm::map_to_vector(node.operands(), [&](const Use& use) {
    return use.value() ? toString(use.value()->type, cx.dims()) : "none";
  });
  return fmt::format("does not take its arguments and its operands ({}){}{}", llvm::join(types, ", "),
                     fault.empty() ? "" : ": ", fault);
}

std::optional<std::string> whyDeclined(const Node& node) {
  Expander& expander = Workshop::expanderOf(node.graph()->model());
  if (expand(expander.cx, node, imitateOperands(expander.cx, node)))
    return std::nullopt;
  return expander.whyDeclined(node);
}

std::unique_ptr<Model> createOnnxModel(const Model& source) {
  const Dialect& onnx = *source.bodySets().front()->language;
  auto model = std::make_unique<Model>(onnx, source);
  model->addGraph(onnx.defaultOpsets());
  llvm::cantFail(model->declareProperties(source.dialect().valueProperties()));
  llvm::cantFail(model->declareProperties(source.declaredProperties()));
  return model;
}

Expander& Workshop::expanderOf(Model& source) {
  // Nodes are never freed one by one, so the whole workshop is replaced now and then.
  constexpr size_t mostNodes = 2048;
  if (!source.workshop || source.workshop->model_->nodeIdLimit() > mostNodes)
    source.workshop = std::make_shared<Workshop>(source);
  Workshop& workshop = *source.workshop;
  workshop.model_->limits = source.limits;
  workshop.expander_.cx.beginAttempt(workshop.model_->mainGraph());
  workshop.expander_.fault.clear();
  return workshop.expander_;
}

llvm::SmallVector<Value*> imitateOperands(MatchContext& cx, const Node& node, TypeOfOperand typeOf) {
  const llvm::SmallVector<Value*> originals = bodyArgumentsOf(node, cx.scratch()).operands;
  Node& holder = cx.model().createOp(cx.graph(), Name(), nullptr, {}, {}, originals.size());
  llvm::SmallVector<Value*> operands;
  for (auto [imitation, original] : llvm::zip_equal(holder.results(), originals)) {
    operands.push_back(original ? &imitation : nullptr);
    if (!original)
      continue;
    imitate(imitation, *original, typeOf ? typeOf(*original) : original->type);
    imitation.constant = original->constant;
  }
  return operands;
}

} // namespace rulec::bodies
