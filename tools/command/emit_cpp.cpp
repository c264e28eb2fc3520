#include "runtime/io/files/files.h"
#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/command/side_output.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::command {
namespace {

constexpr unsigned maxParts = 256;

/// C++'s keywords, and the macros that a file of rules might be named after.
constexpr llvm::StringRef reservedWords =
    "EOF NULL alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char16_t "
    "char32_t char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum errno explicit export "
    "extern false float for friend goto if inline int linux long mutable namespace new noexcept not not_eq "
    "nullptr operator or or_eq private protected public register reinterpret_cast requires return short "
    "signed sizeof static static_assert static_cast struct switch template this thread_local throw true try "
    "typedef typeid typename typeof union unix unsigned using virtual void volatile wchar_t while xor "
    "xor_eq";

/// `text` itself if it can name a C++ function.
std::string toIdentifier(llvm::StringRef text) {
  std::string name = text.str();
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  if (name.empty() || llvm::isDigit(name.front()))
    return "rules_" + name;
  return llvm::is_contained(llvm::split(reservedWords, ' '), name) ? name + "_rules" : name;
}

std::string absolute(llvm::StringRef path) {
  llvm::SmallString<128> result(path);
  std::ignore = llvm::sys::fs::make_absolute(result);
  llvm::sys::path::remove_dots(result);
  return result.str().str();
}

std::string defaultName(llvm::StringRef rules) {
  return toIdentifier(llvm::sys::path::stem(absolute(rules)));
}

std::string escapeForMake(llvm::StringRef path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#' || c == ':')
      escaped += '\\';
    escaped.append(c == '$' ? 2 : 1, c);
  }
  return escaped;
}

std::string dependencies(llvm::StringRef target, llvm::ArrayRef<std::string> paths) {
  std::string text = escapeForMake(absolute(target)) + ":";
  for (const std::string& path : paths)
    text += " \\\n  " + escapeForMake(absolute(path));
  return text + "\n";
}

/// A file that stays as it is spares the build from compiling it again.
void addIfChanged(std::vector<OutputFile>& files, std::string path, std::string text) {
  const auto existing = llvm::expectedToOptional(mapFile(path));
  if (!existing || (*existing)->getBuffer() != text)
    files.push_back({std::move(path), [text = std::move(text)](llvm::raw_ostream& out) { out << text; }});
}

} // namespace

ExitStatus runEmitCpp(const Options& options, const Environment& environment) {
  if (options.output.empty())
    return wrongUsage(environment, "--emit-cpp needs -o DIR");
  const std::string name = options.name.empty() ? defaultName(options.rules.front()) : options.name.str();
  if (name != toIdentifier(name))
    return wrongUsage(
        environment, fmt::format("'{}' cannot name a C++ function; try --name {}", name, toIdentifier(name)));

  unsigned partCount = 1;
  if (!options.parts.empty() &&
      (options.parts.getAsInteger(10, partCount) || partCount < 1 || partCount > maxParts))
    return wrongUsage(environment, fmt::format("--parts needs a number from 1 to {}", maxParts));

  Compilation compilation(options.limits, {.parseTests = false});
  if (const ExitStatus status = compileRules(compilation, options.rules, environment);
      status != ExitStatus::Success)
    return status;
  Compilation::GeneratedCode code = compilation.emitCpp(name, partCount);

  const std::string base = fmt::format("{}/{}", options.output, name);
  std::vector<OutputFile> files;
  std::vector<std::string> inUse = compilation.parsedPaths();
  const auto addCode = [&](std::string path, std::string text) {
    inUse.push_back(path);
    addIfChanged(files, std::move(path), std::move(text));
  };
  addCode(base + ".h", std::move(code.header));
  for (auto [part, source] : llvm::enumerate(code.sources))
    addCode(part == 0 ? base + ".cpp" : fmt::format("{}.{}.cpp", base, part), std::move(source));
  if (!options.depfile.empty())
    addIfChanged(files, options.depfile.str(), dependencies(base + ".cpp", compilation.parsedPaths()));

  if (const std::error_code cause = llvm::sys::fs::create_directories(options.output))
    return fail(environment, options.output, failure("cannot create the folder: {}", cause.message()));
  if (const ExitStatus status = checkSideOutput("--depfile", options.depfile, inUse, environment);
      status != ExitStatus::Success)
    return status;
  if (llvm::Error error = writeFiles(files))
    return fail(environment, programName, std::move(error));
  return ExitStatus::Success;
}

} // namespace rulec::command
