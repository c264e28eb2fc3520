// The ops of the benchmark graphs, as a dialect without verifiers, folders or type inference.
#pragma once

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpDefinition.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace net {

template <typename Self>
using PureOpBase = mlir::Op<Self, mlir::OpTrait::OneResult, mlir::OpTrait::VariadicOperands,
                            mlir::MemoryEffectOpInterface::Trait>;

template <typename Self> struct PureOp : PureOpBase<Self> {
  using PureOpBase<Self>::PureOpBase;

  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  /// The result has the type of the first operand.
  static void build(mlir::OpBuilder& builder, mlir::OperationState& state, mlir::ValueRange operands,
                    llvm::ArrayRef<mlir::NamedAttribute> attributes = {}) {
    build(builder, state, operands.front().getType(), operands, attributes);
  }
  static void build(mlir::OpBuilder& /*builder*/, mlir::OperationState& state, mlir::Type type,
                    mlir::ValueRange operands, llvm::ArrayRef<mlir::NamedAttribute> attributes) {
    state.addOperands(operands);
    state.addAttributes(attributes);
    state.addTypes(type);
  }
  template <typename... Arguments>
  static Self create(mlir::OpBuilder& builder, mlir::Location location, Arguments&&... arguments) {
    mlir::OperationState state(
        location, *mlir::RegisteredOperationName::lookup(mlir::TypeID::get<Self>(), builder.getContext()));
    build(builder, state, std::forward<Arguments>(arguments)...);
    return mlir::cast<Self>(builder.create(state));
  }
  void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance>& /*effects*/) {}

  mlir::Value input() { return this->getOperand(0); }
};

// clang-format off
#define NET_OPS(OP)                                                                                        \
  OP(Abs) OP(Add) OP(Cast) OP(Constant) OP(Cos) OP(Div) OP(Erf) OP(Exp) OP(Gemm) OP(Identity) OP(Less)     \
  OP(MatMul) OP(Mul) OP(Neg) OP(Not) OP(Pow) OP(Reciprocal) OP(ReduceMean) OP(ReduceSum) OP(Relu)          \
  OP(Reshape) OP(Sigmoid) OP(Sin) OP(Softmax) OP(Sqrt) OP(Squeeze) OP(Sub) OP(Swish) OP(Tanh)              \
  OP(Transpose) OP(Unsqueeze) OP(Where)
// clang-format on

#define NET_DEFINE(Kind)                                                                                     \
  struct Kind : PureOp<Kind> {                                                                               \
    using PureOp::PureOp;                                                                                    \
    static constexpr llvm::StringLiteral getOperationName() { return "net." #Kind; }                         \
  };
NET_OPS(NET_DEFINE)

struct Dialect : mlir::Dialect {
  static constexpr llvm::StringLiteral getDialectNamespace() { return "net"; }

  explicit Dialect(mlir::MLIRContext* context)
      : mlir::Dialect(getDialectNamespace(), context, mlir::TypeID::get<Dialect>()) {
#define NET_REGISTER(Kind) addOperations<Kind>();
    NET_OPS(NET_REGISTER)
  }
};

} // namespace net
