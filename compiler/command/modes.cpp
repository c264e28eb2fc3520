#include "compiler/command/modes.h"

namespace rulec::command {

llvm::ArrayRef<Mode> modes() {
  static constexpr Mode table[] = {
      {"--apply", Operands::RulesAndModel, "-o --enable --disable --stats --explain --trace --report", "RULES MODEL",
       "rewrite a model; repeat --apply for more rules", runApply},
      {"--check", Operands::Rules, "", "RULES...", "report mistakes in rules", runCheck},
      {"--test", Operands::Rules, "", "RULES...", "run the tests in rule files", runTest},
      {"--verify", Operands::Rules, "-o --only --seed --effort --stats", "RULES...",
       "search for graphs on which a rule is wrong", runVerify},
      {"--list", Operands::Rules, "", "RULES...", "show rules by pass", runList},
      {"--emit-cpp", Operands::Rules, "-o --name --parts --depfile", "RULES... -o DIR",
       "compile rules to a C++ matcher", runEmitCpp},
      {"--print", Operands::Model, "", "MODEL", "show a model as .graph text", runPrint},
      {"--find", Operands::PatternAndModel, "--json", "PATTERN MODEL", "show where a pattern matches", runFind},
      {"--draft", Operands::Model, "--from --to", "MODEL --from A --to B", "start a rule from the ops between two values", runDraft},
      {"--format", Operands::Rules, "--check", "RULES...", "lay out rule files in the usual style", runFormat},
      {"--lsp", Operands::None, "", "", "be a language server for an editor", runLanguageServer},
      {"--help", Operands::None, "", "", "show this page", runHelp},
      {"--version", Operands::None, "", "", "show the version", runVersion},
  };
  return table;
}

llvm::ArrayRef<Flag> flags() {
  static constexpr Flag table[] = {
      {"-o", "OUT", "where to write; by default NAME.opt.EXT beside MODEL", &Options::output},
      {"--enable", "NAME,...", "turn on rules or optional passes", nullptr, &Options::enable},
      {"--disable", "NAME,...", "turn off rules or passes", nullptr, &Options::disable},
      {"--stats", "FILE", "write counts and times as JSON", &Options::stats},
      {"--only", "NAME,...", "verify just these rules, passes or dialects", nullptr, &Options::only},
      {"--seed", "N", "make other random choices; by default 0", &Options::seed},
      {"--effort", "N", "how many instances to verify a rule on; by default 500", &Options::effort},
      {"--explain", "RULE,...", "show where a rule nearly matches, and why it does not", nullptr, &Options::explain},
      {"--trace", "", "show each rewrite as a diff", nullptr, nullptr, &Options::trace},
      {"--report", "FILE", "write a web page about the run", &Options::report},
      {"--json", "", "show matches as JSON", nullptr, nullptr, &Options::json},
      {"--from", "VALUE", "where a draft starts; repeat it for more", nullptr, &Options::from},
      {"--to", "VALUE", "where a draft ends; repeat it for more", nullptr, &Options::to},
      {"--check", "", "with --format: only report", nullptr, nullptr, &Options::check},
      {"--name", "NAME", "call the generated files NAME.h and NAME.cpp", &Options::name},
      {"--parts", "N", "spread the code over NAME.cpp, NAME.1.cpp and so on", &Options::parts},
      {"--depfile", "FILE", "list the rule files that were read, for make or ninja", &Options::depfile},
  };
  return table;
}

} // namespace rulec::command
