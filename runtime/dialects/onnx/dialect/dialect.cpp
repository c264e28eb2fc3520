#include "runtime/dialects/onnx/dialect/catalog.h"
#include "runtime/dialects/onnx/dialect/evaluate.h"
#include "runtime/dialects/onnx/dialect/inference.h"
#include "runtime/dialects/onnx/dialect/numerics.h"
#include "runtime/dialects/onnx/dialect/tied_weights.h"
#include "runtime/dialects/onnx/execute/onnx_runtime.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/ops/record.h"
#include "runtime/dialects/onnx/opset/changes.h"
#include "runtime/dialects/onnx/preparation.h"
#include "runtime/dialects/onnx/records.h"
#include "runtime/dialects/stack.h"

RULEC_DECLARE_BODIES(onnx)

namespace rulec::onnx_format {
namespace {

llvm::StringRef quantizationOf(const Value& value) {
  const ValueRecord* record = recordOf(value);
  return record ? record->quantization : "";
}

class OnnxDialect final : public Dialect {
public:
  llvm::StringRef name() const override { return "onnx"; }

  std::vector<llvm::StringRef> opNames() const override { return standardOpNames(); }
  llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const override { return standardVersionsOf(op); }
  const OpSchema* schemaAt(Name op, const Opsets& opsets) const override {
    return standardSchemaAt(op, opsets);
  }
  Opsets defaultOpsets() const override { return {{{Name(), 21}}}; }
  bool meansTheSameAtDefaultOpsets(const Node& node) const override {
    return meansTheSameAt(node, *defaultOpsets().versionOf(Name()));
  }
  Name identityOp() const override { return identity_; }
  const OpBodies* bodies() const override { return bodiesIn(rules::onnxBodies(name())); }

  llvm::Error inferResultTypes(const Node& node, llvm::MutableArrayRef<Type> types) const override {
    return inferStandardOp(node, types);
  }
  bool infersLocally() const override { return true; }
  void inferSubgraphInputs(const Node& node, const Graph& subgraph,
                           llvm::MutableArrayRef<Type> types) const override {
    if (const auto infer = opRecordOf(node.op()).inferBodyInputs)
      infer(node, subgraph, types);
  }

  llvm::Error checkPreparation(const Model& model, const prepare::Preparation& preparation) const override {
    return onnx_format::checkPreparation(model, preparation);
  }
  llvm::Error applyPreparation(Model& model, const prepare::Preparation& preparation) const override {
    return onnx_format::applyPreparation(model, preparation);
  }

  llvm::Expected<const execute::Executor*> executor() const override { return execute::onnxRuntime(); }

  const Tensor* literalOf(const Node& node) const override {
    const auto literal = opRecordOf(node.op()).literal;
    return literal && node.schema ? literal(node) : nullptr;
  }

  std::optional<std::vector<Tensor>> evaluate(const Node& node, size_t maxBytes) const override {
    return onnx_format::evaluate(node, maxBytes);
  }

  bool hasKernelFor(const Node& node) const override { return onnx_format::hasKernelFor(node); }
  bool evaluatesExactly(const Node& node) const override { return isExact(node); }
  Influence influenceOf(const Use& operand) const override { return onnx_format::influenceOf(operand); }

  bool recordsAgree(const Value& old, const Value& substitute) const override {
    return old.record == substitute.record || !recordOf(old.producer()->graph()->model()) ||
           quantizationOf(old) == quantizationOf(substitute);
  }

  bool readsErasedNodes() const override { return false; }

  bool allows(const PlannedChange& change) const override { return !tiesTransposedWeight(change); }
  bool guards(Name op) const override { return op == gemm_; }
  bool mayForbid(llvm::ArrayRef<Node*> built, const Value& old, const Value& substitute) const override {
    return mayTieTransposedWeight(built, old, substitute);
  }

private:
  const Name identity_{"Identity"};
  const Name gemm_{"Gemm"};
};

} // namespace

const Dialect& dialect() {
  static const OnnxDialect instance;
  return instance;
}

} // namespace rulec::onnx_format

const rulec::Dialect& rulec::dialectOfBodies() { return onnx_format::dialect(); }
