#include "tests/syntax/dump.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

namespace rulec::test {
namespace {

using namespace ast;

/// Each `of` gives the text for one node. Empty parts of a form are left out.
struct Dumper {
  static std::string join(std::vector<std::string> parts) {
    llvm::erase(parts, "");
    return llvm::join(parts, " ");
  }
  template <typename... Parts> static std::string form(const Parts&... parts) {
    return "(" + join({of(parts)...}) + ")";
  }
  template <typename T> static std::string labelled(const char* label, const std::vector<T>& parts) {
    return parts.empty() ? "" : form(label, parts);
  }

  static std::string of(const std::string& text) { return text; }
  static std::string of(const Identifier& name) { return name.text; }
  template <typename T> static std::string of(const std::unique_ptr<T>& node) {
    return node ? of(*node) : "";
  }
  template <typename T> static std::string of(const std::optional<T>& node) { return node ? of(*node) : ""; }
  template <typename T> static std::string of(const std::vector<T>& nodes) {
    std::vector<std::string> parts;
    parts.reserve(nodes.size());
    for (const T& node : nodes)
      parts.push_back(of(node));
    return join(parts);
  }

  static std::string of(const Expr& expr) {
    return std::visit([](const auto& node) { return of(node); }, expr.node);
  }
  static std::string of(const ErrorExpr& /*node*/) { return "<error>"; }
  static std::string of(const NameExpr& node) { return node.name; }
  static std::string of(const IntLiteral& node) { return std::to_string(node.value); }
  static std::string of(const FloatLiteral& node) { return fmt::format("{}f", node.value); }
  static std::string of(const BoolLiteral& node) { return node.value ? "#true" : "#false"; }
  static std::string of(const StringLiteral& node) { return '"' + node.value + '"'; }
  static std::string of(const DTypeLiteral& node) { return "#" + spelling(node.value).str(); }
  static std::string of(const NoneLiteral& /*node*/) { return "#none"; }
  static std::string of(const ListExpr& node) { return "[" + of(node.elements) + "]"; }
  static std::string of(const UnaryExpr& node) {
    constexpr std::array names = {"-", "+", "~", "not", "is-none", "is-not-none"};
    return form(names[static_cast<size_t>(node.op)], node.operand);
  }
  static std::string of(BinaryOperator op) {
    static constexpr std::array spellings = {
        "or", "and", "==", "!=", "<",  "<=", ">", ">=", "in", "not in", "??",
        "|",  "^",   "&",  "<<", ">>", "+",  "-", "*",  "/",  "%",      "**"};
    static_assert(spellings.size() == static_cast<size_t>(BinaryOperator::Power) + 1);
    return spellings[static_cast<size_t>(op)];
  }
  static std::string of(const BinaryExpr& node) { return form(node.op, node.left, node.right); }
  static std::string of(const ComparisonExpr& node) { return form(node.operators, node.operands); }
  static std::string of(const ConditionalExpr& node) {
    return form("if", node.condition, node.then, node.otherwise);
  }
  static std::string of(const ComprehensionExpr::Clause& node) {
    return form("for", node.targets, "in", node.iterable, labelled("if", node.conditions));
  }
  static std::string of(const ComprehensionExpr& node) { return form("each", node.element, node.clauses); }
  static std::string of(const MemberExpr& node) { return form(".", node.base, node.member); }
  static std::string of(const IndexExpr& node) { return form("at", node.base, node.index); }
  static std::string of(const SliceExpr::Subscript& node) {
    return node.isRange ? of(node.start) + ":" + of(node.stop) + ":" + of(node.step) : of(node.start);
  }
  static std::string of(const SliceExpr& node) { return form("at", node.base, node.subscripts); }
  static std::string of(const TextExpr& node) {
    std::string text = "f\"" + node.pieces.front();
    for (size_t i = 0; i < node.holes.size(); ++i)
      text += "<" + of(node.holes[i]) + ">" + node.pieces[i + 1];
    return text + "\"";
  }
  static std::string of(const LikeExpr& node) { return form("like", node.value, node.model); }
  static std::string of(const WithExpr& node) { return form("with", node.value, node.settings); }
  static std::string of(const BlockExpr& node) { return form("block", node.lines, node.value); }
  static std::string of(const ReadersExpr& node) { return form("reading", node.pattern, node.names); }
  static std::string of(const Argument& node) {
    return (node.name ? of(node.name) + "=" : "") + of(node.value);
  }
  static std::string of(const CallExpr& node) {
    return form(node.isShared ? "shared" : "call", node.opBinding ? of(node.opBinding) + "@" : "",
                node.callees.size() == 1 ? of(node.callees) : form("|", node.callees), node.arguments);
  }
  static std::string of(const StarExpr& node) { return form(node.isDouble ? "**" : "*", node.operand); }
  static std::string of(const OptionalExpr& node) { return form("?", node.operand); }
  static std::string of(const TypedExpr& node) {
    return form(":", node.operand, node.type.isConst ? "const" : "", node.type.dtype,
                node.type.dims ? "[" + of(node.type.dims) + "]" : "");
  }
  static std::string of(const GraphExpr& node) { return "{" + of(node.statements) + "}"; }

