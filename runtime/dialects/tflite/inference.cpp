#include "runtime/dialects/tflite/inference.h"

#include "runtime/ir/geometry.h"
#include "runtime/ir/node_facts.h"
#include "runtime/kernels/elements.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::tflite_format {
namespace {

using Shape = Dims;
using Ints = llvm::SmallVector<int64_t>;
using Inferred = std::optional<Shape>;

const Dim one = Dim::number(1);

/// Each rule gives the shape that all results of its ops have. `input_` is that of the first operand.
class ShapeRules {
public:
  ShapeRules(const Node& node, llvm::function_ref<List<Dim>(const Value&)> sizesOf)
      : node_(node), sizesOf_(sizesOf), dims_(node.graph()->model().dims()),
        input_(shapeOf(0).value_or(Shape())) {}

  Inferred same() { return input_; }
  Inferred shape() { return Shape{Dim::number(static_cast<int64_t>(input_.size()))}; }

  Inferred broadcast() {
    Inferred result = input_;
    for (size_t i = 1; result && i < node_.operands().size(); ++i) {
      const Inferred other = shapeOf(i);
      result = other ? broadcastShapes(*result, *other, dims_) : std::nullopt;
    }
    return result;
  }

  /// A second operand counts only if it is a vector of i32.
  Inferred reshape() {
    const Value* operand = node_.operand(1);
    if (operand && (!operand->constant || operand->constant->rank() != 1))
      return std::nullopt;
    const std::optional<Ints> target = operand ? constant(1) : listOption("new_shape");
    if (!target || (!operand && *target == Ints{0}))
      return std::nullopt;
    return geometry::reshapedSizes({shapeOf(0), geometry::asDims(*target)}, dims_);
  }

  Inferred transpose() {
    const std::optional<Ints> perm = constant(1);
    return perm ? permuteShape(input_, *perm) : std::nullopt;
  }

  Inferred squeeze() {
    if (const std::optional<Ints> axes = listOption("squeeze_dims"); axes && !axes->empty())
      return reduced(*axes, false);
    if (!llvm::all_of(input_, std::mem_fn(&Dim::isNumber)))
      return std::nullopt;
    llvm::erase(input_, one);
    return input_;
  }

  Inferred expandDims() {
    const std::optional<Ints> axis = constant(1);
    return axis && axis->size() == 1 ? inserted(axis->front(), one) : std::nullopt;
  }

  Inferred pack() {
    return inserted(option("axis"), Dim::number(static_cast<int64_t>(node_.operands().size())));
  }
  Inferred unpack() { return reduced({option("axis")}, false); }

  Inferred reduce() {
    const std::optional<Ints> axes = constant(1);
    return axes ? reduced(*axes, option("keep_dims") != 0) : std::nullopt;
  }

  Inferred concatenation() {
    const std::optional<size_t> axis = axisIndex(option("axis"), input_.size());
    if (!axis)
      return std::nullopt;
    for (size_t i = 1; i < node_.operands().size(); ++i) {
      const Inferred part = shapeOf(i);
      input_[*axis] =
          dims_.add(input_[*axis], part && part->size() == input_.size() ? (*part)[*axis] : Dim());
    }
    return input_;
  }

  Inferred pad() {
    const std::optional<Ints> amounts = constant(1);
    if (!amounts || amounts->size() != 2 * input_.size())
      return std::nullopt;
    for (const auto [axis, size] : llvm::enumerate(input_))
      size = dims_.add(size, Dim::number((*amounts)[2 * axis] + (*amounts)[2 * axis + 1]));
    return input_;
  }

  Inferred tile() {
    const std::optional<Ints> multiples = constant(1);
    if (!multiples || multiples->size() != input_.size())
      return std::nullopt;
    for (const auto [size, multiple] : llvm::zip_equal(input_, *multiples))
      size = dims_.multiply(size, Dim::number(multiple));
    return input_;
  }

  Inferred slice() {
    const std::optional<Ints> begins = constant(1);
    const std::optional<Ints> lengths = constant(2);
    if (!begins || !lengths || begins->size() != input_.size() || lengths->size() != input_.size())
      return std::nullopt;
    for (const auto [size, begin, length] : llvm::zip_equal(input_, *begins, *lengths))
      size = length < 0 ? dims_.subtract(size, Dim::number(begin)) : Dim::number(length);
    return input_;
  }

