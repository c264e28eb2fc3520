#include "compiler/graph_text/graph_reader.h"

#include "compiler/graph_text/read_argument.h"
#include "compiler/graph_text/read_tensor.h"
#include "compiler/graph_text/read_type.h"
#include "runtime/io/printing/regular.h"
#include "runtime/ir/arguments.h"
#include "runtime/ir/inference.h"

#include <llvm/ADT/StringSet.h>

namespace rulec::graph_text {
namespace {

/// A dialect may infer the usual dtype of a result that no operand is tied to, and yet let a stated one
/// stand.
void offerDType(DType stated, Value& result) {
  Node& node = *result.producer();
  const ResultSchema* schema = node.schema ? node.schema->resultAt(result.position()) : nullptr;
  if (stated == DType::Unknown || stated == result.type.dtype || !schema || schema->dtypeGroup != 0)
    return;
  const Type usual = std::exchange(result.type, Type::unranked(stated));
  if (llvm::errorToBool(inferNode(node)) || result.type.dtype != stated)
    result.type = usual;
}

using Kind = ast::Statement::Kind;
using Statements = std::vector<const ast::Statement*>;

llvm::StringRef nameOf(const ast::Expr& target) {
  const auto* typed = target.as<ast::TypedExpr>();
  const auto* name = (typed ? *typed->operand : target).as<ast::NameExpr>();
  return name ? llvm::StringRef(name->name) : llvm::StringRef();
}

Name domainOf(const ast::Statement& opset) { return opset.domain ? Name(opset.domain->text) : Name(); }

/// The left side of `x.mode = RGBA`.
const ast::MemberExpr* propertyTarget(const ast::Statement& statement) {
  return statement.kind == Kind::Assign && statement.targets.size() == 1
             ? statement.targets.front().as<ast::MemberExpr>()
             : nullptr;
}

/// `own`, with what it inherits. Inherited values and outputs keep the dialect's properties, but not declared
/// ones, which a test checks only where it states them.
Statements withInherited(llvm::ArrayRef<ast::Statement> own, const Dialect& dialect,
                         const ReadOptions& options = {}) {
  const llvm::ArrayRef<ast::Statement> inherited = options.inherited;
  llvm::StringSet<> names;
  llvm::StringSet<> domains;
  for (const ast::Statement& statement : inherited.empty() ? inherited : own) {
    if (statement.kind == Kind::Opset)
      domains.insert(domainOf(statement).str());
    if (statement.kind != Kind::Output)
      for (const ast::Expr& target : statement.targets)
        names.insert(nameOf(target));
  }

  Statements statements;
  for (const ast::Statement& statement : inherited) {
    const bool isValue = statement.kind == Kind::Input || statement.kind == Kind::Const;
    if ((isValue && !names.contains(nameOf(statement.targets.front()))) ||
        (statement.kind == Kind::Opset && !domains.contains(domainOf(statement).str())))
      statements.push_back(&statement);
  }
  llvm::StringSet<> heirs;
  for (const ast::Statement* statement : statements)
    if (statement->kind != Kind::Opset)
      heirs.insert(nameOf(statement->targets.front()));
  for (const llvm::StringRef output : options.inheritedOutputs)
    if (names.contains(output))
      heirs.insert(output);

  llvm::append_range(statements, llvm::make_pointer_range(own));
  for (const ast::Statement& statement : inherited) {
    const ast::MemberExpr* property = propertyTarget(statement);
    auto overrides = [&](const ast::Statement& other) {
      const ast::MemberExpr* target = propertyTarget(other);
      return target && nameOf(*target->base) == nameOf(*property->base) &&
             target->member.text == property->member.text;
    };
    if (property && findProperty(dialect, Name(property->member.text)) &&
        heirs.contains(nameOf(*property->base)) && llvm::none_of(own, overrides))
      statements.push_back(&statement);
  }
  return statements;
}

Opsets readOpsets(const Statements& statements, const Opsets& defaults, Diagnostics& diagnostics) {
  Opsets opsets;
  for (const ast::Statement* statement : statements) {
    if (statement->kind != Kind::Opset)
      continue;
    const auto* version = statement->value->as<ast::IntLiteral>();
    if (!version || version->value < 1)
      diagnostics.error(statement->value->span, "an opset is a whole number from 1 up");
    else if (opsets.versionOf(domainOf(*statement)))
      diagnostics.error(statement->span, "the opset of this domain is already set");
    else
      opsets.imports.push_back({domainOf(*statement), version->value});
  }
  for (const Opsets::Import& import : defaults.imports)
    if (!opsets.versionOf(import.domain))
      opsets.imports.push_back(import);
  return opsets;
}

bool mayBeOmitted(const Node& node, size_t position) {
  if (!node.schema)
    return true;
  const std::vector<ResultSchema>& results = node.schema->results;
  return position < results.size() && results[position].presence == Presence::Optional;
}

} // namespace

bool GraphReader::read(llvm::ArrayRef<const ast::Statement*> statements) {
  Statements outputLines;
  for (const ast::Statement* statement : statements) {
    switch (statement->kind) {
    case Kind::Input:
      readInput(*statement);
      break;
    case Kind::Const:
      readConstant(*statement);
      break;
    case Kind::Assign:
      readAssignment(*statement);
      break;
    case Kind::Bare:
      readBare(*statement->value);
      break;
    case Kind::Loop:
      diagnostics_.error(statement->span, "a graph has no 'for'; write out each line");
      break;
    case Kind::Output:
      outputLines.push_back(statement);
      break;
    case Kind::Opset:
      if (outer_)
        diagnostics_.error(statement->span, "a subgraph has the opsets of the graph around it");
      break;
    }
  }
  std::vector<Value*> outputs = outputLines.empty() ? implicitOutputs() : readOutputs(outputLines);
  if (llvm::is_contained(outputs, nullptr))
    return false;
  graph_.setOutputs(outputs);
  return llvm::all_of(definitions_, [](const auto& entry) { return entry.second.value != nullptr; });
}

GraphReader::Target GraphReader::readTarget(const ast::Expr& expr) {
  const auto* typed = expr.as<ast::TypedExpr>();
  const ast::Expr& name = typed ? *typed->operand : expr;
  Target target;
  target.span = name.span;
  if (!isBlank(name))
    target.name = nameOf(name);
  if (typed) {
    target.type = readType(typed->type, model_.dims(), diagnostics_);
    target.typeSpan = typed->type.span;
    target.isBroken = !target.type;
  }
  if (!name.is<ast::NameExpr>()) {
    diagnostics_.error(name.span, "expected a name; one with dots or other signs goes in backquotes");
    target.isBroken = true;
  }
  return target;
}

void GraphReader::define(const Target& target, Value* value) {
  if (target.name.empty())
    return;
  const auto [entry, isNew] = definitions_.insert({target.name, {value, target.span}});
  if (!isNew)
    diagnostics_.error(target.span, "'{}' is defined twice", target.name)
        .note(entry->second.span, "it was first defined here");
  if (value)
    value->name = model_.save(target.name);
}

const GraphReader::Definition* GraphReader::find(llvm::StringRef name) const {
  for (const GraphReader* scope = this; scope; scope = scope->outer_)
    if (const auto* entry = scope->definitions_.find(name); entry != scope->definitions_.end())
      return &entry->second;
  return nullptr;
}

Value* GraphReader::lookUp(llvm::StringRef name, Span span) {
  if (const Definition* definition = find(name))
    return definition->value;

  // A suggestion looks at every name, so a large graph with many mistakes gets only a few.
  constexpr size_t maxSuggestions = 20;
  std::vector<llvm::StringRef> names;
  if (diagnostics_.errorCount() < maxSuggestions)
    for (const GraphReader* scope = this; scope; scope = scope->outer_)
      llvm::append_range(names, llvm::make_first_range(scope->definitions_));
  diagnostics_.error(span, "unknown name '{}'{}", name, didYouMean(name, names));
  return nullptr;
}

void GraphReader::applyType(const Target& target, Value& value) {
  if (!target.type)
    return;
  DimTable& dims = model_.dims();
  if (provablyDiffer(*target.type, value.type, dims)) {
    diagnostics_.error(target.typeSpan, "'{}' is {}, not {}", target.span.text(), toString(value.type, dims),
                       toString(*target.type, dims));
    return;
  }
  if (value.producer()->kind() != NodeKind::Constant)
    value.type = combine(*target.type, value.type, dims);
  if (options_.statedTypes)
    options_.statedTypes->push_back({&value, *target.type});
}

void GraphReader::readInput(const ast::Statement& statement) {
  const Target target = readTarget(statement.targets.front());
  if (target.isBroken)
    return define(target, nullptr);
  Type type = target.type.value_or(Type());
  if (!statement.value)
    return define(target, graph_.addInput(model_.save(target.name), type));

  // A default has a type of its own where the input's leaves something open.
  const ast::Expr* elements = statement.value.get();
  std::optional<Type> defaultType = type;
  Span typeSpan = target.type ? target.typeSpan : target.span;
  if (const auto* typed = elements->as<ast::TypedExpr>()) {
    elements = typed->operand.get();
    defaultType = readType(typed->type, model_.dims(), diagnostics_);
    typeSpan = typed->type.span;
  }
  std::optional<Tensor> tensor =
      defaultType ? readTensor(*elements, *defaultType, typeSpan, model_.limits, diagnostics_) : std::nullopt;
  if (!tensor)
    return define(target, nullptr);
  if (provablyDiffer(type, *defaultType, model_.dims()))
    diagnostics_.error(typeSpan, "this default does not fit an input of {}", toString(type, model_.dims()));
  define(target, graph_.addInput(model_.save(target.name), type, model_.save(std::move(*tensor))));
}

void GraphReader::readConstant(const ast::Statement& statement) {
  const Target target = readTarget(statement.targets.front());
  if (target.isBroken || !statement.value)
    return define(target, nullptr);
  std::optional<Tensor> tensor =
      readTensor(*statement.value, target.type.value_or(Type()), target.type ? target.typeSpan : target.span,
                 model_.limits, diagnostics_);
  define(target, tensor ? addConstant(std::move(*tensor)) : nullptr);
}

Value* GraphReader::addConstant(Tensor tensor) {
  Node& node = model_.createConstant(graph_, std::move(tensor));
  graph_.append(node);
  return node.result();
}

void GraphReader::readProperty(const ast::MemberExpr& target, const ast::Expr& expr) {
  const Parameter* property = findProperty(model_, Name(target.member.text));
  if (!property) {
    diagnostics_.error(target.member.span,
                       "values of dialect '{}' have no property '{}'; a name with dots goes in backquotes",
                       model_.dialect().name(), target.member.text);
    return;
  }
  Value* value = lookUp(nameOf(*target.base), target.base->span);
  const std::optional<Attribute> literal =
      property->enumeration ? readMembers(expr, *property->enumeration, model_, diagnostics_)
                            : readLiteralArgument(expr, model_, diagnostics_);
  if (!value || !literal)
    return;
  const bool isStored = findProperty(model_.dialect(), property->name) != nullptr;
  if (const std::optional<Word> word =
          convertArgument(literal->kind, literal->value, property->kind, model_, model_.arena()))
    setProperty(*value, property->name, property->kind,
                isStored ? roundAttribute(property->kind, *word, model_, model_.arena()) : *word);
  else
    diagnostics_.error(expr.span, "this is not the kind of value that '{}' holds", property->name);
}

void GraphReader::readAssignment(const ast::Statement& statement) {
  if (const ast::MemberExpr* property = propertyTarget(statement);
      property && !(model_.dialect().valueProperties().empty() && model_.declaredProperties().empty()))
    return readProperty(*property, *statement.value);
  llvm::SmallVector<Target, 2> targets;
  for (const ast::Expr& target : statement.targets)
    targets.push_back(readTarget(target));

  const ast::Expr& value = *statement.value;
  Node* node = nullptr;
  if (value.is<ast::CallExpr>())
    node = readCall(value, targets.size(), targets.front().type.value_or(Type()).dtype);
  else if (const Name identity = model_.dialect().identityOp(); identity && value.is<ast::NameExpr>())
    diagnostics_.error(value.span, "expected an op; to give a value another name, write {}({})", identity,
                       value.span.text());
  else if (!value.is<ast::ErrorExpr>())
    diagnostics_.error(value.span, "expected an op; a constant is written: const NAME: TYPE = ELEMENTS");

  for (const auto& [position, target] : llvm::enumerate(targets)) {
    Value* result = node ? node->result(position) : nullptr;
    define(target, result);
    if (!result)
      continue;
    if (target.type)
      offerDType(target.type->dtype, *result);
    applyType(target, *result);
    if (target.name.empty() && mayBeOmitted(*node, position))
      result->isOmitted = true;
  }
}

void GraphReader::readBare(const ast::Expr& expr) {
  const auto* call = expr.as<ast::CallExpr>();
  if (!call) {
    if (!expr.is<ast::ErrorExpr>())
      diagnostics_.error(expr.span, "a line of a graph is NAME = Op(...), or starts with input, const, "
                                    "output or opset");
    return;
  }
  const ast::Identifier& callee = call->callees.front();
  if (callee.text == "function")
    return readFunction(expr);
  const OpSchema* schema = model_.schemaFor(graph_, Name(callee.text));
  if (schema && needsResult(*schema))
    diagnostics_.error(expr.span, "the result of '{0}' needs a name: y = {0}(...)", callee.text);
  else
    readCall(expr, 0);
}

void GraphReader::readFunction(const ast::Expr& expr) {
  const std::vector<ast::Argument>& arguments = expr.as<ast::CallExpr>()->arguments;
  const bool hasTwo = arguments.size() == 2;
  const auto* name = hasTwo ? arguments[0].value->as<ast::StringLiteral>() : nullptr;
  const auto* body = hasTwo ? arguments[1].value->as<ast::GraphExpr>() : nullptr;
  if (!name || !body || &graph_ != &model_.mainGraph()) {
    diagnostics_.error(expr.span,
                       "a function stands in the main graph, as function(\"NAME\", body = {{ ... }})");
    return;
  }
  const Statements statements = withInherited(body->statements, model_.dialect());
  Graph& graph = model_.addFunction(Name(name->value),
                                    readOpsets(statements, model_.dialect().defaultOpsets(), diagnostics_));
  GraphReader(graph, nullptr, diagnostics_, options_).read(statements);
}

std::vector<Value*> GraphReader::readOutputs(llvm::ArrayRef<const ast::Statement*> lines) {
  std::vector<Value*> outputs;
  for (const ast::Statement* line : lines) {
    for (const ast::Expr& expr : line->targets) {
      const Target target = readTarget(expr);
      Value* value = target.isBroken ? nullptr : lookUp(nameOf(expr), target.span);
      if (value)
        applyType(target, *value);
      outputs.push_back(value);
    }
  }
  return outputs;
}

std::vector<Value*> GraphReader::implicitOutputs() {
  std::vector<Value*> outputs;
  if (&graph_ != &model_.mainGraph() || options_.inheritedOutputs.empty()) {
    for (const Definition& definition : llvm::make_second_range(definitions_))
      if (definition.value && definition.value->producer()->isOp() && definition.value->useCount() == 0)
        outputs.push_back(definition.value);
    return outputs;
  }
  for (const llvm::StringRef name : options_.inheritedOutputs) {
    if (const Definition* definition = find(name))
      outputs.push_back(definition->value);
    else
      diagnostics_.error(options_.inheritedAt,
                         "'{}' is an output of 'given', so 'expect' must define it or have an 'output' line",
                         name);
  }
  return outputs;
}

std::unique_ptr<Model> readModel(const Dialect& dialect, llvm::ArrayRef<ast::Statement> statements,
                                 const Limits& limits, Diagnostics& diagnostics, const ReadOptions& options) {
  const size_t errorsBefore = diagnostics.errorCount();
  auto model = std::make_unique<Model>(dialect, limits);
  const Statements all = withInherited(statements, dialect, options);
  Graph& graph = model->addGraph(readOpsets(all, dialect.defaultOpsets(), diagnostics));
  if (options.declaredOps)
    for (const OpSchema& schema : *options.declaredOps)
      model->declare(schema);
  llvm::cantFail(model->declareProperties(options.declaredProperties));

  for (const ast::Statement* statement : all)
    if (options.isFile && statement->kind == Kind::Input)
      noteNamesakes(statement->targets.front(), model->dims());

  GraphReader(graph, nullptr, diagnostics, options).read(all);
  if (diagnostics.errorCount() != errorsBefore)
    return nullptr;
  // A subgraph is read before the op that gives its inputs their types.
  inferTypes(*model);
  return model;
}

} // namespace rulec::graph_text
