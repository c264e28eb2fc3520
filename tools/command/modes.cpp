#include "tools/command/modes.h"

namespace rulec::command {

llvm::ArrayRef<Mode> modes() {
  constexpr llvm::StringRef models = "Work on models";
  constexpr llvm::StringRef rules = "Write rules";
  constexpr llvm::StringRef other = "Other";
  static constexpr Mode table[] = {
      {models, "--apply", Operands::RulesAndModel,
       "-o --signature --enable --disable --set --dim --input-shape --trust-shapes --freeze --opset "
       "--validate --inputs --tolerance --stats --explain --trace --report --no-cache",
       "RULES MODEL", "rewrite a model; repeat --apply for more rules", runApply},
      {models, "--compare", Operands::TwoModels,
       "--signature --dim --input-shape --trust-shapes --inputs --tolerance", "A B",
       "run two models on the same inputs", runCompare},
      {models, "--print", Operands::Model, "", "MODEL", "show a model as .graph text", runPrint},
      {models, "--find", Operands::PatternAndModel, "--json", "PATTERN MODEL", "show where a pattern matches",
       runFind},
      {rules, "--draft", Operands::Model, "--from --to", "MODEL --from A --to B",
       "start a rule from the ops between two values", runDraft},
      {rules, "--check", Operands::Rules, "", "RULES...", "report mistakes in rules", runCheck},
      {rules, "--test", Operands::Rules, "--set --only", "RULES...", "run the tests in rule files", runTest},
      {rules, "--verify", Operands::Rules,
       "-o --set --only --seed --effort --infinities --allow-skipped --stats", "RULES...",
       "search for graphs on which a rule is wrong", runVerify},
      {rules, "--format", Operands::Rules, "--check", "RULES...", "lay out rule files in the usual style",
       runFormat},
      {rules, "--list", Operands::Rules, "", "RULES...", "show rules by pass", runList},
      {rules, "--ops", Operands::DialectAndOps, "--rules", "DIALECT [NAME...]",
       "list ops, or show their arguments and bodies", runOps},
      {rules, "--dump", Operands::Rules, "--only --stage", "RULES...",
       "show what the compiler makes of rules", runDump},
      {rules, "--emit-cpp", Operands::Rules, "-o --name --parts --depfile", "RULES... -o DIR",
       "compile rules to a C++ matcher", runEmitCpp},
      {other, "--lsp", Operands::None, "--limit", "", "be a language server for an editor",
       runLanguageServer},
      {other, "--help", Operands::None, "", "[MODE]", "show this page, or the flags of a mode", runHelp},
      {other, "--version", Operands::None, "", "", "show the version", runVersion},
  };
  return table;
}

llvm::ArrayRef<Flag> flags() {
  static constexpr Flag table[] = {
      {"-o", "OUT", "a file for --apply (NAME.opt.EXT); else a folder", &Options::output},
      {"--signature", "NAME", "write as ONNX, or compare, just this signature", &Options::signature},
      {"--enable", "NAME,...", "turn on rules or optional passes", nullptr, &Options::enable},
      {"--disable", "NAME,...", "turn off rules, passes, or all that change 'rounding'", nullptr,
       &Options::disable},
      {"--set", "NAME=VALUE", "give an option of the rules a value", nullptr, &Options::settings},
      {"--dim", "NAME=N,...", "give a named size of the inputs a number", nullptr, &Options::dims},
      {"--input-shape", "NAME=N,N", "give an input a shape; _ leaves a size open", nullptr,
       &Options::inputShapes},
      {"--trust-shapes", "", "believe the file's dim names and declared shapes", nullptr, nullptr,
       &Options::trustShapes},
      {"--freeze", "", "make constants of the inputs that have a default", nullptr, nullptr,
       &Options::freeze},
      {"--opset", "N", "convert the model to this opset first", &Options::opset},
      {"--validate", "", "write only if the result computes the same", nullptr, nullptr, &Options::validate},
      {"--inputs", "FILE.npz", "run the models on these inputs", &Options::inputs},
      {"--tolerance", "X", "how far outputs may differ, relative to their size", &Options::tolerance},
      {"--stats", "FILE", "write the results as JSON", &Options::stats},
      {"--explain", "RULE,...", "show where a rule nearly matches, and why not", nullptr, &Options::explain},
      {"--trace", "", "show each rewrite as a diff", nullptr, nullptr, &Options::trace},
      {"--report", "FILE.html", "write a web page about the run", &Options::report},
      {"--no-cache", "", "neither use nor fill the cache of compiled rules", nullptr, nullptr,
       &Options::noCache},
      {"--only", "NAME,...", "take just these rules, passes or dialects", nullptr, &Options::only},
      {"--rules", "RULES", "include the ops and bodies of these files", nullptr, &Options::rules},
      {"--stage", "NAME,...", "show just these of check, plan and tree", nullptr, &Options::stages},
      {"--seed", "N", "make other random choices; by default 0", &Options::seed},
      {"--effort", "N", "how many instances to try for; by default 500", &Options::effort},
      {"--infinities", "", "also try infinite, huge and tiny constants, and -0", nullptr, nullptr,
       &Options::infinities},
      {"--allow-skipped", "", "do not fail for a rule whose ops lack a body", nullptr, nullptr,
       &Options::allowSkipped},
      {"--json", "", "show matches as JSON", nullptr, nullptr, &Options::json},
      {"--from", "VALUE", "where a draft starts; repeat it for more", nullptr, &Options::from},
      {"--to", "VALUE", "where a draft ends; repeat it for more", nullptr, &Options::to},
      {"--check", "", "change nothing, and fail if a file would change", nullptr, nullptr, &Options::check},
      {"--name", "NAME", "call the generated files NAME.h and NAME.cpp", &Options::name},
      {"--parts", "N", "spread the code over NAME.cpp, NAME.1.cpp and so on", &Options::parts},
      {"--depfile", "FILE", "list the files that were read, for make or ninja", &Options::depfile},
      {"--limit", "NAME=N,...", "change a limit that a message has named", nullptr, &Options::limitWords},
      {"--allow-outside-data", "", "read data files outside the model's folder", nullptr, nullptr,
       &Options::allowOutsideData},
  };
  return table;
}

} // namespace rulec::command
