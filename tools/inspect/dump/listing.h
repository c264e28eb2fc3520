// What the printers of all stages share: the layout, and the spelling of names and constants.
#pragma once

#include "compiler/check/program.h"

#include <llvm/ADT/StringMap.h>

namespace rulec::dump {

/// Indented headings, and under them code with a column of tags to its left.
class Listing {
public:
  using Body = llvm::function_ref<void()>;

  explicit Listing(llvm::raw_ostream& out) : out_(out) {}

  /// A heading at the outermost level, after an empty line.
  void item(llvm::StringRef heading, Body body);
  void section(llvm::StringRef heading, Body body);
  void remark(llvm::StringRef text);

  /// With an empty `tag` the column stays blank, and with none it is left out.
  void line(std::optional<llvm::StringRef> tag, llvm::StringRef code);
  void indented(Body body);
  /// Whether a tagged line of that much code would be short enough to read.
  bool fits(size_t length) const;

private:
  llvm::raw_ostream& out_;
  unsigned margin_ = 0;
  unsigned indent_ = 0;
};

/// Tells apart the variables of one item: `x` and `x#2` if two have one name, and `%0` for one without. They
/// are numbered as they appear, so the text of an item does not depend on what else was compiled.
class VariableNames {
public:
  std::string of(uint32_t id, llvm::StringRef name);

private:
  llvm::DenseMap<uint32_t, std::string> given_;
  llvm::StringMap<unsigned> counts_;
};

llvm::StringRef tagOf(check::Purpose purpose);
/// The name of an op or an argument has an `@`, so that it is not taken for a variable.
std::string spellConstant(const check::Type& type, Word word, llvm::StringRef text);
/// `path:line`
std::string spellPlace(const Sources& sources, Span span);

} // namespace rulec::dump
