#pragma once

#include "compiler/plan/plan.h"

#include <llvm/Support/SaveAndRestore.h>

#include <map>

namespace rulec::plan {

template <WordSized T> Operand constant(Type type, T value) {
  return {std::move(type), std::nullopt, toWord(value), {}};
}
inline Operand boolConstant(bool value) { return constant(Type::Bool, value); }
inline Operand intConstant(int64_t value) { return constant(Type::Int, value); }

/// Equal for calls that are.
llvm::hash_code hashOf(const Primitive* primitive, llvm::ArrayRef<Operand> operands);

/// Appends statements to a function. What has been computed on the way to the current point is not computed
/// again, unless it has an effect.
class FunctionBuilder {
public:
  using Emit = llvm::function_ref<void()>;

  FunctionBuilder(Function& function, Purpose purpose)
      : function_(function), block_(&function.body), purpose_(purpose) {}

  /// Statements get this purpose while the result lives.
  [[nodiscard]] llvm::SaveAndRestore<Purpose> serve(Purpose purpose) { return {purpose_, purpose}; }

  Operand addParameter(Type type, std::string name);
  /// Names a variable that has no name yet.
  void suggestName(const Operand& operand, llvm::StringRef name);

  Operand call(const Primitive& primitive, std::vector<Operand> arguments, const Type& result, Span span);
  /// `result` is needed if the overload is generic.
  Operand call(Overload overload, std::vector<Operand> arguments, Span span, const Type& result = {});
  Operand invoke(unsigned function, std::vector<Operand> arguments, const Type& result, Span span);
  Operand makeList(const Type& type, std::vector<Operand> elements, Span span);
  /// A list to `appendTo`, and then to `finishList`.
  Operand startList(Span span) { return call(Overload::StartList, {}, span); }
  void appendTo(const Operand& buffer, Operand element, Span span) {
    expect(call(Overload::Append, {buffer, element}, span), boolConstant(true), span);
  }
  void appendAllTo(const Operand& buffer, const Operand& list, Span span) {
    forEach(list, span, [&](const Operand& element) { appendTo(buffer, element, span); });
  }
  Operand finishList(const Operand& buffer, const Type& type, Span span) {
    return call(Overload::FinishList, {buffer}, span, type);
  }
  Operand declare(Operand initial);
  void assign(const Operand& variable, Operand value);
  void expect(const Operand& subject, llvm::ArrayRef<Operand> values, Span span);
  /// Counts towards `Limits::choices`.
  void spend(int64_t steps, Span span) {
    expect(call(Overload::Step, {intConstant(steps)}, span), boolConstant(true), span);
  }
  void add(Statement::Kind kind, std::vector<Operand> operands = {}, unsigned index = 0);

  /// All that follows, to the end of the current block, runs for each element of `list` in turn. Asking
  /// again for the same list gives the same choice.
  Operand choose(const Operand& list, Span span);
  void forEach(const Operand& list, Span span, llvm::function_ref<void(const Operand&)> body);
  void branch(const Operand& condition, Emit then, Emit otherwise);
  /// A `Try` or a `Search`.
  void enclose(Statement::Kind kind, Emit body);
  void select(const Operand& subject, llvm::ArrayRef<std::vector<Operand>> cases, Span span,
              llvm::function_ref<void(size_t)> body);

private:
  /// A pure statement whose result is at hand.
  struct Known {
    Statement::Kind kind;
    const Primitive* primitive;
    std::vector<Operand> operands;
    Operand result;
  };
  /// By `hashOf`.
  using KnownTable = std::multimap<size_t, Known>;

  Operand addVariable(Type type);
  Statement& append(Statement::Kind kind, Span span, std::vector<Operand> operands);
  /// A statement with a result.
  Operand define(Statement::Kind kind, const Primitive* primitive, std::vector<Operand> operands,
                 const Type& type, Span span);
  /// Likewise, unless an equal one is at hand.
  Operand defineOnce(Statement::Kind kind, const Primitive* primitive, std::vector<Operand> operands,
                     const Type& type, Span span);
  void fill(Block& block, Emit emit);

  Function& function_;
  /// Only the innermost block grows, so pointers into the others stay valid.
  Block* block_;
  Purpose purpose_;
  KnownTable known_;
  /// Oldest first, so that a block can take its own with it when it ends.
  std::vector<KnownTable::iterator> learned_;
};

} // namespace rulec::plan
