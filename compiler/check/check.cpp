#include "compiler/check/check.h"

#include "compiler/check/op_bodies.h"
#include "compiler/check/options.h"
#include "compiler/check/patterns.h"
#include "compiler/check/properties.h"
#include "compiler/check/rules.h"
#include "runtime/engine/driver/pass_order.h"
#include "runtime/ir/dialect.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rulec::check {
namespace {

class ProgramChecker {
public:
  ProgramChecker(const Imports& imports, const Dialect& dialect, Program& program, Diagnostics& diagnostics)
      : checker_(dialect, imports, program, diagnostics), program_(program), diagnostics_(diagnostics) {}

  void run(llvm::ArrayRef<const ast::File*> files) {
    llvm::SetVector<const ast::File*> visible;
    for (const ast::File* file : files)
      visible.insert_range(checker_.visibleFiles(*file));
    for (const ast::File* file : visible) {
      declareOptions(checker_, *file);
      declareProperties(checker_, *file);
    }
    // Of two items that disagree, the importer's is at fault.
    for (const ast::File* file : llvm::reverse(visible))
      if (!llvm::is_contained(files, file))
        checkOps(*file);
    for (const ast::File* file : files)
      checkOps(*file);
    for (const ast::File* file : files) {
      checkHelpers(*file);
      for (const ast::Pass& pass : file->passes)
        addPass(pass);
      for (const ast::Rule& rule : file->rules)
        addRule(*file, rule);
    }
    for (const ast::File* file : files)
      for (const ast::Test& test : file->tests) {
        checkTest(test);
        checkTestSettings(checker_, *file, test);
      }
  }

private:
  /// An imported op counts even if no rule names it: a graph may hold it, and it may be stateful.
  void checkOps(const ast::File& file) {
    for (Helper* helper : checker_.helpersOf(file))
      if (helper->as<ast::OpDeclaration>())
        checker_.require(*helper, helper->item().name.span);
    for (const ast::OpDeclaration& item : file.opDeclarations)
      if (!item.isBroken && !checker_.declaresOp(item))
        checkBody(checker_, file, item, nullptr);
  }

  void checkHelpers(const ast::File& file) {
    for (Helper* helper : checker_.helpersOf(file)) {
      if (helper->as<ast::Pattern>())
        PatternChecker(checker_).checkItem(*helper);
      else if (!checker_.servesBody(*helper))
        checker_.require(*helper, helper->item().name.span);
    }
  }

  unsigned passIndex(llvm::StringRef name) {
    const auto found =
        llvm::find_if(program_.passes, [&](const PassInfo& pass) { return pass.name == name; });
    const unsigned index = found - program_.passes.begin();
    if (found == program_.passes.end())
      program_.passes.emplace_back().name = name.str();
    return index;
  }

  /// What several lines say of one pass adds up.
  void addPass(const ast::Pass& syntax) {
    PassInfo& pass = program_.passes[passIndex(syntax.name.text)];
    pass.isOptional |= syntax.isOptional;
    for (const auto& [names, known] :
         {std::pair(&syntax.after, &pass.after), std::pair(&syntax.before, &pass.before),
          std::pair(&syntax.with, &pass.with)})
      for (const ast::Identifier& name : *names)
        known->push_back(name.text);

    if (!passesHaveOrder_)
      return;
    if (llvm::Error cycle = orderPasses(program_.passes).takeError()) {
      diagnostics_.error(syntax.name.span, "{}", llvm::toString(std::move(cycle)));
      passesHaveOrder_ = false;
    }
  }

  void addRule(const ast::File& file, const ast::Rule& syntax) {
    const auto [first, isFirst] = ruleNames_.try_emplace(syntax.name.text, syntax.name.span);
    if (!isFirst && !syntax.name.text.empty())
      diagnostics_.error(syntax.name.span, "there is already a rule '{}'", syntax.name.text)
          .note(first->second, "it is defined here");
    if (std::optional<Rule> rule = checkRule(checker_, file, syntax)) {
      rule->info.pass =
          passIndex(syntax.pass ? llvm::StringRef(file.passes[*syntax.pass].name.text) : defaultPassName);
      program_.rules.push_back(std::move(*rule));
    }
  }

  void checkTest(const ast::Test& test) {
    const std::string& name = test.name.text;
    if (test.isBroken || (!test.isOfPass && ruleNames_.contains(name)))
      return;
    std::vector<llvm::StringRef> passes{defaultPassName};
    for (const PassInfo& pass : program_.passes)
      passes.emplace_back(pass.name);
    const bool isPass = llvm::is_contained(passes, name);
    if (!test.isOfPass) {
      const std::vector<llvm::StringRef> rules(ruleNames_.keys().begin(), ruleNames_.keys().end());
      diagnostics_.error(test.name.span, "there is no rule '{}' to test{}", name,
                         isPass ? fmt::format("; for the pass, write 'test pass {}'", name)
                                : didYouMean(name, rules));
    } else if (!isPass) {
      diagnostics_.error(test.name.span, "there is no pass '{}' to test{}", name,
                         ruleNames_.contains(name) ? fmt::format("; for the rule, write 'test {}'", name)
                                                   : didYouMean(name, passes));
    }
  }

  Checker checker_;
  Program& program_;
  Diagnostics& diagnostics_;
  llvm::StringMap<Span> ruleNames_;
  bool passesHaveOrder_ = true;
};

} // namespace

Program checkProgram(llvm::ArrayRef<const ast::File*> files, const Imports& imports, const Dialect& dialect,
                     Diagnostics& diagnostics) {
  Program program;
  program.dialect = dialect.name().str();
  ProgramChecker(imports, dialect, program, diagnostics).run(files);
  return program;
}

} // namespace rulec::check
