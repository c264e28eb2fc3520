// Einsum, which is computed as the sum of a broadcast product.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/dialects/onnx/ops/support/wide_steps.h"
#include "runtime/ir/layer_influence.h"
#include "runtime/kernels/movement.h"
#include "runtime/kernels/reduction.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace rulec::onnx_format {
namespace {

llvm::Error checkEllipses(Site& site) {
  llvm::SmallVector<llvm::StringRef> terms;
  site.text("equation").split('-').first.split(terms, ',');
  std::optional<int64_t> covered;
  for (const auto [position, term] : llvm::enumerate(terms)) {
    const std::optional<List<Dim>> shape = shapeOf(site.node, position);
    if (!shape || !term.contains('.'))
      continue;
    const int64_t axes = std::ssize(*shape) - llvm::count_if(term, llvm::isAlpha);
    if (covered.value_or(axes) != axes)
      return failure("each ellipsis must stand for the same number of axes");
    covered = axes;
  }
  return llvm::Error::success();
}

/// A letter, or a negative number for an axis under the ellipsis, of which -1 is the last.
using Labels = llvm::SmallVector<int64_t, 8>;

/// The product has an element for each combination of all labels.
constexpr kernels::Limits productLimits{.maxBytes = size_t{1} << 27};

std::optional<Labels> labelsOf(llvm::StringRef term, int64_t unnamedAxes) {
  const auto [head, tail] = term.split("...");
  if (!llvm::all_of(head, llvm::isAlpha) || !llvm::all_of(tail, llvm::isAlpha) || unnamedAxes < 0 ||
      (unnamedAxes > 0 && !term.contains('.')))
    return std::nullopt;
  Labels labels(head.begin(), head.end());
  for (int64_t label = -unnamedAxes; label < 0; ++label)
    labels.push_back(label);
  llvm::append_range(labels, tail);
  return labels;
}

/// A view of `operand` with an axis for each of `order`. A label that it repeats picks a diagonal.
MaybeTensor align(const Tensor& operand, const Labels& labels, const Labels& order) {
  Shape shape(order.size(), 1);
  Shape strides(order.size(), 0);
  for (const auto [label, size, stride] :
       llvm::zip_equal(labels, operand.shape(), kernels::stridesOf(operand.shape()))) {
    const size_t axis = llvm::find(order, label) - order.begin();
    if (strides[axis] != 0 && shape[axis] != size)
      return std::nullopt;
    shape[axis] = size;
    strides[axis] += stride;
  }
  std::optional<kernels::Writer> writer = kernels::Writer::create(operand.dtype(), shape, productLimits);
  if (!writer)
    return std::nullopt;
  writer->fill(operand, kernels::Cursor(shape, strides));
  return writer->finish();
}

MaybeTensor computeEinsum(Call& call) {
  std::string equation = call.text("equation").str();
  std::erase(equation, ' ');
  const auto [left, right] = llvm::StringRef(equation).split("->");
  const llvm::SmallVector<Tensor, 4> operands = call.operands();
  llvm::SmallVector<llvm::StringRef> terms;
  left.split(terms, ',');
  if (terms.size() != operands.size())
    return std::nullopt;

  llvm::SmallVector<Labels> labels;
  std::map<int64_t, int> counts;
  for (const auto [term, operand] : llvm::zip_equal(terms, operands)) {
    const auto own = labelsOf(term, std::ssize(operand.shape()) - llvm::count_if(term, llvm::isAlpha));
    if (!own || operand.elementCount() == 0)
      return std::nullopt;
    for (const int64_t label : labels.emplace_back(*own))
      ++counts[label];
  }

  // The labels of the result come first. Unless they are given, they are those that occur once.
  std::optional<Labels> order = Labels();
  if (left.size() < equation.size())
    order = labelsOf(right, counts.empty() ? 0 : std::max<int64_t>(-counts.begin()->first, 0));
  else
    for (const auto& [label, count] : counts)
      if (label < 0 || count == 1)
        order->push_back(label);
  if (!order || !llvm::all_of(*order, [&](int64_t label) { return counts.erase(label) == 1; }))
    return std::nullopt;
  const size_t rank = order->size();
  llvm::append_range(*order, llvm::make_first_range(counts));

  const DType wide = isFloat(call[0].dtype()) ? DType::F64 : DType::I64;
  MaybeTensor product;
  for (const auto [operand, own] : llvm::zip_equal(operands, labels)) {
    const MaybeTensor factor = align(operand, own, *order);
    product =
        factor && product ? kernels::apply(ops::multiply, *product, *factor, wide, productLimits) : factor;
    if (!product)
      return std::nullopt;
  }
  return kernels::reduce({ops::add, 0}, *product, kernels::axesFrom(rank, order->size()),
                         /*keepAxes=*/false, call[0].dtype(), call.limits());
}

} // namespace

llvm::ArrayRef<OpRecord> einsumOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Einsum",
       .check = checkEllipses,
       // ONNX ignores broadcasting here.
       .correct = forgetSizes,
       .compute = computeEinsum,
       .accepts = Accepts::Finite,
       .suitsF32Steps = sumsAreSafe,
       .influence = influence::einsum},
  };
  return records;
}

} // namespace rulec::onnx_format
