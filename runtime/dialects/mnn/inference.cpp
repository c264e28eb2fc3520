#include "runtime/dialects/mnn/inference.h"

#include "runtime/dialects/mnn/fused_moves.h"
#include "runtime/dialects/mnn/properties.h"
#include "runtime/dialects/mnn/scales.h"
#include "runtime/ir/geometry.h"
#include "runtime/ir/node_facts.h"

#include <llvm/ADT/StringSwitch.h>

namespace rulec::mnn_format {
namespace {

/// How a result follows from the first operand.
enum class Effect : uint8_t { Unknown, Keeps, Joins, Convolves, Pools, Converts, Reshapes, Transposes };

Effect effectOf(Name op) {
  return llvm::StringSwitch<Effect>(op.str())
      .Cases({"ELU", "Identity", "PReLU", "ReLU", "ReLU6", "Scale", "Sigmoid", "Softmax", "TanH", "UnaryOp"},
             Effect::Keeps)
      .Cases({"Concat", "Eltwise"}, Effect::Joins)
      .Cases({"Convolution", "ConvolutionDepthwise", "Deconvolution", "DeconvolutionDepthwise"},
             Effect::Convolves)
      .Case("Pooling", Effect::Pools)
      .Case("ConvertTensor", Effect::Converts)
      .Case("Reshape", Effect::Reshapes)
      .Cases({"Permute", "Transpose"}, Effect::Transposes)
      .Default(Effect::Unknown);
}

class Inference {
public:
  Inference(const Node& node, const Value& input)
      : node_(node), input_(input), dims_(input.type.shape.array()), effect_(effectOf(node.op())) {}

  Type run() {
    if (effect_ == Effect::Unknown)
      return {};
    if (formatOf(*node_.result()).empty())
      setFormat(*node_.result(), format());
    if (isFormatFixed())
      setFormatFixed(*node_.result());
    const DType dtype = input_.type.dtype;
    return inferDims() ? Type::ranked(dtype, dims_, node_.graph()->model().dims()) : Type::unranked(dtype);
  }

private:
  llvm::StringRef format() {
    if (effect_ == Effect::Converts)
      return stringOf(node_, "dest", scratch_);
    const bool isMixed = effect_ == Effect::Joins && llvm::any_of(node_.operands(), [&](const Use& use) {
                           return !use.value() || formatOf(*use.value()) != formatOf(input_);
                         });
    return isMixed ? "" : formatOf(input_);
  }

  /// The Module API takes an input in any format, and all ops but conversions pass that on.
  bool isFormatFixed() const {
    const auto isFixed = [](const Use& use) { return use.value() && hasFixedFormat(*use.value()); };
    return effect_ == Effect::Converts ||
           llvm::all_of(node_.operands().take_front(effect_ == Effect::Joins ? SIZE_MAX : 1), isFixed);
  }

  /// False if not even the rank is known.
  bool inferDims() {
    if (effect_ == Effect::Reshapes)
      return reshape();
    if (!input_.type.hasRank || effect_ == Effect::Joins)
      return false;
    if (effect_ == Effect::Transposes)
      return transpose();
    if (effect_ == Effect::Converts)
      convert();
    return (effect_ != Effect::Convolves && effect_ != Effect::Pools) || slide();
  }

  /// Of all formats, only NHWC lists the channels last.
  void convert() {
    const auto isPlanar = [](llvm::StringRef name) { return name == "NCHW" || name == "NC4HW4"; };
    const llvm::StringRef from = formatOf(input_);
    const llvm::StringRef to = format();
    if (dims_.size() <= 2 || from == to || (isPlanar(from) && isPlanar(to)))
      return;
    if (isPlanar(from) && to == "NHWC")
      std::rotate(dims_.begin() + 1, dims_.begin() + 2, dims_.end());
    else if (from == "NHWC" && isPlanar(to))
      std::rotate(dims_.begin() + 1, dims_.end() - 1, dims_.end());
    else
      std::fill(dims_.begin() + 1, dims_.end(), Dim());
  }

  /// Leaves the height and width open.
  bool slide() {
    if (dims_.size() != 4)
      return false;
    const int64_t count = intOf(node_, "common.outputCount", scratch_).value_or(0);
    const bool hasOwnWeights = count > 0 && node_.operands().size() == 1;
    const Dim channels = effect_ == Effect::Pools ? dims_[1] : hasOwnWeights ? Dim::number(count) : Dim();
    dims_ = {dims_[0], formatOf(input_) == "NC4HW4" ? channels : Dim(), Dim(), Dim()};
    return true;
  }

  /// What a second operand means depends on formats, so only `dims` is read.
  bool reshape() {
    const auto sizes = intsOf(node_, "dims", scratch_);
    if (!sizes || node_.operand(1))
      return false;
    dims_ = geometry::statedSizes({dims_, geometry::asDims(sizes->array()), geometry::Zero::CopiesInput},
                                  node_.graph()->model().dims());
    return true;
  }

  bool transpose() {
    const auto perm = intsOf(node_, node_.op().str() == "Permute" ? "dims" : "perm", scratch_);
    if (!perm || perm->size() != dims_.size())
      return false;
    for (size_t i = 0; i < dims_.size(); ++i) {
      const auto axis = static_cast<size_t>((*perm)[i]);
      dims_[i] = axis < dims_.size() ? input_.type.shape[axis] : Dim();
    }
    return true;
  }

  const Node& node_;
  const Value& input_;
  Dims dims_;
  Effect effect_;
  Arena scratch_;
};

} // namespace

Type inferResult(const Node& node) {
  spreadScales(node);
  markUnsafeFusion(node);
  return node.operand(0) ? Inference(node, *node.operand(0)).run() : Type();
}

} // namespace rulec::mnn_format
