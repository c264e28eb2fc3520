// The program that compiles the bodies of a stack while rulec is being built:
//
//     rulec-bodies NAME FOLDER OUTPUT_FOLDER
//
// It links the dialects before they have bodies, which checking a body does not need.
#include "compiler/compile.h"
#include "compiler/source/print.h"
#include "runtime/io/files/files.h"

#include <llvm/Support/raw_ostream.h>

namespace rulec::rules {
#define RULEC_STACK(name)                                                                                    \
  const RuleSet* name##Bodies(llvm::StringRef /*dialect*/) { return nullptr; }
#include "stacks.inc"
} // namespace rulec::rules

namespace {

using namespace rulec;

llvm::Error compileBodies(llvm::StringRef name, llvm::StringRef folder, llvm::StringRef output) {
  Compilation compilation(Limits::defaults(), {.parseTests = false});
  if (llvm::Error error = compilation.addPath(folder))
    return error;
  compilation.run();
  const std::vector<Diagnostic> diagnostics = compilation.diagnostics().sorted();
  for (const Diagnostic& diagnostic : diagnostics)
    printDiagnostic(llvm::errs(), compilation.sources(), diagnostic);
  if (!diagnostics.empty())
    return failure("the bodies in {} must compile without errors and warnings", folder);

  const Compilation::GeneratedCode code = compilation.emitCpp(name);
  return writeFiles({OutputFile::of(fmt::format("{}/{}.h", output, name), code.header),
                     OutputFile::of(fmt::format("{}/{}.cpp", output, name), code.sources.front())});
}

} // namespace

int main(int argc, char** argv) {
  llvm::Error error =
      argc == 4 ? compileBodies(argv[1], argv[2], argv[3]) : failure("usage: NAME FOLDER OUTPUT_FOLDER");
  const bool hasFailed = static_cast<bool>(error);
  llvm::logAllUnhandledErrors(std::move(error), llvm::errs(), "error: ");
  return hasFailed ? 1 : 0;
}
