#include "runtime/dialects/onnx/dialect/tied_weights.h"

#include "runtime/ir/node_facts.h"

#include <algorithm>

namespace rulec::onnx_format {
namespace {

/// When the quantizer runs into something. Its optional preprocessing folds constants, inlines functions and
/// fuses a Transpose into a Gemm.
enum class Exposure : uint8_t { Never, AfterPreprocessing, Always };

const Name gemmOp("Gemm");
const Name transposeOp("Transpose");

bool isGemm(const Node& node) { return node.op() == gemmOp && node.schema && node.operand(1); }
bool isTranspose(const Node& node) { return node.op() == transposeOp && node.operand(0); }

/// Whether `holds` for a use of `value`, or of a transpose of it.
template <typename Holds> bool hasUseBehindTranspose(const Value& value, Holds holds) {
  for (const Use& use : value.uses())
    if (isTranspose(*use.user()) ? llvm::any_of(use.user()->result()->uses(), holds) : holds(use))
      return true;
  return false;
}

/// The quantizer leaves any other Gemm alone.
bool isPlainProduct(const Node& gemm, Arena& arena) {
  const auto isOne = [&](llvm::StringRef name) {
    return readArgumentAs<double>(gemm, Name(name), ArgumentKind::Float, arena) == 1.0;
  };
  return isOne("alpha") && isOne("beta") && intOf(gemm, "transA", arena) == 0;
}

/// The graph as it is, or as a change will leave it.
class View {
public:
  explicit View(const PlannedChange* change = nullptr) : change_(change) {}

  /// When the quantizer would transpose, for the sake of `node`, a weight that has another reader.
  Exposure harmOf(const Node& node) const {
    if (!isGemm(node))
      return Exposure::Never;
    Arena arena;
    if (!isPlainProduct(node, arena))
      return Exposure::Never;
    const Value& factor = *read(node.operands()[1]);
    if (intOf(node, "transB", arena) != 0)
      return isShared(factor) ? asInitializer(factor) : Exposure::Never;
    if (!isTranspose(*factor.producer()))
      return Exposure::Never;
    const Value& weight = *read(factor.producer()->operands()[0]);
    return isShared(factor) || isShared(weight)
               ? std::min(asInitializer(weight), Exposure::AfterPreprocessing)
               : Exposure::Never;
  }

  /// The worst among `nodes` and all that is nested in them.
  Exposure harmOf(llvm::ArrayRef<Node*> nodes) const {
    Exposure worst = Exposure::Never;
    const auto visit = [&](const Node& node) { worst = std::max(worst, harmOf(node)); };
    for (const Node* node : nodes) {
      // What is staged and then dropped is part of no graph.
      if (!change_ && !node->isLive())
        continue;
      visit(*node);
      node->forEachSubgraph([&](const Graph& subgraph) { walk(subgraph, visit); });
    }
    return worst;
  }

private:
  const Value* read(const Use& use) const { return change_ ? change_->valueAfter(use) : use.value(); }
  bool isShared(const Value& value) const {
    return change_ ? change_->useCountAfter(value) > 1 : value.useCount() > 1;
  }

  Exposure asInitializer(const Value& value) const {
    const Node& source = *value.producer();
    if (source.kind() == NodeKind::Input)
      return source.inputDefault() ? Exposure::Always : Exposure::Never;
    if (source.kind() == NodeKind::Constant && source.graph()->storesConstants)
      return Exposure::Always;
    const auto isConstant = [&](const Use& use) { return !use.value() || read(use)->constant; };
    const bool folds = !source.operands().empty() && source.op().str() != "DequantizeLinear" &&
                       llvm::all_of(source.operands(), isConstant);
    return value.constant || folds ? Exposure::AfterPreprocessing : Exposure::Never;
  }

  const PlannedChange* change_;
};

} // namespace

bool tiesTransposedWeight(const PlannedChange& change) {
  const View before;
  const View after(&change);
  if (const Exposure harm = after.harmOf(change.built);
      harm != Exposure::Never && harm > before.harmOf(change.dropped))
    return true;

  const auto worsens = [&](const Use& use) {
    const Node& reader = *use.user();
    return after.harmOf(reader) > before.harmOf(reader) && !llvm::is_contained(change.dropped, &reader);
  };
  const auto hasWorseReader = [&](const Value* value) { return hasUseBehindTranspose(*value, worsens); };
  // To the readers of a value that is shared already, one more makes no difference.
  return llvm::any_of(change.replaced, hasWorseReader) ||
         llvm::any_of(change.gaining,
                      [&](const Value* value) { return value->useCount() == 1 && hasWorseReader(value); });
}

bool mayTieTransposedWeight(llvm::ArrayRef<Node*> built, const Value& old, const Value& substitute) {
  const auto isFactor = [](const Value& value) {
    return hasUseBehindTranspose(value, [](const Use& use) { return use.user()->op() == gemmOp; });
  };
  const auto mayBecomeSharedFactor = [&](const Value* value) {
    return value && value->useCount() == 1 && isFactor(*value);
  };
  for (const Node* node : built) {
    if (node->op() == gemmOp)
      return true;
    for (const Use& use : node->operands())
      if (mayBecomeSharedFactor(use.value()))
        return true;
  }
  return isFactor(old) || mayBecomeSharedFactor(&substitute);
}

} // namespace rulec::onnx_format
