#include "tests/fuzz/target.h"

#include "builtin.h"
#include "runtime/io/files/files.h"
#include "runtime/support/error.h"
#include "tools/command/command.h"

#include <filesystem>

namespace rulec::fuzz {
namespace {

/// Low, so that the time goes into new inputs.
constexpr llvm::StringRef limits = "--limit=list=4096,tensor=65536,choices=100000,rewrites=50";

llvm::Error run(std::vector<llvm::StringRef> arguments) {
  arguments.push_back(limits);
  std::string messages;
  llvm::raw_string_ostream err(messages);
  const command::ExitStatus status = command::run(arguments, {llvm::nulls(), err, rules::builtin});
  return status == command::ExitStatus::Success ? llvm::Error::success() : failure("{}", messages);
}

bool succeeds(std::vector<llvm::StringRef> arguments) {
  return !llvm::errorToBool(run(std::move(arguments)));
}

llvm::Error exerciseRules(llvm::StringRef path, llvm::StringRef folder) {
  const bool compiles = succeeds({"--check", path});
  if (compiles) {
    succeeds({"--test", path});
    succeeds({"--emit-cpp", path, "-o", folder});
  }
  if (!succeeds({"--format", path}))
    return llvm::Error::success();
  if (llvm::Error error = run({"--format", "--check", path}))
    return error;
  return compiles ? run({"--check", path}) : llvm::Error::success();
}

llvm::Error exerciseModel(llvm::StringRef path, llvm::StringRef output) {
  if (succeeds({"--print", path}) && succeeds({"--apply", "builtin", path, "-o", output}))
    return run({"--print", output});
  return llvm::Error::success();
}

} // namespace

llvm::Error exercise(llvm::StringRef extension, llvm::StringRef bytes, llvm::StringRef folder) {
  // In an empty folder nothing is replaced, so no write waits for the disk.
  const std::string scratch = fmt::format("{}/run", folder);
  std::filesystem::remove_all(scratch);
  std::filesystem::create_directory(scratch);
  const std::string path = fmt::format("{}/input{}", scratch, extension);
  if (extension == ".pnnx.param") {
    const auto [listing, archive] = bytes.split('\0');
    bytes = listing;
    llvm::cantFail(writeFile(fmt::format("{}/input.pnnx.bin", scratch), archive));
  }
  llvm::cantFail(writeFile(path, bytes));
  return extension == ".rules" ? exerciseRules(path, scratch)
                               : exerciseModel(path, fmt::format("{}/output{}", scratch, extension));
}

} // namespace rulec::fuzz