  /// Axes beyond the index vectors are taken whole. A size is unknown unless its stride is positive.
  Inferred stridedSlice() {
    const std::optional<Ints> begins = constant(1);
    const std::optional<Ints> ends = constant(2);
    const std::optional<Ints> strides = constant(3);
    if (!begins || !ends || !strides || begins->size() != ends->size() || begins->size() != strides->size() ||
        begins->size() > input_.size() || option("ellipsis_mask") || option("new_axis_mask") ||
        option("offset"))
      return std::nullopt;
    Shape result;
    for (const auto [axis, size] : llvm::enumerate(input_)) {
      const auto has = [&](const char* mask) { return axis < 32 && (option(mask) >> axis & 1) != 0; };
      if (axis >= begins->size() && has("shrink_axis_mask"))
        return std::nullopt;
      const auto bound = [&](const char* mask, const Ints& bounds) {
        return has(mask) ? std::nullopt : std::optional(geometry::sliceBound(bounds[axis]));
      };
      if (axis >= begins->size()) {
        result.push_back(size);
      } else if (!has("shrink_axis_mask")) {
        const geometry::Slice slice{bound("begin_mask", *begins), bound("end_mask", *ends), (*strides)[axis]};
        result.push_back(slice.step > 0 ? geometry::sliceAxis(size, slice, dims_).length : Dim());
      }
    }
    return result;
  }

  Inferred split() {
    return splitInto(shapeOf(1), constant(0), static_cast<int64_t>(node_.results().size()));
  }
  Inferred splitUnevenly() { return splitInto(input_, constant(2), 0); }

  Inferred gather() {
    const Inferred indices = shapeOf(1);
    const std::optional<size_t> axis = axisIndex(option("axis"), input_.size());
    const int64_t batchAxes = option("batch_dims");
    if (!indices || !axis || batchAxes < 0 || batchAxes > std::ssize(*indices))
      return std::nullopt;
    input_.insert(input_.erase(input_.begin() + *axis), indices->begin() + batchAxes, indices->end());
    return input_;
  }

  Inferred gatherNd() {
    Inferred result = shapeOf(1);
    const Dim depth = result && !result->empty() ? result->pop_back_val() : Dim();
    if (!depth.isNumber() || depth.value() < 0 || depth.value() > std::ssize(input_))
      return std::nullopt;
    result->append(input_.begin() + depth.value(), input_.end());
    return result;
  }

  Inferred where() { return Shape{Dim(), Dim::number(static_cast<int64_t>(input_.size()))}; }
  Inferred givenFirst() { return given(0); }
  Inferred givenSecond() { return given(1); }

  Inferred resize() {
    const Inferred size = given(1);
    if (!size || size->size() != 2 || input_.size() != 4)
      return std::nullopt;
    return Shape{input_[0], size->front(), size->back(), input_[3]};
  }

  Inferred depthToSpace() {
    const Dim block = Dim::number(option("block_size"));
    if (input_.size() != 4)
      return std::nullopt;
    return Shape{input_[0], dims_.multiply(input_[1], block), dims_.multiply(input_[2], block),
                 dims_.floorDivide(input_[3], dims_.multiply(block, block))};
  }

  Inferred spaceToDepth() {
    const Dim block = Dim::number(option("block_size"));
    if (input_.size() != 4)
      return std::nullopt;
    return Shape{input_[0], dims_.floorDivide(input_[1], block), dims_.floorDivide(input_[2], block),
                 dims_.product({input_[3], block, block})};
  }

  Inferred batchMatmul() {
    const Inferred right = shapeOf(1);
    if (!right || right->size() < 2 || input_.size() < 2)
      return std::nullopt;
    Inferred result =
        broadcastShapes(llvm::ArrayRef(input_).drop_back(2), llvm::ArrayRef(*right).drop_back(2), dims_);
    if (result)
      result->append({input_.end()[option("adj_x") ? -1 : -2], right->end()[option("adj_y") ? -2 : -1]});
    return result;
  }

  Inferred conv() { return convolved(0); }
  Inferred depthwiseConv() { return convolved(3); }

  Inferred pool() {
    if (input_.size() != 4)
      return std::nullopt;
    return Shape{
        input_[0], windowCount(input_[1], Dim::number(option("filter_height")), option("stride_h"), 1),
        windowCount(input_[2], Dim::number(option("filter_width")), option("stride_w"), 1), input_[3]};
  }

  Inferred fullyConnected() {
    const Inferred weights = shapeOf(1);
    if (!weights || weights->size() != 2 || input_.empty() || node_.results().size() != 1)
      return std::nullopt;
    if (option("keep_num_dims")) {
      input_.back() = weights->front();
      return input_;
    }
    const Dim depth = weights->back();
    const bool hasDepth = depth.isNumber() && depth.value() > 0;
    return Shape{hasDepth ? dims_.divideExactly(dims_.product(input_), depth) : Dim(), weights->front()};
  }

