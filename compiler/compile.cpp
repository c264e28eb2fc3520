#include "compiler/compile.h"

#include "compiler/check/check.h"
#include "compiler/emit/bytecode.h"
#include "compiler/emit/cpp.h"
#include "compiler/syntax/parse.h"
#include "runtime/dialects/registry/registry.h"
#include "runtime/ir/dialect.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// Hidden files and folders are left out, since editors keep their locks and backups there.
llvm::Expected<std::vector<std::string>> findRuleFiles(llvm::StringRef folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false), end;
       !error && entry != end; entry.increment(error)) {
    if (path::filename(entry->path()).starts_with("."))
      entry.no_push();
    else if (path::extension(entry->path()).equals_insensitive(".rules") &&
             (entry->type() == fs::file_type::regular_file || !fs::is_directory(entry->path())))
      paths.push_back(entry->path());
  }
  if (error)
    return failure("cannot search the folder '{}': {}", folder, error.message());
  if (paths.empty())
    return failure("there is no .rules file in the folder '{}'", folder);
  return paths;
}

llvm::SmallString<128> withoutDots(llvm::StringRef file) {
  llvm::SmallString<128> plain(file);
  path::remove_dots(plain, /*remove_dot_dot=*/true);
  return plain;
}

/// Parses files and, once each, all that they import.
class Loader {
public:
  Loader(Compilation& compilation, std::deque<ast::File>& files) : compilation_(compilation), files_(files) {}

  const ast::File& load(const SourceFile& source) {
    const ast::File& file = parse(source);
    for (; resolvedCount_ < files_.size(); ++resolvedCount_)
      resolveImports(files_[resolvedCount_]);
    return file;
  }

  check::Imports imports;

private:
  const ast::File& parse(const SourceFile& source) {
    const ast::File*& file = parsed_[&source];
    if (!file)
      file = &files_.emplace_back(parseRules(source, compilation_.limits(), compilation_.diagnostics(),
                                             {compilation_.options().parseTests}));
    return *file;
  }

  void resolveImports(const ast::File& file) {
    for (const ast::Identifier& import : file.imports) {
      llvm::SmallString<128> target(path::is_absolute(import.text) ? ""
                                                                   : path::parent_path(file.source->path));
      path::append(target, import.text);
      if (llvm::Expected<const SourceFile*> source = compilation_.readImport(target))
        imports[&file].push_back(&parse(**source));
      else
        compilation_.diagnostics().error(import.span, "{}", llvm::toString(source.takeError()));
    }
  }

  Compilation& compilation_;
  std::deque<ast::File>& files_;
  llvm::DenseMap<const SourceFile*, const ast::File*> parsed_;
  size_t resolvedCount_ = 0;
};

/// A misspelled dialect is no reason to skip a file: it has to be reported.
bool isOnlyForOthers(const SourceFile& source, const Dialect& dialect) {
  const std::vector<std::string> names = peekDialects(source);
  return !names.empty() && llvm::all_of(names, [&](const std::string& name) {
    return name != dialect.name() && llvm::is_contained(dialectNames(), name);
  });
}

std::vector<const Dialect*> dialectsOf(const ast::File& file, Diagnostics& diagnostics) {
  if (file.isText && file.dialects.empty()) {
    const char* start = file.source->text.data();
    diagnostics.error({start, start}, "the file must name its dialect, as in 'dialect onnx'");
  }
  std::vector<const Dialect*> dialects;
  for (const ast::Identifier& name : file.dialects) {
    const Dialect* dialect = findDialect(name.text);
    if (!dialect)
      diagnostics.error(name.span, "unknown dialect '{}'{}", name.text,
                        didYouMean(name.text, dialectNames()));
    else if (!llvm::is_contained(dialects, dialect))
      dialects.push_back(dialect);
  }
  return dialects;
}

} // namespace

CompiledRules::CompiledRules(const Limits& ofCompilation) : limits(ofCompilation) {}
CompiledRules::CompiledRules(CompiledRules&&) noexcept = default;
CompiledRules::~CompiledRules() = default;

