#include "compiler/plan/function_builder.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::plan {

Operand FunctionBuilder::addVariable(Type type) {
  function_.variables.push_back({type, {}});
  return {type, function_.variables.size() - 1, {}, {}};
}

Operand FunctionBuilder::addParameter(Type type, std::string name) {
  Operand parameter = addVariable(type);
  function_.variables.back().name = std::move(name);
  ++function_.parameterCount;
  return parameter;
}

void FunctionBuilder::suggestName(const Operand& operand, llvm::StringRef name) {
  if (operand.variable && function_.variables[*operand.variable].name.empty())
    function_.variables[*operand.variable].name = name.str();
}

Statement& FunctionBuilder::append(Statement::Kind kind, Span span, std::vector<Operand> operands) {
  Statement& statement = block_->emplace_back();
  statement.kind = kind;
  statement.purpose = purpose_;
  statement.span = span;
  statement.operands = std::move(operands);
  return statement;
}

void FunctionBuilder::add(Statement::Kind kind, std::vector<Operand> operands, unsigned index) {
  append(kind, {}, std::move(operands)).index = index;
}

llvm::hash_code hashOf(const Primitive* primitive, llvm::ArrayRef<Operand> operands) {
  llvm::hash_code hash = llvm::hash_value(primitive);
  for (const Operand& operand : operands)
    hash = llvm::hash_combine(hash, operand.variable.value_or(0), operand.word, operand.text);
  return hash;
}

Operand FunctionBuilder::define(Statement::Kind kind, const Primitive* primitive,
                                std::vector<Operand> operands, const Type& type, Span span) {
  Operand result = addVariable(type);
  Statement& statement = append(kind, span, std::move(operands));
  statement.target = *result.variable;
  statement.primitive = primitive;
  if (kind == Statement::Choose)
    block_ = &statement.body;
  return result;
}

Operand FunctionBuilder::defineOnce(Statement::Kind kind, const Primitive* primitive,
                                    std::vector<Operand> operands, const Type& type, Span span) {
  const llvm::hash_code hash = hashOf(primitive, operands);
  for (const Known& known : llvm::make_second_range(llvm::make_range(known_.equal_range(hash))))
    if (known.primitive == primitive && known.kind == kind && known.operands == operands &&
        known.result.type == type)
      return known.result;
  Operand result = define(kind, primitive, operands, type, span);
  learned_.push_back(known_.emplace(hash, Known{kind, primitive, std::move(operands), result}));
  return result;
}

Operand FunctionBuilder::call(const Primitive& primitive, std::vector<Operand> arguments, const Type& result,
                              Span span) {
  if (primitive.cost == Primitive::Cost::Effect)
    return define(Statement::Call, &primitive, std::move(arguments), result, span);
  return defineOnce(Statement::Call, &primitive, std::move(arguments), result, span);
}

Operand FunctionBuilder::call(Overload overload, std::vector<Operand> arguments, Span span,
                              const Type& result) {
  const Primitive& primitive = check::primitiveFor(overload);
  return call(primitive, std::move(arguments),
              primitive.result.mentions(Type::Variable) ? result : primitive.result, span);
}

Operand FunctionBuilder::invoke(unsigned function, std::vector<Operand> arguments, const Type& result,
                                Span span) {
  Operand value = define(Statement::Invoke, nullptr, std::move(arguments), result, span);
  block_->back().index = function;
  return value;
}

Operand FunctionBuilder::makeList(const Type& type, std::vector<Operand> elements, Span span) {
  return elements.empty() ? constant(type, Word{})
                          : defineOnce(Statement::MakeList, nullptr, std::move(elements), type, span);
}

Operand FunctionBuilder::declare(Operand initial) {
  const Type type = initial.type;
  return define(Statement::Declare, nullptr, {initial}, type, {});
}

void FunctionBuilder::assign(const Operand& variable, Operand value) {
  append(Statement::Assign, {}, {value}).target = *variable.variable;
}

void FunctionBuilder::expect(const Operand& subject, llvm::ArrayRef<Operand> values, Span span) {
  if (!llvm::is_contained(values, subject))
    llvm::append_range(append(Statement::Expect, span, {subject}).operands, values);
}

Operand FunctionBuilder::choose(const Operand& list, Span span) {
  return defineOnce(Statement::Choose, nullptr, {list}, list.type.element(), span);
}

void FunctionBuilder::fill(Block& block, Emit emit) {
  Block* outer = std::exchange(block_, &block);
  const size_t knownOutside = learned_.size();
  emit();
  for (; learned_.size() > knownOutside; learned_.pop_back())
    known_.erase(learned_.back());
  block_ = outer;
}

void FunctionBuilder::forEach(const Operand& list, Span span, llvm::function_ref<void(const Operand&)> body) {
  const Operand element = define(Statement::For, nullptr, {list}, list.type.element(), span);
  fill(block_->back().body, [&] {
    spend(1, span);
    body(element);
  });
}

void FunctionBuilder::branch(const Operand& condition, Emit then, Emit otherwise) {
  Statement& statement = append(Statement::If, {}, {condition});
  fill(statement.body, then);
  fill(statement.otherwise, otherwise);
}

void FunctionBuilder::enclose(Statement::Kind kind, Emit body) { fill(append(kind, {}, {}).body, body); }

void FunctionBuilder::select(const Operand& subject, llvm::ArrayRef<std::vector<Operand>> cases, Span span,
                             llvm::function_ref<void(size_t)> body) {
  Statement& statement = append(Statement::Switch, span, {subject});
  for (size_t i = 0; i < cases.size(); ++i)
    fill(statement.cases.emplace_back(Case{cases[i], {}}).body, [&] { body(i); });
}

} // namespace rulec::plan
