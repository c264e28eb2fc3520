#include "tools/command/out_of_memory.h"

#include "tools/command/command.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Signals.h>

#include <cstdio>
#include <cstdlib>
#include <new>

namespace rulec::command {
namespace {

/// Allocates nothing. It does not unwind, since LLVM's containers do not expect exceptions.
[[noreturn]] void giveUp() {
  llvm::sys::RunInterruptHandlers();
  std::fputs("rulec: error: out of memory\n", stderr);
  std::_Exit(static_cast<int>(ExitStatus::Failure));
}

} // namespace

void exitWhenOutOfMemory() {
  std::set_new_handler(giveUp);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { giveUp(); });
}

} // namespace rulec::command
