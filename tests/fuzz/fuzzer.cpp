// The entry point for libFuzzer. `./dev fuzz` sets the two variables.

#include "tests/fuzz/target.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const char* const extension = std::getenv("RULEC_FUZZ_EXTENSION");
  static const char* const folder = std::getenv("RULEC_FUZZ_FOLDER");
  if (llvm::Error error = rulec::fuzz::exercise(extension, {data, size}, folder))
    llvm::reportFatalInternalError(std::move(error));
  return 0;
}
