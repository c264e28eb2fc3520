#include "runtime/dialects/onnx/dialect/complete_types.h"

#include "runtime/ir/model.h"
#include "runtime/ir/shapes.h"

namespace rulec::onnx_format {
namespace {

bool fits(Dim element, DType dtype, DimTable& dims) {
  if (dtype == DType::I64)
    return true;
  const unsigned width = dtype == DType::Bool ? 1 : std::min(bitWidth(dtype), 63U);
  const Dim least = Dim::number(isSigned(dtype) ? llvm::minIntN(width) : 0);
  const Dim most = Dim::number(isSigned(dtype) ? llvm::maxIntN(width) : llvm::maxIntN(width + 1));
  return dims.less(element, least) == false && dims.less(most, element) == false;
}

void keepElementsThatFit(Type& type, DimTable& dims) {
  Dims elements;
  if (isInteger(type.dtype) || type.dtype == DType::Bool)
    for (const Dim element : type.elements)
      elements.push_back(fits(element, type.dtype, dims) ? element : Dim());
  type.hasElements = llvm::any_of(elements, [](Dim element) { return !element.isUnknown(); });
  type.elements = type.hasElements ? dims.shape(elements) : List<Dim>();
}

/// The body of a function stands for many calls, in which one symbol would have to be many sizes.
bool isInFunction(const Node& node) {
  const Graph* graph = node.graph();
  while (graph->parent())
    graph = graph->parent();
  return graph != &graph->model().mainGraph();
}

void nameUnknownSizes(Type& type, const Type& current, DimTable& dims) {
  const bool isComparable = current.hasRank && (!type.hasRank || current.shape.size() == type.shape.size());
  if (!type.hasRank && isComparable)
    type = combine(type, current, dims);
  if (!llvm::is_contained(type.shape.array(), Dim()))
    return;
  Dims shape(type.shape.array());
  for (auto [axis, size] : llvm::enumerate(shape))
    if (size.isUnknown() && (!isComparable || current.shape[axis].isUnknown()))
      size = dims.anonymousSymbol();
  type.shape = dims.shape(shape);
}

} // namespace

void completeTypes(const Node& node, llvm::MutableArrayRef<Type> types) {
  DimTable& dims = node.graph()->model().dims();
  // A node that a rule is building has no symbols yet, so that it can inherit those of what it replaces.
  const bool getsSymbols = node.isLive() && !isInFunction(node);
  for (auto [type, result] : llvm::zip_equal(types, node.results())) {
    if (type.hasElements)
      keepElementsThatFit(type, dims);
    if (getsSymbols)
      nameUnknownSizes(type, result.type, dims);
  }
}

} // namespace rulec::onnx_format
