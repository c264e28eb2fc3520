// The rules of bench/rules/ten.rules, written by hand.
#pragma once

#include "ops.h"

#include <mlir/IR/PatternMatch.h>

namespace net {

using mlir::LogicalResult;
using mlir::PatternRewriter;

inline mlir::DenseI64ArrayAttr compose(mlir::Attribute inner, mlir::Attribute outer) {
  const llvm::ArrayRef<int64_t> first = mlir::cast<mlir::DenseI64ArrayAttr>(inner);
  llvm::SmallVector<int64_t> composed;
  for (const int64_t axis : mlir::cast<mlir::DenseI64ArrayAttr>(outer).asArrayRef())
    composed.push_back(first[axis]);
  return mlir::DenseI64ArrayAttr::get(inner.getContext(), composed);
}

inline mlir::NamedAttribute permOf(Transpose op) { return op->getAttrs().front(); }

/// The producer of `value`, if it is a `Kind` and has no other reader.
template <typename Kind> Kind privateProducer(mlir::Value value) {
  return value.hasOneUse() ? value.getDefiningOp<Kind>() : Kind();
}

inline LogicalResult mergeTransposes(Transpose op, PatternRewriter& rewriter) {
  auto inner = op.input().getDefiningOp<Transpose>();
  if (!inner)
    return mlir::failure();
  const mlir::NamedAttribute perm(permOf(op).getName(),
                                  compose(permOf(inner).getValue(), permOf(op).getValue()));
  rewriter.replaceOpWithNewOp<Transpose>(op, inner.input(), perm);
  return mlir::success();
}

inline LogicalResult dropIdentityTranspose(Transpose op, PatternRewriter& rewriter) {
  if (!llvm::is_sorted(mlir::cast<mlir::DenseI64ArrayAttr>(permOf(op).getValue()).asArrayRef()))
    return mlir::failure();
  rewriter.replaceOp(op, op.input());
  return mlir::success();
}

inline LogicalResult sinkTranspose(Tanh op, PatternRewriter& rewriter) {
  auto inner = privateProducer<Transpose>(op.input());
  if (!inner)
    return mlir::failure();
  const mlir::Value tanh = Tanh::create(rewriter, op.getLoc(), inner.input())->getResult(0);
  rewriter.replaceOpWithNewOp<Transpose>(op, tanh, permOf(inner));
  return mlir::success();
}

inline LogicalResult dropIdentity(Identity op, PatternRewriter& rewriter) {
  rewriter.replaceOp(op, op.input());
  return mlir::success();
}

inline LogicalResult dropDoubleNegation(Neg op, PatternRewriter& rewriter) {
  auto inner = op.input().getDefiningOp<Neg>();
  if (!inner)
    return mlir::failure();
  rewriter.replaceOp(op, inner.input());
  return mlir::success();
}

inline LogicalResult dropSecondRelu(Relu op, PatternRewriter& rewriter) {
  if (!op.input().getDefiningOp<Relu>())
    return mlir::failure();
  rewriter.replaceOp(op, op.input());
  return mlir::success();
}

inline LogicalResult dropNegationBeforeAbs(Abs op, PatternRewriter& rewriter) {
  auto inner = op.input().getDefiningOp<Neg>();
  if (!inner)
    return mlir::failure();
  rewriter.replaceOpWithNewOp<Abs>(op, inner.input());
  return mlir::success();
}

/// `Outer(a, Inner(b))`, in either order, as `Fused(a, b)`.
template <typename Outer, typename Inner, typename Fused>
LogicalResult fuseInverse(Outer op, PatternRewriter& rewriter) {
  for (const unsigned position : {1, 0})
    if (auto inner = privateProducer<Inner>(op.getOperand(position))) {
      rewriter.replaceOpWithNewOp<Fused>(op, mlir::ValueRange{op.getOperand(1 - position), inner.input()});
      return mlir::success();
    }
  return mlir::failure();
}

inline LogicalResult fuseSwish(Mul op, PatternRewriter& rewriter) {
  for (const unsigned position : {1, 0})
    if (auto gate = privateProducer<Sigmoid>(op.getOperand(position));
        gate && gate.input() == op.getOperand(1 - position)) {
      rewriter.replaceOpWithNewOp<Swish>(op, gate.input());
      return mlir::success();
    }
  return mlir::failure();
}

inline void addTen(mlir::RewritePatternSet& patterns) {
  patterns.add(mergeTransposes).add(dropIdentityTranspose, /*benefit=*/2).add(sinkTranspose);
  patterns.add(dropIdentity).add(dropDoubleNegation).add(dropSecondRelu).add(dropNegationBeforeAbs);
  patterns.add(fuseInverse<Add, Neg, Sub>).add(fuseInverse<Mul, Reciprocal, Div>).add(fuseSwish);
}

} // namespace net