  Inferred shapeOf(size_t position) const {
    const Value* operand = node_.operand(position);
    return operand && operand->type.hasRank ? Inferred(Shape(sizesOf_(*operand).array())) : std::nullopt;
  }

private:
  std::optional<Ints> constant(size_t position) {
    const Value* operand = node_.operand(position);
    const auto numbers =
        operand && operand->constant ? kernels::toInts(*operand->constant, scratch_) : std::nullopt;
    return numbers ? std::optional(Ints(numbers->array())) : std::nullopt;
  }

  int64_t option(llvm::StringRef name) { return intOf(node_, name, scratch_).value_or(0); }

  std::optional<Ints> listOption(llvm::StringRef name) {
    const std::optional<List<int64_t>> list = intsOf(node_, name, scratch_);
    return list ? std::optional(Ints(list->array())) : std::nullopt;
  }

  /// The shape that a constant operand spells.
  Inferred given(size_t position) {
    const std::optional<Ints> sizes = constant(position);
    return sizes ? Inferred(geometry::asDims(*sizes)) : std::nullopt;
  }

  /// A `count` of 0 leaves the size of the parts unknown.
  Inferred splitInto(Inferred whole, const std::optional<Ints>& axis, int64_t count) {
    const std::optional<size_t> position =
        whole && axis && axis->size() == 1 ? axisIndex(axis->front(), whole->size()) : std::nullopt;
    if (!position)
      return std::nullopt;
    (*whole)[*position] = geometry::equalPart((*whole)[*position], count, dims_);
    return whole;
  }

  Inferred inserted(int64_t axis, Dim size) {
    const std::optional<size_t> position = axisIndex(axis, input_.size() + 1);
    if (!position)
      return std::nullopt;
    input_.insert(input_.begin() + *position, size);
    return input_;
  }

  Inferred reduced(llvm::ArrayRef<int64_t> axes, bool keepsAxes) {
    llvm::SmallVector<bool> isReduced(input_.size());
    for (const int64_t axis : axes) {
      const std::optional<size_t> position = axisIndex(axis, input_.size());
      if (!position)
        return std::nullopt;
      isReduced[*position] = true;
    }
    Shape result;
    for (const auto [size, goes] : llvm::zip_equal(input_, isReduced))
      if (!goes || keepsAxes)
        result.push_back(goes ? one : size);
    return result;
  }

  Dim windowCount(Dim size, Dim window, int64_t stride, int64_t dilation) {
    const bool isPadded = stringOf(node_, "padding", scratch_) == "SAME";
    const Dim reach = dims_.multiply(dims_.subtract(window, one), Dim::number(dilation));
    const Dim room = isPadded ? size : dims_.subtract(size, reach);
    return stride > 0 ? geometry::stepsWithin(room, stride, dims_) : Dim();
  }

  Inferred convolved(size_t channelAxis) {
    const Inferred filter = shapeOf(1);
    if (input_.size() != 4 || !filter || filter->size() != 4)
      return std::nullopt;
    return Shape{input_[0],
                 windowCount(input_[1], (*filter)[1], option("stride_h"), option("dilation_h_factor")),
                 windowCount(input_[2], (*filter)[2], option("stride_w"), option("dilation_w_factor")),
                 (*filter)[channelAxis]};
  }

