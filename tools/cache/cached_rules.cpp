#include "tools/cache/cached_rules.h"

#include "compiler/emit/bytecode.h"
#include "runtime/ir/archive.h"
#include "runtime/ir/dialect.h"
#include "tools/cache/program_identity.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::cache {
namespace {

/// A diagnostic whose place is an offset. Its file is named by path, which is empty if it has none.
struct StoredDiagnostic {
  Severity severity{};
  std::string file;
  size_t offset = 0;
  size_t length = 0;
  std::string message;
  std::vector<StoredDiagnostic> notes;
};

struct StoredImport {
  std::string path;
  std::string fingerprint;
};

struct Record {
  std::vector<StoredImport> imports;
  std::vector<StoredDiagnostic> diagnostics;
  /// Empty if there are no rules.
  llvm::StringRef module;
};

RULEC_TRANSFER_FIELDS(StoredDiagnostic, severity, file, offset, length, message, notes)
RULEC_TRANSFER_FIELDS(StoredImport, path, fingerprint)
RULEC_TRANSFER_FIELDS(Record, imports, diagnostics, module)

/// The hash works on many blocks side by side, so one long text takes a fraction of the time of its parts.
Digest digestOf(llvm::StringRef bytes) { return llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(bytes)); }

/// The path of a file counts too, since messages quote it and imports start from it.
std::string fingerprintOf(const SourceFile& file) {
  return llvm::toStringRef(digestOf(toBytes(file.path, file.text))).str();
}

Digest keyOf(const Compilation& compilation) {
  const auto& [dialect, parseTests, plansOptionalPasses, keepsFaultyPrograms] = compilation.options();
  const auto& [nesting, subgraphs, list, tensor, choices, rewrites, allowsOutsideData] = compilation.limits();
  ArchiveWriter all;
  all(programIdentity(), dialect->name(), parseTests, plansOptionalPasses, keepsFaultyPrograms, nesting,
      subgraphs, list, tensor, choices, rewrites, allowsOutsideData);
  for (const SourceFile* input : compilation.inputs())
    all(input->path, input->text);
  return digestOf(all.take());
}

StoredDiagnostic toStored(const Diagnostic& diagnostic, const Sources& sources) {
  StoredDiagnostic stored;
  stored.severity = diagnostic.severity;
  stored.message = diagnostic.message;
  if (const SourceFile* file = sources.fileOf(diagnostic.span)) {
    stored.file = file->path;
    stored.offset = diagnostic.span.begin - file->text.begin();
    stored.length = diagnostic.span.text().size();
  }
  for (const Diagnostic& note : diagnostic.notes)
    stored.notes.push_back(toStored(note, sources));
  return stored;
}

/// `texts` are by path.
Diagnostic fromStored(const StoredDiagnostic& stored, const llvm::StringMap<llvm::StringRef>& texts) {
  const llvm::StringRef place = texts.lookup(stored.file).substr(stored.offset, stored.length);
  Diagnostic diagnostic{stored.severity, {place.begin(), place.end()}, stored.message, {}};
  for (const StoredDiagnostic& note : stored.notes)
    diagnostic.notes.push_back(fromStored(note, texts));
  return diagnostic;
}

void reportAgain(llvm::ArrayRef<StoredDiagnostic> all, Compilation& compilation) {
  llvm::StringMap<llvm::StringRef> texts;
  for (const SourceFile* input : compilation.inputs())
    texts[input->path] = input->text;
  for (const Compilation::Import& import : compilation.imports())
    texts[import.source->path] = import.source->text;
  for (const StoredDiagnostic& stored : all) {
    Diagnostic found = fromStored(stored, texts);
    compilation.diagnostics().report(found.severity, found.span, std::move(found.message)).notes =
        std::move(found.notes);
  }
}

} // namespace

CachedRules::CachedRules(Compilation& compilation) : compilation_(compilation), key_(keyOf(compilation)) {}

std::optional<std::unique_ptr<RuleSet>> CachedRules::load() {
  const std::unique_ptr<llvm::MemoryBuffer> content = fetch(key_);
  if (!content)
    return std::nullopt;
  const auto record = ArchiveReader(content->getBuffer()).take<Record>();
  // Up to the first file that differs, a run would read the same ones in the same order.
  for (const StoredImport& import : record.imports) {
    const std::optional<const SourceFile*> file =
        llvm::expectedToOptional(compilation_.readImport(import.path));
    if (!file || fingerprintOf(**file) != import.fingerprint)
      return std::nullopt;
  }
  reportAgain(record.diagnostics, compilation_);
  if (record.module.empty())
    return nullptr;
  return bytecode::instantiate(bytecode::loadModule(record.module, *compilation_.options().dialect));
}

void CachedRules::save() const {
  Record record;
  for (const Compilation::Import& import : compilation_.imports())
    record.imports.push_back({import.path, fingerprintOf(*import.source)});
  for (const Diagnostic& diagnostic : compilation_.diagnostics().sorted())
    record.diagnostics.push_back(toStored(diagnostic, compilation_.sources()));
  std::string module;
  if (const llvm::ArrayRef<CompiledRules> results = compilation_.results(); !results.empty())
    module = bytecode::saveModule(emit::assembleModule(*results.front().program, *results.front().plan));
  record.module = module;
  store(key_, toBytes(record));
}

} // namespace rulec::cache
