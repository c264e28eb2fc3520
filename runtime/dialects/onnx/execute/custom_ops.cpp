#include "runtime/dialects/onnx/execute/custom_ops.h"

#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/opset/convert.h"
#include "runtime/engine/bodies/expander.h"
#include "runtime/engine/bodies/translate.h"
#include "runtime/ir/inference.h"

namespace rulec::execute {
namespace {

/// ONNX Runtime has kernels for the ops whose bodies rulec ships.
bool isCustom(const Node& node) {
  const Model& model = node.graph()->model();
  return node.schema && node.schema->isDeclared && bodies::hasBody(model, node.op()) &&
         model.dialect().bodies()->of(node.op()).empty();
}

std::vector<Node*> customOpsOf(const Model& model) {
  std::vector<Node*> nodes;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](Node& node) {
      if (isCustom(node))
        nodes.push_back(&node);
    });
  return nodes;
}

} // namespace

llvm::Expected<std::unique_ptr<Model>> withCustomOpsExpanded(Model& model) {
  const std::vector<Node*> originals = customOpsOf(model);
  if (originals.empty())
    return nullptr;
  llvm::Expected<std::string> bytes = onnx_format::writeBytes(model);
  if (!bytes)
    return bytes.takeError();
  llvm::Expected<std::unique_ptr<Model>> copy = onnx_format::readBytes(*bytes, model.limits);
  if (!copy)
    return copy;
  // Bodies may need all that their own opset has.
  const int64_t needed = *model.dialect().defaultOpsets().versionOf(Name());
  if (model.mainGraph().opsets().versionOf(Name()) < needed)
    if (llvm::Error error = onnx_format::convertOpset(**copy, needed))
      return error;
  for (const OpBodies* set : model.declaredBodies())
    (*copy)->declare(*set);
  for (const Node* node : originals)
    (*copy)->declare(*node->schema);
  inferTypes(**copy);
  for (Node* node : customOpsOf(**copy))
    if (llvm::Error error = bodies::expandInPlace(*node))
      return error;
  return copy;
}

} // namespace rulec::execute