llvm::Expected<std::vector<std::string>> ruleFilesAt(llvm::StringRef path) {
  return fs::is_directory(path) ? findRuleFiles(path) : std::vector<std::string>{path.str()};
}

llvm::Error Compilation::addPath(llvm::StringRef path) {
  llvm::Expected<std::vector<std::string>> paths = ruleFilesAt(path);
  if (!paths)
    return paths.takeError();
  for (const std::string& file : *paths) {
    llvm::Expected<const SourceFile*> source = sources_.load(file);
    if (!source)
      return source.takeError();
    if (!llvm::is_contained(inputs_, *source))
      addInput(**source);
  }
  return llvm::Error::success();
}

const SourceFile& Compilation::addText(llvm::StringRef path, llvm::StringRef text) {
  const SourceFile& source = provide(path, text);
  addInput(source);
  return source;
}

void Compilation::addInput(const SourceFile& source) {
  const auto isEarlier = [](const SourceFile* a, const SourceFile* b) { return a->path < b->path; };
  inputs_.insert(llvm::upper_bound(inputs_, &source, isEarlier), &source);
}

const SourceFile& Compilation::provide(llvm::StringRef path, llvm::StringRef text) {
  return *(provided_[withoutDots(path)] = &sources_.add(path, text));
}

llvm::Expected<const SourceFile*> Compilation::readImport(llvm::StringRef path) {
  const SourceFile*& source = importsByPath_[path];
  if (source)
    return source;
  source = provided_.lookup(withoutDots(path));
  if (!source)
    if (llvm::Error error = sources_.load(path).moveInto(source))
      return error;
  imports_.push_back({path.str(), source});
  return source;
}

bool Compilation::run() {
  Loader loader(*this, files_);
  std::map<llvm::StringRef, std::vector<const ast::File*>> filesByDialect;
  for (const SourceFile* source : inputs_) {
    if (options_.dialect && isOnlyForOthers(*source, *options_.dialect))
      continue;
    const ast::File& file = loader.load(*source);
    for (const Dialect* dialect : dialectsOf(file, diagnostics_))
      if (!options_.dialect || dialect == options_.dialect)
        filesByDialect[dialect->name()].push_back(&file);
  }

  for (auto& [name, files] : filesByDialect) {
    CompiledRules& rules = results_.emplace_back(limits_);
    rules.dialect = findDialect(name);
    rules.files = std::move(files);
    rules.program = std::make_unique<check::Program>(
        check::checkProgram(rules.files, loader.imports, *rules.dialect, diagnostics_));
  }
  if (diagnostics_.errorCount() > 0) {
    if (!options_.keepsFaultyPrograms)
      results_.clear();
    return false;
  }

  for (CompiledRules& rules : results_) {
    for (check::Rule& rule : rules.program->rules)
      if (!options_.plansOptionalPasses && rules.program->passes[rule.info.pass].isOptional)
        rule.variants.clear();
    rules.plan = std::make_unique<plan::Plan>(plan::makePlan(*rules.program));
    rules.ruleSet = bytecode::instantiate(emit::assembleModule(*rules.program, *rules.plan));
  }
  return true;
}

std::vector<std::string> Compilation::readPaths() const {
  std::vector<std::string> paths;
  for (const SourceFile* input : inputs_)
    paths.push_back(input->path);
  for (const Import& import : imports_)
    paths.push_back(import.path);
  return paths;
}

std::vector<std::string> Compilation::parsedPaths() const {
  std::vector<std::string> paths;
  for (const ast::File& file : files_)
    paths.push_back(file.source->path);
  return paths;
}

Compilation::GeneratedCode Compilation::emitCpp(llvm::StringRef name, unsigned partCount) const {
  std::vector<emit::PlannedRules> dialects;
  for (const CompiledRules& rules : results_)
    dialects.push_back({*rules.program, *rules.plan});
  return {emit::emitCppHeader(name), emit::emitCppSources(name, dialects, partCount)};
}

} // namespace rulec
