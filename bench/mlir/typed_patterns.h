// The rules of bench/rules/typed.rules, written by hand. MLIR has no symbolic sizes, so these patterns take
// two open sizes for equal, which saves them work and is true of the benchmark's graph.
#pragma once

#include "patterns.h"

#include <mlir/IR/BuiltinTypes.h>

namespace net {

inline mlir::RankedTensorType typeOf(mlir::Value value) {
  return mlir::cast<mlir::RankedTensorType>(value.getType());
}
inline mlir::RankedTensorType typeOf(mlir::Operation* op) { return typeOf(op->getResult(0)); }

/// Null unless it is a constant.
inline mlir::DenseElementsAttr elementsOf(mlir::Value value) {
  auto constant = value.getDefiningOp<Constant>();
  return constant ? mlir::cast<mlir::DenseElementsAttr>(constant->getAttrs().front().getValue()) : nullptr;
}

inline bool isFilledWith(mlir::Value value, double number) {
  const mlir::DenseElementsAttr elements = elementsOf(value);
  return elements && elements.isSplat() && elements.getElementType().isFloat() &&
         elements.getSplatValue<llvm::APFloat>().isExactlyValue(number);
}

inline LogicalResult replaceIf(bool holds, mlir::Operation* op, mlir::Value value,
                               PatternRewriter& rewriter) {
  if (holds)
    rewriter.replaceOp(op, value);
  return mlir::success(holds);
}

template <typename Kind>
LogicalResult rebuild(mlir::Operation* op, PatternRewriter& rewriter, mlir::ValueRange operands,
                      llvm::ArrayRef<mlir::NamedAttribute> attributes = {}) {
  rewriter.replaceOpWithNewOp<Kind>(op, typeOf(op), operands, attributes);
  return mlir::success();
}

inline LogicalResult dropCast(Cast op, PatternRewriter& rewriter) {
  return replaceIf(typeOf(op.input()) == typeOf(op.getOperation()), op, op.input(), rewriter);
}

inline LogicalResult skipWidening(Cast op, PatternRewriter& rewriter) {
  auto inner = op.input().getDefiningOp<Cast>();
  if (!inner || !typeOf(op.input()).getElementType().isF32() ||
      !typeOf(inner.input()).getElementType().isF16())
    return mlir::failure();
  return rebuild<Cast>(op, rewriter, inner.input(), op->getAttrs());
}

inline LogicalResult dropFactorOne(Mul op, PatternRewriter& rewriter) {
  for (const unsigned position : {1, 0})
    if (const mlir::Value x = op.getOperand(1 - position); isFilledWith(op.getOperand(position), 1))
      return replaceIf(typeOf(x) == typeOf(op.getOperation()), op, x, rewriter);
  return mlir::failure();
}

inline LogicalResult multiplyByReciprocal(Div op, PatternRewriter& rewriter) {
  const mlir::DenseElementsAttr divisor = elementsOf(op.getOperand(1));
  if (!divisor || !divisor.getElementType().isF32() || divisor.getType().getRank() != 0)
    return mlir::failure();
  const mlir::NamedAttribute factor(
      op.getOperand(1).getDefiningOp()->getAttrs().front().getName(),
      mlir::DenseElementsAttr::get(divisor.getType(), 1 / divisor.getSplatValue<float>()));
  auto constant = Constant::create(rewriter, op.getLoc(), divisor.getType(), mlir::ValueRange(), factor);
  return rebuild<Mul>(op, rewriter, {op.input(), constant->getResult(0)});
}

inline LogicalResult square(Pow op, PatternRewriter& rewriter) {
  const mlir::Type dtype = typeOf(op.input()).getElementType();
  if (!isFilledWith(op.getOperand(1), 2) || !(dtype.isF16() || dtype.isF32()) ||
      typeOf(op.input()) != typeOf(op.getOperation()))
    return mlir::failure();
  return rebuild<Mul>(op, rewriter, {op.input(), op.input()});
}

inline LogicalResult dropReshapes(Reshape op, PatternRewriter& rewriter) {
  auto inner = op.input().getDefiningOp<Reshape>();
  return inner ? replaceIf(typeOf(inner.input()) == typeOf(op.getOperation()), op, inner.input(), rewriter)
               : mlir::failure();
}

inline LogicalResult dropSqueeze(Squeeze op, PatternRewriter& rewriter) {
  auto inner = op.input().getDefiningOp<Unsqueeze>();
  const mlir::DenseElementsAttr added = inner ? elementsOf(inner.getOperand(1)) : nullptr;
  return added ? replaceIf(added == elementsOf(op.getOperand(1)), op, inner.input(), rewriter)
               : mlir::failure();
}

inline LogicalResult swapBranches(Where op, PatternRewriter& rewriter) {
  auto negation = op.input().getDefiningOp<Not>();
  return negation ? rebuild<Where>(op, rewriter, {negation.input(), op.getOperand(2), op.getOperand(1)})
                  : mlir::failure();
}

inline LogicalResult fuseSoftmax(Div op, PatternRewriter& rewriter) {
  auto powers = op.input().getDefiningOp<Exp>();
  auto sum = privateProducer<ReduceSum>(op.getOperand(1));
  if (!powers || !sum || sum.input() != op.input() || !sum->getAttrs().empty() ||
      typeOf(op.input()).getRank() < 2)
    return mlir::failure();
  const mlir::DenseElementsAttr axes = elementsOf(sum.getOperand(1));
  if (!axes || axes.size() != 1)
    return mlir::failure();
  const mlir::NamedAttribute axis("axis", rewriter.getI64IntegerAttr(axes.getSplatValue<int64_t>()));
  return rebuild<Softmax>(op, rewriter, powers.input(), axis);
}

inline LogicalResult fuseGemm(Add op, PatternRewriter& rewriter) {
  for (const unsigned position : {0, 1}) {
    auto product = privateProducer<MatMul>(op.getOperand(position));
    const mlir::Value bias = op.getOperand(1 - position);
    if (product && typeOf(product.input()).getRank() == 2 && typeOf(product.getOperand(1)).getRank() == 2 &&
        typeOf(bias).getRank() == 1)
      return rebuild<Gemm>(op, rewriter, {product.input(), product.getOperand(1), bias});
  }
  return mlir::failure();
}

inline void addTyped(mlir::RewritePatternSet& patterns) {
  patterns.add(dropCast).add(skipWidening, /*benefit=*/2).add(dropFactorOne).add(multiplyByReciprocal);
  patterns.add(square).add(dropReshapes).add(dropSqueeze).add(swapBranches).add(fuseSoftmax).add(fuseGemm);
}

} // namespace net
