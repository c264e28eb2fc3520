#include "runtime/io/files/files.h"
#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/editor/formatter/formatter.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FileSystem.h>

namespace rulec::command {
namespace {

llvm::Error loadFiles(llvm::StringRef path, Sources& sources, llvm::SetVector<const SourceFile*>& files) {
  llvm::Expected<std::vector<std::string>> paths = ruleFilesAt(path);
  if (!paths)
    return paths.takeError();
  for (const std::string& each : *paths) {
    llvm::Expected<const SourceFile*> file = sources.load(each);
    if (!file)
      return file.takeError();
    files.insert(*file);
  }
  return llvm::Error::success();
}

/// A link stays a link.
llvm::Error replaceText(const SourceFile& file, llvm::StringRef text) {
  llvm::SmallString<128> target;
  if (const std::error_code code = llvm::sys::fs::real_path(file.path, target))
    return llvm::errorCodeToError(code);
  return writeFile(target, text);
}

} // namespace

ExitStatus runFormat(const Options& options, const Environment& environment) {
  Sources sources;
  llvm::SetVector<const SourceFile*> files;
  for (const llvm::StringRef path : options.rules)
    if (llvm::Error error = loadFiles(path, sources, files))
      return fail(environment, programName, std::move(error));

  Diagnostics diagnostics(sources);
  size_t changed = 0;
  for (const SourceFile* file : files) {
    const std::optional<std::string> text = formatter::formatRules(*file, options.limits, diagnostics);
    if (!text || *text == file->text)
      continue;
    ++changed;
    if (options.check) {
      const char* difference = std::ranges::mismatch(file->text, *text).in1;
      diagnostics.error({difference, difference}, "the file is not formatted; this is the first place");
    } else if (llvm::Error error = replaceText(*file, *text)) {
      return fail(environment, file->path, std::move(error));
    }
  }
  diagnostics.print(environment.err);
  environment.out << fmt::format("{}, {} {}\n", counted(files.size(), "file"), changed,
                                 options.check ? "to format" : "changed");
  return diagnostics.errorCount() == 0 ? ExitStatus::Success : ExitStatus::Failure;
}

} // namespace rulec::command
