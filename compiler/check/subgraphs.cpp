// `{ ... }` as an argument of an op, and `inline`, which takes a subgraph apart.
#include "compiler/check/statements.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

using Kind = ast::Statement::Kind;

/// The left side of an `input` or a `const` line.
struct Declared {
  const ast::Expr* name;
  const ast::ValueType* type = nullptr;
  bool isStar = false;

  explicit Declared(const ast::Statement& line) : name(&line.targets.front()) {
    if (const auto* star = name->as<ast::StarExpr>()) {
      isStar = true;
      name = star->operand.get();
    }
    if (const auto* typed = name->as<ast::TypedExpr>()) {
      type = &typed->type;
      name = typed->operand.get();
    }
  }
};

bool isBlank(const ast::Expr& syntax) { return syntax.span.text() == "_"; }

class SubgraphChecker {
public:
  SubgraphChecker(Scope& scope, Span span)
      : scope_(scope), build_(scope.checker.build), diagnostics_(scope.checker.diagnostics),
        expressions_(scope), span_(span) {}

  Expr run(const ast::GraphExpr& graph, const Expr& builder) {
    const Scope::Mark mark = scope_.mark();
    const Expr start = startWithInputs(graph, builder);
    StatementChecker statements(scope_, steps_, Purpose::Build);
    std::vector<LocalId> assigned;
    for (const ast::Statement& line : graph.statements) {
      const size_t localsBefore = scope_.locals().size();
      if (line.kind == Kind::Input)
        checkInput(line);
      else if (line.kind == Kind::Const)
        checkConstant(line);
      else if (line.kind == Kind::Output)
        checkOutputs(line);
      else if (line.kind == Kind::Opset)
        diagnostics_.error(line.span, "a subgraph has the opsets of the graph around it");
      else
        statements.check(line);
      if (line.kind == Kind::Assign || line.kind == Kind::Loop)
        llvm::append_range(assigned, scope_.locals().drop_front(localsBefore));
    }
    if (llvm::none_of(graph.statements, [](const ast::Statement& line) { return line.kind == Kind::Output; }))
      returnUnread(assigned);
    scope_.leave(mark);

    Expr outputs =
        makeExpr(Expr::Collect, Type::list(Type::Value), span_, exprs(sequence(std::move(outputs_), span_)));
    return blockOf(std::move(steps_),
                   build_.call(Instruction::FinishSubgraph, exprs(start, std::move(outputs)), span_), span_);
  }

private:
  Expr bind(LocalId local, Expr value) {
    const Span span = value.span;
    steps_.push_back({Purpose::Build, local, std::move(value)});
    return build_.read(local, span);
  }
  Expr evaluate(Expr value) {
    const LocalId local = build_.addLocal(value.type, value.span);
    return bind(local, std::move(value));
  }
  Expr declare(const ast::Expr& name, Expr value) {
    const auto* plain = name.as<ast::NameExpr>();
    if (!plain)
      diagnostics_.error(name.span, "expected a plain name");
    const LocalId local = scope_.declare(plain ? llvm::StringRef(plain->name) : "_", value.type, name.span);
    return bind(local, std::move(value));
  }

  /// Also leaves in `inputs_` what each `input` line stands for, the last first.
  Expr startWithInputs(const ast::GraphExpr& graph, const Expr& builder) {
    size_t count = 0;
    std::optional<size_t> star;
    for (const ast::Statement& line : graph.statements) {
      if (line.kind != Kind::Input)
        continue;
      if (Declared(line).isStar && std::exchange(star, count))
        diagnostics_.error(line.span, "only one input of a subgraph can have a star");
      ++count;
    }
    const Expr plainCount = intConstant(static_cast<int64_t>(count) - (star ? 1 : 0), span_);
    Expr start = evaluate(build_.call(Instruction::StartSubgraph,
                                      {builder, plainCount, boolConstant(star.has_value(), span_)}, span_));
    if (count > 0) {
      Expr all = build_.call(
          Instruction::ResultsBetween,
          {start, intConstant(0, span_), build_.call(Instruction::ResultCount, {start}, span_)}, span_);
      inputs_ = expressions_.unpack(std::move(all), count, star, Purpose::Build, steps_);
      std::ranges::reverse(inputs_);
    }
    return start;
  }

  void checkInput(const ast::Statement& line) {
    const Declared declared(line);
    if (line.value)
      diagnostics_.error(line.value->span, "an input of a subgraph has no default");
    // The type is read first, so that a name in it is not hidden by the input.
    const std::optional<Expr> type = declared.type ? dtypeOrTypeOf(*declared.type) : std::nullopt;
    const std::optional<Expr> shape = declared.type ? shapeOf(*declared.type) : std::nullopt;
    Expr inputs = declare(*declared.name, std::move(inputs_.back()));
    inputs_.pop_back();

    const auto state = [&](const Expr& input) {
      std::vector<Step> steps;
      if (type)
        steps.push_back(
            {Purpose::Build, std::nullopt, build_.call(Instruction::SetType, {input, *type}, line.span)});
      if (shape)
        steps.push_back(
            {Purpose::Build, std::nullopt, build_.call(Instruction::SetShape, {input, *shape}, line.span)});
      return blockOf(std::move(steps), sequence({}, line.span), line.span);
    };
    if (type || shape)
      evaluate(inputs.type.is(Type::List) ? build_.forEach(std::move(inputs), state) : state(inputs));
  }