  const Node& node_;
  llvm::function_ref<List<Dim>(const Value&)> sizesOf_;
  DimTable& dims_;
  Shape input_;
  Arena scratch_;
};

struct OpRule {
  llvm::StringRef ops;
  Inferred (ShapeRules::*shape)();
  /// For ops whose result is not tied to an operand. `Opaque` stands for the dtype of the first operand.
  DType dtype = DType::Unknown;
};

const OpRule opRules[] = {
    {"ABS ADD_N CAST CEIL COS CUMSUM ELU EXP FAKE_QUANT FLOOR GELU HARD_SWISH INSTANCE_NORM L2_NORMALIZATION "
     "LEAKY_RELU LOCAL_RESPONSE_NORMALIZATION LOG LOGICAL_NOT LOGISTIC LOG_SOFTMAX NEG QUANTIZE RELU RELU6 "
     "RELU_0_TO_1 RELU_N1_TO_1 REVERSE_V2 RMS_NORM ROUND RSQRT SIGN SIN SOFTMAX SQRT SQUARE TANH ZEROS_LIKE "
     "DYNAMIC_UPDATE_SLICE",
     &ShapeRules::same},
    {"DEQUANTIZE", &ShapeRules::same, DType::F32},
    {"ADD DIV FLOOR_DIV FLOOR_MOD LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM MUL POW PRELU SELECT_V2 "
     "SQUARED_DIFFERENCE SUB",
     &ShapeRules::broadcast},
    {"EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL", &ShapeRules::broadcast, DType::Bool},
    {"ARG_MAX ARG_MIN MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM", &ShapeRules::reduce},
    {"MIRROR_PAD PAD PADV2", &ShapeRules::pad},
    {"AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D", &ShapeRules::pool},
    {"FILL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM TRANSPOSE_CONV", &ShapeRules::givenFirst},
    {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", &ShapeRules::resize},
    {"BATCH_MATMUL", &ShapeRules::batchMatmul, DType::Opaque},
    {"BROADCAST_TO", &ShapeRules::givenSecond},
    {"CONCATENATION", &ShapeRules::concatenation},
    {"CONV_2D", &ShapeRules::conv, DType::Opaque},
    {"DEPTH_TO_SPACE", &ShapeRules::depthToSpace},
    {"DEPTHWISE_CONV_2D", &ShapeRules::depthwiseConv, DType::Opaque},
    {"EXPAND_DIMS", &ShapeRules::expandDims},
    {"FULLY_CONNECTED", &ShapeRules::fullyConnected, DType::Opaque},
    {"GATHER", &ShapeRules::gather},
    {"GATHER_ND", &ShapeRules::gatherNd},
    {"PACK", &ShapeRules::pack},
    {"RESHAPE", &ShapeRules::reshape},
    {"SHAPE", &ShapeRules::shape},
    {"SLICE", &ShapeRules::slice},
    {"SPACE_TO_DEPTH", &ShapeRules::spaceToDepth},
    {"SPLIT", &ShapeRules::split},
    {"SPLIT_V", &ShapeRules::splitUnevenly},
    {"SQUEEZE", &ShapeRules::squeeze},
    {"STRIDED_SLICE", &ShapeRules::stridedSlice},
    {"TILE", &ShapeRules::tile},
    {"TRANSPOSE", &ShapeRules::transpose},
    {"UNPACK", &ShapeRules::unpack},
    {"WHERE", &ShapeRules::where, DType::I64},
};

const OpRule* ruleFor(Name op) {
  static const auto rules = [] {
    llvm::DenseMap<uint32_t, const OpRule*> byOp;
    for (const OpRule& rule : opRules)
      for (const llvm::StringRef name : llvm::split(rule.ops, ' '))
        byOp[Name(name).id()] = &rule;
    return byOp;
  }();
  return rules.lookup(op.id());
}

DType usualDType(const Node& node, const Value& result, const OpRule* rule) {
  if (rule && rule->dtype != DType::Unknown)
    return rule->dtype == DType::Opaque ? node.operand(0)->type.dtype : rule->dtype;
  if (node.schema->resultAt(result.position())->dtypeGroup != 0)
    for (const Use& use : node.operands())
      if (use.value() && node.schema->operandAt(use.position())->dtypeGroup != 0)
        return use.value()->type.dtype;
  return DType::Unknown;
}

/// A size is fixed if it follows without the sizes that the operands only presume.
uint8_t presumedAxesOf(const Node& node, const Shape& shape) {
  DimTable& dims = node.graph()->model().dims();
  const Inferred fixed = inferShape(node, [&](const Value& value) { return fixedShape(value.type, dims); });
  uint8_t presumed = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (!fixed || (*fixed)[axis].isUnknown())
      presumed |= Type::bitOfAxis(axis);
  return presumed;
}

} // namespace

std::optional<Dims> inferShape(const Node& node, llvm::function_ref<List<Dim>(const Value&)> shapeOf) {
  const OpRule* rule = ruleFor(node.op());
  Inferred shape;
  if (ShapeRules rules(node, shapeOf); rule && (rules.shapeOf(0) || rule->shape == &ShapeRules::reshape))
    shape = (rules.*rule->shape)();
  if (shape && llvm::any_of(*shape, [](Dim size) { return size.isNumber() && size.value() < 0; }))
    shape.reset();
  return shape;
}

void inferResults(const Node& node, llvm::MutableArrayRef<Type> types) {
  const Inferred shape = inferShape(node, [](const Value& value) { return value.type.shape; });
  const uint8_t presumed = shape ? presumedAxesOf(node, *shape) : Type::allAxes;
  for (const auto [result, type] : llvm::zip_equal(node.results(), types)) {
    // Quantized kernels may widen or narrow, so a dtype that is stated stands.
    const DType dtype = result.type.dtype != DType::Unknown ? result.type.dtype
                                                            : usualDType(node, result, ruleFor(node.op()));
    if (dtype != DType::Opaque)
      type = shape ? Type::ranked(dtype, *shape, node.graph()->model().dims()) : Type::unranked(dtype);
    type.presumedAxes = presumed;
  }
}

} // namespace rulec::tflite_format
