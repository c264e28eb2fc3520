#include "runtime/dialects/mnn/properties.h"
#include "runtime/kernels/elements.h"
#include "runtime/support/error.h"
#include "tools/verify/guides/mnn/proposals.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::guides::for_mnn {
namespace {

constexpr llvm::StringLiteral usualOps =
    "BinaryOp UnaryOp Eltwise ReLU ReLU6 PReLU Sigmoid TanH Scale Cast Softmax Reduction Convolution "
    "ConvolutionDepthwise Pooling MatMul Identity ConvertTensor Reshape Permute Transpose Squeeze Unsqueeze "
    "Concat SliceTf Padding Shape";
constexpr llvm::StringLiteral opsOfPackedData = "Scale PReLU GridSample";
constexpr llvm::StringLiteral opsOfPlainData =
    "MatMul BatchMatMul ArgMax ArgMin TopKV2 CumSum LayerNorm Select OneHot MatrixBandPart";
constexpr llvm::StringLiteral opsBoundToChannels = "Conv* Deconv* DepthToSpace Plugin LRN Normalize Resize";

llvm::StringRef drawFormat(Sketch& sketch, const Description& operand) {
  const Name op = sketch.schema().name;
  const Shape& shape = *operand.shape;
  if (shape.size() >= 2 && !operand.isConstant && !isListed(op, opsOfPlainData) &&
      (isListed(op, opsOfPackedData) || sketch.chance(45)))
    return "NC4HW4";
  // Their arguments have been drawn for the channels of the second axis.
  const bool mayBeLast = op.str() == "ConvertTensor" || !isListed(op, opsBoundToChannels) ||
                         (shape.size() == 4 && shape[1] == shape[3]);
  return mayBeLast && sketch.chance(50) ? "NHWC" : "NCHW";
}

/// There are few, so that values far apart may agree. The finest cuts off most numbers.
void giveScale(Sketch& sketch, Description& value) {
  value.properties.numbers["scale"] = {sketch.oneOf({0.00390625, 0.0625, 0.0625, 0.25})};
  value.properties.texts["quantizedType"] = {"DT_INT8"};
}

bool hasScale(const Description& value) { return value.properties.numbers.contains("scale"); }

bool isEmpty(const Value& value) { return llvm::is_contained(value.type.shape.array(), Dim::number(0)); }

class MnnGuide final : public OpGuide {
public:
  void propose(Sketch& sketch) const override {
    if (proposeFrom(movementProposals(), sketch) || proposeFrom(arithmeticProposals(), sketch))
      sketch.leaveOutOthers();
  }

  void describe(Sketch& sketch, llvm::MutableArrayRef<Description> operands,
                llvm::MutableArrayRef<Description> results) const override {
    if (operands.empty())
      return;
    const bool isQuantized = operands.front().isOpen ? sketch.chance(8) : hasScale(operands.front());
    llvm::StringRef usual = formatOf(operands.front());
    for (Description& operand : llvm::make_filter_range(operands, std::mem_fn(&Description::isOpen))) {
      if (sketch.schema().name.str() == "Select" && &operand == operands.begin())
        operand.dtype = DType::I32;
      if (isListed(sketch.schema().name, "ConvInt8 DepthwiseConvInt8 EltwiseInt8 Int8ToFloat"))
        operand.dtype = DType::I8;
      const bool mayFollow = usual != "NC4HW4" || (operand.shape->size() >= 2 && !operand.isConstant);
      const llvm::StringRef format =
          !usual.empty() && mayFollow && sketch.chance(75) ? usual : drawFormat(sketch, operand);
      operand.properties.texts["format"] = {format.str()};
      usual = usual.empty() ? format : usual;
      if (isQuantized && operand.dtype == DType::F32)
        giveScale(sketch, operand);
    }
    for (Description& result : results)
      if (operands.front().dtype == DType::F32 && sketch.chance(isQuantized ? 70 : 6))
        giveScale(sketch, result);
  }

  bool isInferred(llvm::StringRef property) const override {
    return llvm::is_contained({"format", "hasFixedFormat", "mayFuseWrongly"}, property);
  }
  double quantumOf(const Value& value) const override {
    return mnn_format::isScaleUnknown(value) ? 0 : mnn_format::scaleOf(value);
  }
  bool letsCallersResize() const override { return true; }

  /// NCHW and NC4HW4 are the same to a body, but not to the callers and the readers of a value.
  llvm::Error check(const Node& node) const override {
    for (const Value& result : node.results().take_front(node.origin ? SIZE_MAX : 0)) {
      for (const Value& old : node.origin->results()) {
        const llvm::StringRef before = mnn_format::formatOf(old);
        const llvm::StringRef after = mnn_format::formatOf(result);
        if (!old.name.empty() && old.name == result.name && !before.empty() && !after.empty() &&
            before != after)
          return failure("'{}' is in {}, where it was in {}", result.name, after, before);
      }
    }
    return llvm::Error::success();
  }

  /// Many of MNN's kernels skip an empty tensor, and leave their result unset.
  bool isWorthRunning(const Node& node) const override {
    return llvm::none_of(node.results(), isEmpty) && llvm::none_of(node.operands(), [](const Use& use) {
             return use.value() && isEmpty(*use.value());
           });
  }

  std::vector<llvm::StringRef> commonOps() const override { return namesIn(usualOps); }

  llvm::ArrayRef<DType> usualDTypes() const override {
    using enum DType;
    static constexpr DType usual[] = {F32, F32, F32, F32, F32, F32, F32, F32,
                                      F32, F32, F32, F32, I32, I32, U8};
    return usual;
  }

  bool isArithmetic(Name op) const override {
    return isListed(op,
                    "Convolution* Deconvolution* Scale Eltwise MatMul BatchMatMul Reshape Permute Transpose");
  }
};

} // namespace

Tensor integerVector(DType dtype, llvm::ArrayRef<int64_t> numbers) {
  Tensor vector =
      kernels::storeAs(kernels::fromInts({std::ssize(numbers)}, numbers), dtype).value_or(Tensor());
  vector.setLoose(false);
  return vector;
}

Shape imageOperand(Sketch& sketch, Shape proposal) {
  // Such an image suits NHWC as well.
  if (proposal[3] <= proposal[1] && sketch.chance(40))
    proposal[3] = proposal[1];
  const Shape x = sketch.operand(0, proposal);
  const std::optional<Description> settled = sketch.settledValue(0);
  return x.size() != 4                             ? proposal
         : settled && formatOf(*settled) == "NHWC" ? Shape{x[0], x[3], x[1], x[2]}
                                                   : x;
}

} // namespace rulec::guides::for_mnn

namespace rulec::guides {

const OpGuide& mnn() {
  static const for_mnn::MnnGuide instance;
  return instance;
}

} // namespace rulec::guides
