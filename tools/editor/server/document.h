#pragma once

#include "compiler/check/program.h"
#include "compiler/compile.h"
#include "compiler/syntax/token.h"
#include "tools/editor/signature/reference.h"

#include <map>

namespace rulec::lsp {

/// The text of each file that the editor has open, by path. It counts for more than what is on disk.
using OpenFiles = std::map<std::string, std::string>;

/// What the compiler makes of one open file, however faulty.
class Document {
public:
  Document(const std::string& path, const OpenFiles& files, const Limits& limits);

  const SourceFile& source() const { return *source_; }
  const Sources& sources() const { return compilation_.sources(); }
  /// This one or one that it imports; else null. The path has no dots.
  const SourceFile* parsedFile(llvm::StringRef path) const;
  llvm::ArrayRef<syntax::Token> tokens() const { return tokens_; }
  const ast::File& file() const { return compilation_.parsedFiles().front(); }
  /// Those of `--check`, also for the files that it imports.
  llvm::ArrayRef<Diagnostic> diagnostics() const { return diagnostics_; }

  /// The first of the file's dialects and its rules, or null.
  const Dialect* dialect() const { return rules_ ? rules_->dialect : nullptr; }
  const check::Program* program() const { return rules_ ? rules_->program.get() : nullptr; }

  /// The `fn`, `pattern`, `ops`, `op` and `enum` items in reach that bring a new name, the nearest first.
  std::vector<const ast::Item*> helpers() const;
  /// Where the nearest `op` item names the op, if any does.
  std::optional<Span> placeOfOp(llvm::StringRef op) const;
  /// Of an `enum` item, or of an enumeration of the dialect.
  std::vector<llvm::StringRef> membersOf(llvm::StringRef enumeration) const;
  /// The nearest `enum` item that has the member, and the name unless that is empty; else null.
  const ast::EnumDeclaration* enumerationWith(llvm::StringRef member, llvm::StringRef name) const;
  /// Likewise for the `property` items.
  std::vector<const ast::Item*> properties() const;
  /// The ops that names mean at `position`: ONNX's in a body and in its helpers, and else those of the
  /// dialect and the declared ones. Null without a dialect.
  const OpReference* opsAt(const char* position) const;
  /// Every version of one of those, oldest first.
  std::vector<const OpSchema*> versionsOf(llvm::StringRef op, const char* position) const;
  /// Whether the position lies in an `op` item, and no further than its parameters.
  bool isInHeadOfOp(const char* position) const;

  /// The tokens of the item that is being written at `position`. They go by indentation, since its brackets
  /// may not match yet.
  llvm::ArrayRef<syntax::Token> itemAt(const char* position) const;
  /// The names that this item binds, in order.
  std::vector<const check::Local*> localsAt(const char* position) const;

private:
  bool servesBody(llvm::StringRef helper) const;

  Compilation compilation_;
  const SourceFile* source_;
  const CompiledRules* rules_ = nullptr;
  std::optional<OpReference> ops_;
  OpReference opsOfBodies_;
  std::vector<syntax::Token> tokens_;
  std::vector<Diagnostic> diagnostics_;
};

/// Without the dots that an import may have put into it.
std::string pathOf(const SourceFile& file);

/// The text of the names and dots with which `tokens` end: `com.example.Op`.
llvm::StringRef dottedNameEnding(llvm::ArrayRef<syntax::Token> tokens);

/// The callee of the innermost bracket that `tokens` leave open; empty if that is no call's.
llvm::StringRef openCallee(llvm::ArrayRef<syntax::Token> tokens);

} // namespace rulec::lsp
