#include "runtime/dialects/onnx/dialect/parameters.h"

#include "runtime/dialects/onnx/dialect/defaults.h"
#include "runtime/dialects/onnx/dialect/missing.h"
#include "runtime/dialects/onnx/dialect/op_pattern.h"

namespace rulec::onnx_format {
namespace {

constexpr llvm::StringLiteral commutativeOps =
    "Add Mul And Or Xor Equal BitwiseAnd BitwiseOr BitwiseXor Min Max Sum Mean";
constexpr llvm::StringLiteral randomOps = "Random* Bernoulli Multinomial Dropout";

struct OperandKind {
  llvm::StringLiteral ops;
  llvm::StringLiteral operands;
  ArgumentKind kind;
};

/// SplitToSequence is not here, because a scalar `split` and a list of one element differ in meaning.
constexpr OperandKind operandKinds[] = {
    {"Reduce* Squeeze Unsqueeze", "axes", ArgumentKind::Ints},
    {"Reshape Expand CenterCropPad", "shape", ArgumentKind::Ints},
    {"Slice", "starts ends axes steps", ArgumentKind::Ints},
    {"Pad", "pads axes", ArgumentKind::Ints},
    {"Split", "split", ArgumentKind::Ints},
    {"Tile", "repeats", ArgumentKind::Ints},
    {"Resize", "sizes", ArgumentKind::Ints},
    {"AffineGrid", "size", ArgumentKind::Ints},
    {"ConstantOfShape", "input", ArgumentKind::Ints},
    {"Col2Im", "image_shape block_shape", ArgumentKind::Ints},
    {"MaxUnpool", "output_shape", ArgumentKind::Ints},
    {"Resize Upsample", "scales roi", ArgumentKind::Floats},
    {"Clip", "min max", ArgumentKind::Float},
    {"Pad", "constant_value", ArgumentKind::Float},
    {"Dropout", "ratio", ArgumentKind::Float},
    {"Dropout", "training_mode", ArgumentKind::Bool},
    {"CumSum CumProd DFT", "axis dft_length", ArgumentKind::Int},
    {"Trilu TopK", "k K", ArgumentKind::Int},
};

struct Renaming {
  llvm::StringLiteral op;
  llvm::StringLiteral before;
  llvm::StringLiteral after;
};

constexpr Renaming renamings[] = {
    {"Pad", "value", "constant_value"},
    {"TopK", "k", "K"},
    {"BatchNormalization", "mean", "input_mean"},
    {"BatchNormalization", "var", "input_var"},
};

void describe(Parameter& parameter, llvm::StringRef op) {
  const llvm::StringRef name = parameter.name.str();
  for (const Renaming& renaming : renamings)
    if (renaming.op == op && (name == renaming.before || name == renaming.after))
      parameter.alias = Name(name == renaming.before ? renaming.after : renaming.before);

  if (parameter.storage != Storage::Operand)
    return;
  for (const OperandKind& row : operandKinds)
    if (isAmong(name, row.operands) && isAmong(op, row.ops))
      parameter.kind = row.kind;
  parameter.isOneElementVector = op == "TopK" && name == "K";
}

} // namespace

void completeSchema(OpSchema& schema, Arena& arena) {
  const llvm::StringRef op = schema.name.str();
  schema.isCommutative = isAmong(op, commutativeOps);
  schema.isDeterministic = !isAmong(op, randomOps);
  addMissingParameters(schema, arena);
  for (Parameter& parameter : schema.parameters) {
    describe(parameter, op);
    if (parameter.presence == Presence::Optional && !parameter.hasDefault())
      addDocumentedDefault(parameter, op);
  }
}

} // namespace rulec::onnx_format
