#include "compiler/command/modes.h"

namespace rulec::command {

llvm::ArrayRef<Mode> modes() {
  static constexpr Mode table[] = {
      {"--apply", Operands::RulesAndModel, "-o --enable --disable --stats", "RULES MODEL",
       "rewrite a model; repeat --apply for more rules", runApply},
      {"--check", Operands::Rules, "", "RULES...", "report mistakes in rules", runCheck},
      {"--test", Operands::Rules, "", "RULES...", "run the tests in rule files", runTest},
      {"--verify", Operands::Rules, "-o --only --seed --effort --stats", "RULES...",
       "search for graphs on which a rule is wrong", runVerify},
      {"--list", Operands::Rules, "", "RULES...", "show rules by pass", runList},
      {"--emit-cpp", Operands::Rules, "-o --name --parts --depfile", "RULES... -o DIR",
       "compile rules to a C++ matcher", runEmitCpp},
      {"--print", Operands::Model, "", "MODEL", "show a model as .graph text", runPrint},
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
      {"--name", "NAME", "call the generated files NAME.h and NAME.cpp", &Options::name},
      {"--parts", "N", "spread the code over NAME.cpp, NAME.1.cpp and so on", &Options::parts},
      {"--depfile", "FILE", "list the rule files that were read, for make or ninja", &Options::depfile},
  };
  return table;
}

} // namespace rulec::command
