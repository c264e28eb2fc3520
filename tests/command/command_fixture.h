#pragma once

#include "builtin.h"
#include "tools/command/command.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace rulec {

/// Runs the command in this process, inside an empty folder.
class Command : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::current_path(home_));
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("rulec test", folder_));
    ASSERT_FALSE(llvm::sys::fs::set_current_path(folder_));
  }
  void TearDown() override {
    EXPECT_FALSE(llvm::sys::fs::set_current_path(home_));
    EXPECT_FALSE(llvm::sys::fs::remove_directories(folder_));
  }

  /// The exit status. The output is left in `out` and `err`.
  int runWith(llvm::ArrayRef<llvm::StringRef> arguments) {
    out.clear();
    err.clear();
    llvm::raw_string_ostream outStream(out);
    llvm::raw_string_ostream errStream(err);
    return static_cast<int>(command::run(arguments, {outStream, errStream, rules::builtin}));
  }
  /// Splits `line` at spaces.
  int run(llvm::StringRef line) {
    llvm::SmallVector<llvm::StringRef> arguments;
    llvm::SplitString(line, arguments);
    return runWith(arguments);
  }

  static void write(llvm::StringRef path, llvm::StringRef text) {
    if (llvm::sys::path::has_parent_path(path)) {
      ASSERT_FALSE(llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)));
    }
    std::error_code code;
    llvm::raw_fd_ostream(path, code) << text;
    ASSERT_FALSE(code);
  }
  static std::string read(llvm::StringRef path) {
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    return buffer ? (*buffer)->getBuffer().str() : "no such file";
  }

  std::string out;
  std::string err;

private:
  llvm::SmallString<128> home_;
  llvm::SmallString<128> folder_;
};

} // namespace rulec
