// Replays the inputs on which fuzzing has shown a fault.

#include "tests/command/command_fixture.h"
#include "tests/fuzz/target.h"

namespace rulec {
namespace {

using Findings = Command;

TEST_F(Findings, AreRefusedOrWrittenSoThatTheyReadBack) {
  size_t count = 0;
  std::error_code code;
  for (llvm::sys::fs::directory_iterator file(RULEC_SOURCE_DIR "/tests/fuzz/findings", code), end;
       file != end && !code; file.increment(code), ++count) {
    const llvm::StringRef name = llvm::sys::path::filename(file->path());
    EXPECT_EQ(llvm::toString(fuzz::exercise(name.substr(name.find('.')), read(file->path()), ".")), "")
        << name.str();
  }
  EXPECT_GT(count, 0U);
}

} // namespace
} // namespace rulec