  static std::string of(const Statement& node) {
    constexpr std::array names = {"=", "", "", "input", "const", "output", "opset"};
    if (node.loop)
      return form("loop", node.loop->clauses, node.loop->body);
    if (node.kind == Statement::Kind::Bare)
      return of(node.value);
    return form(names[static_cast<size_t>(node.kind)], node.domain, node.targets, node.value);
  }
  static std::string of(const TypeExpr& node) {
    if (node.kind == TypeExpr::Kind::List)
      return "[" + of(node.element) + "]";
    return node.element ? of(node.element) + "?" : node.name;
  }
  static std::string of(const Parameter& node) {
    return (node.isVariadic ? "*" : "") + of(node.name) + (node.isOptional ? "?" : "") +
           (node.type ? ":" + of(node.type) : "") + (node.defaultValue ? "=" + of(node.defaultValue) : "");
  }
  static std::string of(const Section& node) {
    constexpr std::array names = {"before", "let", "when", "after"};
    return form(names[static_cast<size_t>(node.kind)], node.statements);
  }

  static std::string head(const Item& item) {
    return join({(item.isBroken ? "!" : "") + of(item.name),
                 item.documentation.empty() ? "" : form("doc", item.documentation)});
  }
  static std::string of(const Pass& item) {
    return form("pass", head(item), item.isOptional ? "optional" : "", labelled("after", item.after),
                labelled("before", item.before), labelled("with", item.with));
  }
  static std::string of(const Rule& item) {
    return form("rule", head(item), item.pass ? form("pass", std::to_string(*item.pass)) : "",
                item.priority ? form("priority", std::to_string(*item.priority)) : "",
                labelled("changes", item.changes), item.sections);
  }
  static std::string of(const Test& item) {
    return form(item.isOfPass ? "test pass" : "test", head(item), labelled("with", item.settings),
                item.remark, labelled("given", item.given), item.expect ? form("expect", item.expect) : "");
  }
  static std::string of(const Function& item) {
    return form("fn", head(item), form(item.parameters), item.result, item.body);
  }
  static std::string of(const Pattern& item) {
    return form("pattern", head(item), form(item.parameters), item.body);
  }
  static std::string of(const OpSet& item) { return form("ops", head(item), item.members); }
  static std::string of(const OpDeclaration& item) {
    return form("op", head(item), item.otherNames, form(item.parameters), item.results, item.body);
  }
  static std::string of(const EnumDeclaration& item) { return form("enum", head(item), item.members); }
  static std::string of(const Variable& item) { return form(head(item), item.type, item.defaultValue); }
  static std::string of(const File& file) {
    return join({labelled("dialect", file.dialects), labelled("import", file.imports), of(file.passes),
                 of(file.rules), of(file.tests), of(file.functions), of(file.patterns), of(file.opSets),
                 of(file.opDeclarations), of(file.enumerations), labelled("options", file.options),
                 labelled("properties", file.properties), of(file.statements)});
  }
};

} // namespace

std::string dump(const ast::Expr& expr) { return Dumper::of(expr); }
std::string dump(const ast::File& file) { return Dumper::of(file); }

} // namespace rulec::test