  /// What stands before the brackets, as a `type`.
  std::optional<Expr> dtypeOrTypeOf(const ast::ValueType& syntax) {
    if (syntax.isConst)
      diagnostics_.error(syntax.span, "in a graph, 'const' starts a line: const NAME: TYPE = ELEMENTS");
    if (!syntax.dtype || isBlank(*syntax.dtype))
      return std::nullopt;
    Expr type = expressions_.infer(*syntax.dtype);
    if (type.type.is(Type::ValueType))
      return evaluate(std::move(type));
    return evaluate(build_.call(Instruction::UnrankedType,
                                exprs(build_.expect(std::move(type), Type::DType, "the type of an input")),
                                syntax.span));
  }

  std::optional<Expr> shapeOf(const ast::ValueType& syntax) {
    if (!syntax.dims)
      return std::nullopt;
    const auto add = [&](Expr size) { return yield(build_.expect(std::move(size), Type::Dim, "a size")); };
    std::vector<Expr> parts;
    for (const ast::Expr& size : *syntax.dims) {
      if (const auto* star = size.as<ast::StarExpr>())
        parts.push_back(build_.forEach(expressions_.iterable(*star->operand), add));
      else
        parts.push_back(add(isBlank(size) ? build_.call(Instruction::UnknownDim, {}, size.span)
                                          : expressions_.infer(size, Type::Dim)));
    }
    return evaluate(makeExpr(Expr::Collect, Type::list(Type::Dim), syntax.span,
                             exprs(sequence(std::move(parts), syntax.span))));
  }

  /// One number fills the shape, and more are taken in row-major order.
  void checkConstant(const ast::Statement& line) {
    const Declared declared(line);
    Expr elements = expressions_.infer(*line.value);
    const bool isNumber = conversionCost(elements.type, Type::Float) || elements.type.is(Type::Bool);
    elements = build_.expect(std::move(elements), Type::Tensor, "the elements of a constant");
    if (declared.type && declared.type->dims)
      elements = build_.call(isNumber ? Instruction::Broadcast : Instruction::Reshape,
                             exprs(std::move(elements), *shapeOf(*declared.type)), line.span);
    if (declared.type && declared.type->dtype && !isBlank(*declared.type->dtype))
      elements = build_.call(Instruction::Cast,
                             exprs(std::move(elements), expressions_.check(*declared.type->dtype, Type::DType,
                                                                           "the dtype of a constant")),
                             line.span);
    declare(*declared.name, std::move(elements));
  }

  void checkOutputs(const ast::Statement& line) {
    for (const ast::Expr& output : line.targets) {
      const auto* star = output.as<ast::StarExpr>();
      Expr values = star ? expressions_.iterable(*star->operand) : expressions_.infer(output);
      const Type& each = star ? values.type.element() : values.type;
      if (!values.isError() && !each.is(Type::Never) && conversionCost(each, Type::Float))
        diagnostics_.error(output.span,
                           "a number that a subgraph returns needs a dtype; give it one with 'cast'");
      addOutput(evaluate(
          build_.expect(std::move(values), star ? Type::list(Type::Value) : Type::Value, "an output")));
    }
  }

  void addOutput(Expr values) {
    outputs_.push_back(values.type.is(Type::List) ? build_.forEach(std::move(values), yield)
                                                  : yield(std::move(values)));
  }

  void returnUnread(llvm::ArrayRef<LocalId> assigned) {
    for (const LocalId id : assigned) {
      Local& local = scope_.checker.program.locals[id];
      const bool holdsValues =
          local.type.is(Type::Value) || local.type.isListOf(Type::Value) || local.type.is(Type::Error);
      if (holdsValues && scope_.find(local.name) == id && !std::exchange(local.isUsed, true))
        addOutput(build_.read(id, local.span));
    }
    if (outputs_.empty())
      diagnostics_.error(span_, "this subgraph returns nothing; give it a line 'output NAME'");
  }

  Scope& scope_;
  ExprBuilder& build_;
  Diagnostics& diagnostics_;
  ExpressionChecker expressions_;
  Span span_;
  std::vector<Step> steps_;
  std::vector<Expr> inputs_;
  /// Each yields some.
  std::vector<Expr> outputs_;
};

} // namespace

Expr ExpressionChecker::buildSubgraph(const ast::GraphExpr& graph, Span span, const Expr& builder) {
  return SubgraphChecker(scope_, span).run(graph, builder);
}

Expr ExpressionChecker::callInline(const ast::CallExpr& call, Span span) {
  if (call.arguments.empty() ||
      llvm::any_of(call.arguments, [](const ast::Argument& each) { return each.name.has_value(); })) {
    diagnostics_.error(span,
                       "'inline' takes a subgraph and its operands by position, or the results of a call");
    return abandon(call, span);
  }
  Expr source = infer(*call.arguments.front().value);
  if (call.arguments.size() == 1 && !source.type.is(Type::Graph))
    return build_.call(Instruction::Inline, exprs(std::move(source)), span);

  const auto add = [&](Expr operand) {
    return yield(build_.expect(std::move(operand), Type::Value, "an operand of 'inline'"));
  };
  std::vector<Expr> parts;
  for (const ast::Argument& argument : llvm::drop_begin(call.arguments)) {
    const auto* star = argument.value->as<ast::StarExpr>();
    parts.push_back(star && !star->isDouble ? build_.forEach(iterable(*star->operand), add)
                                            : add(infer(*argument.value)));
  }
  Expr operands =
      makeExpr(Expr::Collect, Type::list(Type::Value), span, exprs(sequence(std::move(parts), span)));
  return build_.call(Instruction::Inline, exprs(std::move(source), std::move(operands)), span);
}

} // namespace rulec::check
