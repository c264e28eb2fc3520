#include "tools/inspect/dump/listing.h"

#include "runtime/io/printing/spelling.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rulec::dump {
namespace {

constexpr unsigned indentStep = 2;
constexpr unsigned tagWidth = 13;
constexpr unsigned lineWidth = 110;
/// Code can nest thousands deep, and the text must not grow with the square of that.
constexpr unsigned maxIndent = 160;

} // namespace

void Listing::item(llvm::StringRef heading, Body body) {
  out_ << '\n';
  section(heading, body);
}

void Listing::section(llvm::StringRef heading, Body body) {
  remark(heading);
  const llvm::SaveAndRestore outer(margin_, margin_ + indentStep);
  body();
}

void Listing::remark(llvm::StringRef text) { out_.indent(margin_) << printable(text) << '\n'; }

void Listing::line(std::optional<llvm::StringRef> tag, llvm::StringRef code) {
  remark(fmt::format("{:{}}{:{}}{}", tag.value_or(""), tag ? tagWidth : 0, "", std::min(indent_, maxIndent),
                     code));
}

void Listing::indented(Body body) {
  const llvm::SaveAndRestore outer(indent_, indent_ + indentStep);
  body();
}

bool Listing::fits(size_t length) const {
  // Far to the right, breaking up what is short anyway would not help.
  return length <= lineWidth / 2 || margin_ + tagWidth + indent_ + length <= lineWidth;
}

std::string VariableNames::of(uint32_t id, llvm::StringRef name) {
  const auto [entry, isNew] = given_.try_emplace(id);
  if (isNew && (name.empty() || name == "_"))
    entry->second = fmt::format("%{}", counts_[""]++);
  else if (isNew)
    entry->second = spellName(name) + (++counts_[name] > 1 ? fmt::format("#{}", counts_[name]) : "");
  return entry->second;
}

llvm::StringRef tagOf(check::Purpose purpose) {
  switch (purpose) {
  case check::Purpose::Structure:
    return "structure";
  case check::Purpose::Constraint:
    return "constraint";
  case check::Purpose::Argument:
    return "argument";
  case check::Purpose::Exclusivity:
    return "exclusivity";
  case check::Purpose::Binding:
    return "binding";
  case check::Purpose::Unpacking:
    return "unpacking";
  case check::Purpose::Guard:
    return "guard";
  case check::Purpose::Build:
    return "build";
  case check::Purpose::Commit:
    return "commit";
  case check::Purpose::Attempt:
    return "attempt";
  case check::Purpose::Unmatched:
    return "unmatched";
  case check::Purpose::Shortcut:
    return "shortcut";
  case check::Purpose::Surely:
    return "surely";
  case check::Purpose::Helper:
    return "helper";
  case check::Purpose::Dispatch:
    return "dispatch";
  }
  llvm_unreachable("every purpose returns");
}

std::string spellConstant(const check::Type& type, Word word, llvm::StringRef text) {
  switch (type.kind()) {
  case check::Type::Bool:
    return fromWord<bool>(word) ? "true" : "false";
  case check::Type::Int:
    return std::to_string(fromWord<int64_t>(word));
  case check::Type::Float:
    return graph_text::spellFloat(fromWord<double>(word), [](double exact) { return exact; });
  case check::Type::Str:
  case check::Type::Enum:
    return quoted(text, '"');
  case check::Type::DType:
    return spelling(fromWord<DType>(word)).str();
  case check::Type::Op:
    return "@" + spellDottedName(fromWord<Name>(word).str());
  case check::Type::ArgumentKind:
    return fmt::format("<{}>", check::Type::of(fromWord<ArgumentKind>(word)));
  case check::Type::List:
    return "[]";
  case check::Type::Optional:
    return "none";
  default:
    // The other types have no literals, so this only holds a place until a branch fills it.
    return "_";
  }
}

std::string spellPlace(const Sources& sources, Span span) {
  const Location location = sources.locate(span);
  return fmt::format("{}:{}", location.file->path, location.line);
}

} // namespace rulec::dump
