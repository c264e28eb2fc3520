// For PNNX. The bodies know which calls PyTorch refuses, so this only has to come upon those that it takes.
#include "runtime/dialects/pnnx/spelling.h"
#include "runtime/support/error.h"
#include "tools/verify/guides/pnnx/proposals.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace rulec::pnnx {
namespace {

const Parameter* operandFor(const OpSchema& schema, llvm::StringRef parameter) {
  return schema.find(Name(fmt::format("{}_operand", parameter)));
}

/// Such a parameter is as often a tensor as a number, like `other` of `torch.add`.
bool isData(const Parameter& parameter) {
  return parameter.kind == ArgumentKind::Float && !parameter.standIn;
}

/// No parameter is given both as an attribute and as an operand, and few of those that size things are
/// operands.
void chooseForms(Sketch& sketch) {
  for (const Parameter& parameter : sketch.schema().parameters) {
    const llvm::StringRef name = parameter.name.str();
    if (name.starts_with("last_is_") && sketch.chance(90))
      sketch.decide(name, false);
    const Parameter* operand = operandFor(sketch.schema(), name);
    if (!operand)
      continue;
    if (!isData(parameter) && sketch.chance(80))
      sketch.decide(operand->name.str(), false);
    if (sketch.gives(operand->name.str()))
      sketch.decide(name, false);
    else if (isData(parameter) && name != "min" && name != "max")
      sketch.decide(name, true);
  }
}

/// Parameters that mean the same in all ops that have them.
void proposeByName(Sketch& sketch) {
  sketch.floats("eps", sketch.oneOf({1e-5, 1e-3, 0.125, 0.5, 1.0}));
  sketch.text("approximate", oneText(sketch, "none tanh"));
  sketch.text(
      "dtype",
      oneText(sketch, "torch.float torch.float torch.double torch.half torch.long torch.int torch.bool"));
  sketch.text("memory_format", "torch.contiguous_format");
}

class PnnxGuide final : public OpGuide {
public:
  void propose(Sketch& sketch) const override {
    chooseForms(sketch);
    if (opOf(sketch) == "pnnx.Expression")
      proposeExpression(sketch);
    else if (!proposeFrom(layerProposals(), sketch))
      proposeFrom(movementProposals(), sketch);
    proposeByName(sketch);
  }

  /// Masks and indices, which the schemas know only by their names.
  void describe(Sketch& sketch, llvm::MutableArrayRef<Description> operands,
                llvm::MutableArrayRef<Description> /*results*/) const override {
    const bool listsIndices = sketch.readAs() == "expr_operand";
    for (auto [position, operand] : llvm::enumerate(operands)) {
      const Name name = sketch.schema().operandAt(position)->name;
      if (isListed(name, "condition mask") ||
          (isListed(name, "attn_mask key_padding_mask") && sketch.chance(50)))
        operand.dtype = DType::Bool;
      else if (listsIndices)
        operand.dtype = sketch.oneOf({DType::I64, DType::I64, DType::I32, DType::Bool, DType::U8});
      else if (name.str() == "index" || (position == 0 && opOf(sketch).contains("mbedding")))
        operand.dtype = DType::I64;
    }
  }

  std::vector<llvm::StringRef> commonOps() const override {
    return namesIn(
        "F.relu nn.ReLU F.sigmoid F.tanh F.gelu F.leaky_relu F.softmax nn.Linear nn.Conv1d nn.Conv2d "
        "nn.BatchNorm2d nn.LayerNorm nn.MaxPool2d F.avg_pool2d F.pad pnnx.Expression Tensor.reshape "
        "Tensor.permute Tensor.slice Tensor.select Tensor.to torch.transpose torch.flatten torch.squeeze "
        "torch.unsqueeze torch.cat torch.chunk torch.sum torch.mean torch.matmul torch.clamp");
  }

  llvm::ArrayRef<DType> usualDTypes() const override {
    using enum DType;
    static constexpr DType dtypes[] = {F32, F32, F32, F32, F32, F32, F32, F32, F32, F64, I64, I64, I32, Bool};
    return dtypes;
  }

  llvm::Error check(const Node& node) const override {
    auto dtypes = llvm::map_to_vector(node.results(), [](const Value& result) { return result.type.dtype; });
    for (const Use& use : node.operands())
      if (use.value())
        dtypes.push_back(use.value()->type.dtype);
    for (const DType dtype : dtypes)
      if (!spellType(Type::unranked(dtype)))
        return failure("PNNX has no dtype {}", spelling(dtype));
    return llvm::Error::success();
  }

  bool isArithmetic(Name op) const override {
    return isListed(
        op, "nn.Linear F.linear nn.Conv* F.conv* torch.add torch.sub torch.mul torch.div torch.matmul "
            "torch.mm torch.bmm torch.sum torch.mean");
  }
};

} // namespace

Ints requireParameter(Sketch& sketch, llvm::StringRef name, llvm::ArrayRef<int64_t> proposal) {
  const Parameter* operand = operandFor(sketch.schema(), name);
  if (!operand || !sketch.gives(operand->name.str()))
    return requireInts(sketch, name, proposal);
  const bool isVector = isList(sketch.schema().find(Name(name))->kind);
  sketch.table(operand->position, isVector ? Shape{std::ssize(proposal)} : Shape(), proposal);
  return Ints(proposal);
}

} // namespace rulec::pnnx

namespace rulec::guides {

const OpGuide& pnnx() {
  static const pnnx::PnnxGuide instance;
  return instance;
}

} // namespace rulec::guides
