#include "tools/inspect/find/query.h"

#include "compiler/check/rules.h"
#include "compiler/source/print.h"
#include "compiler/syntax/lexer.h"
#include "compiler/syntax/parse.h"
#include "tools/inspect/explain/misses.h"

#include <set>

namespace rulec::find {
namespace {

using syntax::TokenKind;

bool hasSectionsOrBraces(llvm::StringRef text) {
  std::vector<Span> comments;
  const std::vector<syntax::Token> tokens = syntax::tokenize(text, comments);
  for (size_t i = 1; i < tokens.size(); ++i)
    if ((tokens[i].word == TokenKind::When || tokens[i].word == TokenKind::Let) &&
        (canEndExpression(tokens[i - 1]) || tokens[i - 1].is(TokenKind::Semicolon)))
      return true;
  return tokens.front().is(TokenKind::LeftBrace);
}

class Searcher final : public probe::Stepper {
public:
  Searcher(const plan::Plan& plan, llvm::function_ref<void(const Match&)> visit)
      : Stepper(plan), match_(plan.functions[plan.matches.front()]), visit_(visit) {}

  void searchAt(Node& root) {
    ways_ = 0;
    if (run(match_, toWord(&root), *root.graph()))
      outcome.isComplete = false;
  }

  Query::Outcome outcome;

private:
  /// The first parameter holds the nodes, and the others what the pattern binds.
  bool accept(const probe::Frame& frame) override {
    if (++ways_ > Query::maxWaysPerNode)
      return true;
    std::vector<Node*> nodes = fromWord<List<Node*>>(frame.cells[0].word).array().vec();
    llvm::sort(nodes, [](const Node* a, const Node* b) { return a->isBefore(*b); });
    nodes.erase(llvm::unique(nodes), nodes.end());
    if (!seen_.insert(nodes).second)
      return false;
    std::vector<Binding> bindings;
    for (unsigned i = 1; i < frame.function->parameterCount; ++i)
      bindings.push_back(
          {frame.function->variables[i].name, frame.function->variables[i].type, frame.cells[i].word});
    ++outcome.matches;
    visit_({nodes, bindings});
    return false;
  }

  const plan::Function& match_;
  llvm::function_ref<void(const Match&)> visit_;
  std::set<std::vector<Node*>> seen_;
  size_t ways_ = 0;
};

} // namespace

Query::Query(llvm::StringRef text, const Dialect& dialect, const Limits& limits)
    : typed_(sources_.add("<pattern>", text).text) {
  const bool addsBraces = !hasSectionsOrBraces(typed_);
  const llvm::StringRef head = addsBraces ? "rule query { before { " : "rule query { before ";
  const SourceFile& source = sources_.add("<rule>", (head + typed_ + (addsBraces ? "\n} }" : "\n}")).str());
  embedded_ = source.text.substr(head.size(), typed_.size());

  file_ = parseRules(source, limits, diagnostics_);
  if (diagnostics_.errorCount() > 0)
    return;
  if (file_.rules.front().span.end != source.text.end()) {
    diagnostics_.error({file_.rules.front().span.end - 1, source.text.end()}, "this '}}' closes nothing");
    return;
  }
  const check::Imports noImports;
  check::Checker checker(dialect, noImports, program_, diagnostics_);
  std::optional<check::Rule> rule = check::checkQuery(checker, file_, file_.rules.front());
  if (!rule)
    return;
  program_.passes.emplace_back();
  program_.rules.push_back(std::move(*rule));
  plan_ = plan::makePlan(program_);
}

void Query::print(llvm::raw_ostream& out, Diagnostic diagnostic) const {
  const auto moveToTypedText = [&](Span& span) {
    if (span.begin)
      for (const char** position : {&span.begin, &span.end})
        *position =
            typed_.begin() + (std::clamp(*position, embedded_.begin(), embedded_.end()) - embedded_.begin());
  };
  moveToTypedText(diagnostic.span);
  for (Diagnostic& note : diagnostic.notes)
    moveToTypedText(note.span);
  printDiagnostic(out, sources_, diagnostic);
}

void Query::printErrors(llvm::raw_ostream& out) const {
  for (const Diagnostic& diagnostic : diagnostics_.sorted())
    if (diagnostic.severity == Severity::Error)
      print(out, diagnostic);
}

Query::Outcome Query::search(Model& model, llvm::function_ref<void(const Match&)> visit) const {
  Searcher searcher(plan_, visit);
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](Node& root) { searcher.searchAt(root); });
  return searcher.outcome;
}

void Query::printNearestMisses(llvm::raw_ostream& out, Model& model) const {
  for (const Diagnostic& note : explain::describeMisses(explain::tryEverywhere(plan_, 0, model), 3))
    print(out, note);
}

} // namespace rulec::find
