#include "compiler/graph_text/graph_reader.h"

#include "compiler/graph_text/read_argument.h"
#include "compiler/graph_text/read_tensor.h"
#include "compiler/syntax/dtype_as_name.h"
#include "runtime/io/printing/regular.h"

namespace rulec::graph_text {
namespace {

/// The lowest opset of `domain` that has the newest version of each of its ops.
int64_t newestOpset(const Dialect& dialect, Name domain) {
  int64_t newest = 1;
  for (const llvm::StringRef op : dialect.opNames())
    if (op.starts_with(domain.str()))
      for (const OpSchema* schema : dialect.versionsOf(Name(op)))
        if (schema->domain == domain)
          newest = std::max(newest, schema->sinceOpset);
  return newest;
}

const OpSchema* findDeclared(const ReadOptions& options, Name op) {
  if (options.declaredOps)
    for (const OpSchema& schema : *options.declaredOps)
      if (schema.name == op)
        return &schema;
  return nullptr;
}

/// Declares the ops that the dialect's bodies add to the domain of `op`, if `op` is one of them.
void declareShippedDomain(Model& model, Name op) {
  const OpBodies* shipped = model.dialect().bodies();
  const OpSchema* wanted = shipped ? shipped->declarationOf(op) : nullptr;
  if (!wanted)
    return;
  for (const OpBody& body : shipped->all())
    if (body.schema && body.schema->domain == wanted->domain)
      model.declare(*body.schema);
}

bool isOpOrName(const ast::Expr& expr) {
  return expr.is<ast::NameExpr>() || (expr.is<ast::CallExpr>() && !isLiteralCall(expr));
}

bool checkArgumentName(const ast::Identifier& name, const OpSchema& schema, Diagnostics& diagnostics) {
  if (schema.find(Name(name.text)))
    return true;
  std::vector<llvm::StringRef> names;
  for (const Parameter& parameter : schema.parameters)
    names.push_back(parameter.name.str());
  diagnostics.error(name.span, "'{}' has no argument '{}'{}", schema.name, name.text,
                    didYouMean(name.text, names));
  return false;
}

} // namespace

void GraphReader::importDomain(const OpSchema& schema) {
  if (!schema.domain || graph_.opsets().versionOf(schema.domain))
    return;
  const int64_t version = schema.isDeclared ? 1 : newestOpset(model_.dialect(), schema.domain);
  graph_.opsets().imports.push_back({schema.domain, version});
}

std::optional<const OpSchema*> GraphReader::findSchema(const ast::Identifier& op) {
  const Name name(op.text);
  const llvm::ArrayRef<const OpSchema*> versions = model_.dialect().versionsOf(name);
  // With an `opset` line for its domain, an op is taken as written, whatever bodies there are.
  if (versions.empty() && !findDeclared(options_, name) && !isInImportedDomain(op.text, graph_.opsets()))
    declareShippedDomain(model_, name);
  if (const OpSchema* known = versions.empty() ? model_.schemaFor(graph_, name) : versions.front()) {
    importDomain(*known);
    if (const OpSchema* schema = model_.schemaFor(graph_, name))
      return schema;
    const int64_t opset = graph_.opsets().versionOf(known->domain).value_or(0);
    diagnostics_.error(op.span, "'{}' does not exist at opset {}{}", name, opset,
                       opset < known->sinceOpset ? fmt::format("; it needs opset {}", known->sinceOpset)
                                                 : "");
    return std::nullopt;
  }
  if (isInImportedDomain(op.text, graph_.opsets()))
    return nullptr;

  std::vector<llvm::StringRef> names = model_.dialect().opNames();
  // Only rule files know the ops of such a dialect.
  if (names.empty() && options_.isFile)
    return nullptr;
  if (options_.declaredOps)
    for (const OpSchema& schema : *options_.declaredOps)
      names.push_back(schema.name.str());
  std::string hint = didYouMean(op.text, names);
  if (const auto [domain, last] = name.str().rsplit('.'); hint.empty() && !last.empty())
    hint = fmt::format("; the line 'opset {} 1' would import its domain", domain);
  diagnostics_.error(op.span, "unknown op '{}'{}", name, hint);
  return std::nullopt;
}

Value* GraphReader::readValue(const ast::Expr& expr) {
  if (const auto* name = expr.as<ast::NameExpr>())
    return lookUp(name->name, expr.span);
  const Node* node = readCall(expr, 1);
  return node ? node->result() : nullptr;
}

bool GraphReader::addOperand(NodeBuilder& builder, const ast::Expr& expr) {
  if (expr.is<ast::NoneLiteral>()) {
    builder.addOperand(nullptr);
    return true;
  }
  if (isOpOrName(expr)) {
    Value* value = readValue(expr);
    builder.addOperand(value);
    return value != nullptr;
  }
  if (const auto* typed = expr.as<ast::TypedExpr>()) {
    std::optional<Tensor> tensor = readTypedTensor(*typed, model_, diagnostics_);
    if (tensor)
      builder.addOperand(addConstant(std::move(*tensor)));
    return tensor.has_value();
  }
  if (expr.is<ast::MemberExpr>()) {
    diagnostics_.error(expr.span, "a name with dots goes in backquotes: `{}`", expr.span.text());
    return false;
  }
  if (!expr.is<ast::ListExpr>() && !expr.is<ast::StringLiteral>() && !asNumber(expr)) {
    diagnostics_.error(expr.span, "an operand is a name, an op, a literal or 'none'{}",
                       hintAtDTypeAsName(expr.span));
    return false;
  }
  std::optional<Tensor> tensor = readUntypedTensor(expr, diagnostics_);
  if (tensor)
    builder.addOperand(*model_.save(std::move(*tensor)));
  return tensor.has_value();
}

bool GraphReader::addNamedArgument(NodeBuilder& builder, const OpSchema* schema,
                                   const ast::Argument& argument) {
  if (schema && !checkArgumentName(*argument.name, *schema, diagnostics_))
    return false;
  const Name name(argument.name->text);
  const ast::Expr& expr = *argument.value;
  if (expr.is<ast::NoneLiteral>())
    return true;

  if (const auto* body = expr.as<ast::GraphExpr>()) {
    Graph& subgraph = model_.createSubgraph(graph_);
    builder.setArgument(name, ArgumentKind::Graph, toWord(&subgraph));
    return GraphReader(subgraph, this, diagnostics_, options_)
        .read(llvm::to_vector(llvm::make_pointer_range(body->statements)));
  }
  const Enumeration* enumeration = schema ? schema->find(name)->enumeration : nullptr;
  if (enumeration || !isOpOrName(expr)) {
    const std::optional<Attribute> literal = enumeration
                                                 ? readMembers(expr, *enumeration, model_, diagnostics_)
                                                 : readLiteralArgument(expr, model_, diagnostics_);
    if (literal)
      builder.setArgument(name, literal->kind, literal->value);
    return literal.has_value();
  }

  Value* value = readValue(expr);
  if (!value)
    return false;
  if (schema && schema->find(name)->storage == Storage::Operand) {
    builder.setArgument(name, value);
    return true;
  }
  if (!value->constant) {
    diagnostics_.error(expr.span, "'{}' is an attribute here, so it must be constant", name);
    return false;
  }
  builder.setArgument(name, ArgumentKind::Tensor, toWord(value->constant));
  return true;
}

const ast::Expr* GraphReader::verbatimOpOf(const ast::Expr& expr) const {
  const ast::Expr* inner = soleArgumentOf(expr, verbatimWord);
  return inner && inner->is<ast::CallExpr>() && !findDeclared(options_, Name(verbatimWord)) ? inner : nullptr;
}

Node* GraphReader::readCall(const ast::Expr& expr, size_t resultCount, DType expectedDType) {
  const ast::Expr* verbatim = verbatimOpOf(expr);
  const ast::CallExpr& call = *(verbatim ? *verbatim : expr).as<ast::CallExpr>();
  if (call.callees.size() != 1 || call.opBinding || call.isShared) {
    diagnostics_.error(expr.span, "this is a pattern, but a graph needs one plain op");
    return nullptr;
  }
  const ast::Identifier& op = call.callees.front();
  const std::optional<const OpSchema*> schema =
      verbatim ? std::optional<const OpSchema*>(nullptr) : findSchema(op);

  NodeBuilder builder(graph_, Name(op.text));
  builder.expectDType(expectedDType);
  if (verbatim)
    builder.ignoreSchema();
  bool isSound = schema.has_value();
  llvm::SmallDenseMap<llvm::StringRef, Span> named;
  for (const ast::Argument& argument : call.arguments) {
    if (!argument.name) {
      isSound &= addOperand(builder, *argument.value);
    } else if (const auto [first, isNew] = named.insert({argument.name->text, argument.name->span}); isNew) {
      isSound &= addNamedArgument(builder, schema.value_or(nullptr), argument);
    } else {
      diagnostics_.error(argument.name->span, "'{}' is given twice", argument.name->text)
          .note(first->second, "it was first given here");
    }
  }
  if (!isSound)
    return nullptr;

  NodeBuilder::Failure failure;
  Node* node = builder.build(resultCount, failure);
  if (!node) {
    diagnostics_.error(op.span, "{}", failure.message);
    return nullptr;
  }
  for (const Use& operand : node->operands())
    if (operand.value() && !operand.value()->producer()->isLive())
      graph_.append(*operand.value()->producer());
  graph_.append(*node);
  return node;
}

} // namespace rulec::graph_text
