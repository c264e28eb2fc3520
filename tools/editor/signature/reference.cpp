#include "tools/editor/signature/reference.h"

#include "compiler/check/program.h"
#include "runtime/ir/dialect.h"
#include "tools/editor/signature/signature.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec {

OpReference::OpReference(const Dialect& dialect, const Limits& limits, Compilation* compilation)
    : dialect_(dialect), limits_(limits), compilation_(compilation) {
  if (compilation)
    for (const CompiledRules& rules : compilation->results())
      if (rules.dialect == &dialect)
        program_ = rules.program.get();
}

std::vector<llvm::StringRef> OpReference::opNames() const {
  std::vector<llvm::StringRef> names = dialect_.opNames();
  if (const OpBodies* shipped = dialect_.bodies())
    for (const OpBody& body : shipped->all())
      names.push_back(body.op.str());
  if (program_)
    for (const OpSchema& declared : program_->declaredOps)
      names.push_back(declared.name.str());
  llvm::sort(names);
  names.erase(llvm::unique(names), names.end());
  return names;
}

std::vector<const OpSchema*> OpReference::versionsOf(llvm::StringRef op) const {
  if (program_)
    for (const OpSchema& declared : program_->declaredOps)
      if (declared.name.str() == op)
        return {&declared};
  if (const OpSchema* declared = dialect_.bodies() ? dialect_.bodies()->declarationOf(Name(op)) : nullptr)
    return {declared};
  return dialect_.versionsOf(Name(op)).vec();
}

std::vector<const OpBody*> OpReference::bodiesOf(llvm::StringRef op) const {
  std::vector<const OpBody*> bodies;
  if (program_)
    for (const check::Body& body : program_->bodies)
      if (body.item.op.str() == op)
        bodies.push_back(&body.item);
  if (const OpBodies* shipped = dialect_.bodies())
    llvm::append_range(bodies, shipped->of(Name(op)));
  return bodies;
}

std::string OpReference::describeOp(llvm::StringRef op, Quote quote) const {
  const std::vector<const OpSchema*> versions = versionsOf(op);
  const std::vector<const OpBody*> bodies = bodiesOf(op);
  const bool isDeclared = versions.back()->isDeclared;
  std::string text = quote(signatureOf(*versions.back()));
  // The documentation of a declared op is the comment of its body.
  if (!isDeclared || bodies.empty())
    text += remarksOn(versions);
  if (bodies.empty())
    return isDeclared || &dialect_ != &dialectOfBodies() ? text + "\nIt has no body.\n" : text;
  if (llvm::all_of(bodies, std::mem_fn(&OpBody::givesOnlyTypes)))
    text += "\nIt has no body, only types.\n";
  return text + '\n' + describeItems<OpBody>(bodies, quote);
}

std::string OpReference::describeHelper(llvm::StringRef name, Quote quote) const {
  std::vector<const HelperText*> namesakes;
  for (const HelperText& helper : helpers())
    if (helper.name == name)
      namesakes.push_back(&helper);
  return describeItems<HelperText>(namesakes, quote);
}

const std::vector<HelperText>& OpReference::helpers() const {
  if (!helpers_) {
    helpers_.emplace();
    if (compilation_)
      for (const ast::File& file : compilation_->parsedFiles())
        llvm::append_range(*helpers_, helpersIn(file, compilation_->sources()));
    llvm::append_range(*helpers_, shippedHelpersOf(dialect_, limits_));
  }
  return *helpers_;
}

template <typename Item>
std::string OpReference::describeItems(llvm::ArrayRef<const Item*> items, Quote quote) const {
  std::vector<std::string> paragraphs;
  llvm::SetVector<llvm::StringRef> called;
  for (const Item* item : items) {
    std::string code = fmt::format("// {}\n", item->place);
    if (!item->documentation.empty())
      for (const llvm::StringRef line : llvm::split(llvm::StringRef(item->documentation).rtrim(), '\n'))
        code += fmt::format("///{}{}\n", line.empty() ? "" : " ", line);
    paragraphs.push_back(quote(code + item->text));
    // The item's own name stands before its first bracket.
    for (const llvm::StringRef name : namesCalledIn(llvm::StringRef(item->text).split('(').second))
      if (llvm::any_of(helpers(), [&](const HelperText& helper) { return helper.name == name; }))
        called.insert(name);
  }
  if (!called.empty())
    paragraphs.push_back(fmt::format("To see the helper{} that it calls: rulec --ops {} {}\n",
                                     called.size() > 1 ? "s" : "", dialect_.name(), fmt::join(called, " ")));
  return llvm::join(paragraphs, "\n");
}

} // namespace rulec
