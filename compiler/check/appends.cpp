#include "compiler/check/appends.h"

namespace rulec::check {
namespace {

/// An inner loop has already made its own appends take place in a buffer.
bool isAppend(const Expr& expr) { return expr.calls(Instruction::Add) || expr.calls(Instruction::Extend); }

/// Each method is false if it finds something that may keep the list.
class AppendFinder {
public:
  AppendFinder(llvm::StringRef name, const Program& program) : name_(name), program_(program) {}

  bool visitStatement(Expr& statement) {
    const llvm::MutableArrayRef<Expr> operands = statement.operands;
    if (!statement.type.is(Type::Unit))
      return !mayKeep(statement);
    if ((statement.kind == Expr::Let || statement.kind == Expr::Assign) && hasTheName(statement.local))
      return visitSuccessor(operands.front());
    return llvm::all_of(operands, [&](Expr& operand) { return visitStatement(operand); });
  }

  std::vector<Expr*> appends;

private:
  bool hasTheName(LocalId local) const { return program_.locals[local].name == name_; }
  bool isTheList(const Expr& expr) const { return expr.kind == Expr::Local && hasTheName(expr.local); }

  /// What the name is about to mean. Nothing can read its old meaning afterwards.
  bool visitSuccessor(Expr& value) {
    const llvm::MutableArrayRef<Expr> operands = value.operands;
    if (isTheList(value))
      return true;
    if (value.kind == Expr::If)
      return !mayKeep(operands[0]) && visitSuccessor(operands[1]) && visitSuccessor(operands[2]);
    const bool endsInnerLoop =
        value.kind == Expr::Sequence && operands.size() == 2 && operands[0].kind == Expr::Local;
    if (value.kind == Expr::Copy || endsInnerLoop)
      return visitSuccessor(operands.back());
    if (!isAppend(value) || !value.type.is(Type::List) || !isTheList(operands[0]))
      return !mayKeep(value);
    appends.push_back(&value);
    return !mayKeep(operands[1]);
  }

  bool mayKeep(const Expr& expr) const {
    if (!expr.type.mentions(Type::List) && !expr.type.is(Type::Unit))
      return false;
    const bool takesElements = expr.calls(Instruction::At) || expr.calls(Instruction::Slice);
    if (takesElements && isTheList(expr.operands[0]))
      return false;
    return isTheList(expr) ||
           llvm::any_of(expr.operands, [&](const Expr& operand) { return mayKeep(operand); });
  }

  llvm::StringRef name_;
  const Program& program_;
};

} // namespace

std::vector<Expr*> findAppends(Expr& loop, llvm::StringRef name, const Program& program) {
  AppendFinder finder(name, program);
  // The list to go through is made before the first turn, and the first append copies.
  return finder.visitStatement(loop.operands[1]) ? std::move(finder.appends) : std::vector<Expr*>();
}

void appendInPlace(Expr& append, Expr buffer) {
  append.primitive = &primitiveFor(Overload::Extend);
  append.operands.resize(2);
  append.operands.push_back(std::move(buffer));
}

} // namespace rulec::check
