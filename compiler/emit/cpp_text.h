// Spelling things in C++. Whatever a rule file holds, it stays text here.
#pragma once

#include "compiler/plan/plan.h"

#include <llvm/ADT/StringMap.h>

namespace rulec::emit {

/// Indents the lines that it is given.
class CodeWriter {
public:
  template <typename... Args> void line(fmt::format_string<Args...> format, Args&&... args) {
    text_.append(2 * depth_, ' ');
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }
  void blankLine() { text_ += '\n'; }
  /// Writes `head {`, what `body` writes, and `tail`.
  void block(llvm::StringRef head, llvm::function_ref<void()> body, llvm::StringRef tail = "}");
  void comment(llvm::StringRef text);
  /// Lines that are indented already.
  void paste(llvm::StringRef lines) { text_ += lines; }

  explicit CodeWriter(unsigned depth = 0) : depth_(depth) {}
  const std::string& text() const { return text_; }

private:
  std::string text_;
  unsigned depth_;
};

/// A `std::string_view` literal.
std::string stringLiteral(llvm::StringRef bytes);
std::string intLiteral(int64_t value);
std::string floatLiteral(double value);
std::string dtypeLiteral(DType dtype);
std::string argumentKindLiteral(ArgumentKind kind);
/// A pointer, which may be null.
std::string enumerationLiteral(const Enumeration* declared);
std::string cppType(const check::Type& type);

/// The letters and digits of `name`, with one `_` for each run of anything else. It needs a prefix or a
/// suffix to be safe as an identifier.
std::string identifierStem(llvm::StringRef name);

/// The names of ops and arguments that a matcher mentions, each with an enumerator.
class NameEnumerators {
public:
  const std::string& of(Name name);
  /// In order of first mention.
  llvm::ArrayRef<std::pair<Name, std::string>> all() const { return names_; }

private:
  std::vector<std::pair<Name, std::string>> names_;
  llvm::DenseMap<uint32_t, size_t> indices_;
};

/// The constants that take memory, which a matcher makes once and keeps as members.
class ConstantMembers {
public:
  /// The member that `initializer` initializes. A new one takes its name from `hint`.
  const std::string& of(llvm::StringRef type, const std::string& initializer, llvm::StringRef hint);
  /// In order of first mention, so each comes after those that it is made of.
  llvm::ArrayRef<std::string> declarations() const { return declarations_; }

private:
  llvm::StringMap<std::string> members_;
  std::vector<std::string> declarations_;
};

/// What the functions of one class mention, and the class has to declare.
struct Mentions {
  NameEnumerators names;
  ConstantMembers constants;
};

} // namespace rulec::emit
