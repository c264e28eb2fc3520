#include "compiler/check/checker.h"

#include "compiler/check/declarations.h"
#include "compiler/check/op_declarations.h"
#include "runtime/ir/dialect.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {

Checker& Checker::forBodies() {
  if (!forBodies_) {
    forBodies_ = std::make_unique<Checker>(dialect, imports_, program, diagnostics, /*isForBodies=*/true);
    forBodies_->options = options;
  }
  return *forBodies_;
}

bool Checker::servesBody(const Helper& helper) {
  const Helper* twin =
      forBodies_ ? forBodies_->fileHelpers(*helper.file).byName.lookup(helper.item().name.text) : nullptr;
  return twin && twin->isChecked;
}

bool Checker::declaresOp(const ast::OpDeclaration& item) const {
  return item.otherNames.empty() && dialect.versionsOf(Name(item.name.text)).empty();
}

const OpSchema* Checker::findShipped(Name op) const {
  const OpBodies* shipped = isForBodies ? nullptr : dialect.bodies();
  return shipped ? shipped->declarationOf(op) : nullptr;
}

/// Rules that name the op declare it as the dialect's item does, unless one of their files has its own.
const OpSchema& Checker::adoptShipped(const OpSchema& shipped) {
  for (const OpSchema& declared : program.declaredOps)
    if (declared.name == shipped.name)
      return declared;
  OpSchema& copy = program.declaredOps.emplace_back(shipped);
  // A model finds the body through its dialect. Generated code could not refer to it.
  copy.bodies = nullptr;
  for (ResultSchema& result : copy.results)
    result.computeTypes = nullptr;
  return copy;
}

Checker::FileHelpers& Checker::fileHelpers(const ast::File& file) {
  const auto [entry, isNew] = files_.try_emplace(&file);
  FileHelpers& helpers = entry->second;
  if (!isNew)
    return helpers;

  auto addAll = [&](const auto& items) {
    for (const auto& item : items) {
      Helper& helper = helpers_.emplace_back();
      helper.file = &file;
      helper.syntax = &item;
      helpers.inOrder.push_back(&helper);
    }
  };
  addAll(file.functions);
  addAll(file.patterns);
  addAll(file.opSets);
  addAll(llvm::make_filter_range(
      file.opDeclarations, [&](const ast::OpDeclaration& item) { return !isForBodies && declaresOp(item); }));
  addAll(file.enumerations);
  llvm::sort(helpers.inOrder,
             [](const Helper* a, const Helper* b) { return a->item().span.begin < b->item().span.begin; });

  for (Helper* helper : helpers.inOrder) {
    const ast::Identifier& name = helper->item().name;
    const auto [first, isFirst] = helpers.byName.try_emplace(name.text, helper);
    if (!isFirst && !name.text.empty())
      diagnostics.error(name.span, "'{}' is already defined", name.text)
          .note(first->second->item().name.span, "it is defined here");
  }
  return helpers;
}

llvm::ArrayRef<Helper*> Checker::helpersOf(const ast::File& file) { return fileHelpers(file).inOrder; }

std::vector<const ast::File*> Checker::visibleFiles(const ast::File& file) const {
  std::vector<const ast::File*> files{&file};
  for (size_t i = 0; i < files.size(); ++i)
    if (const auto imported = imports_.find(files[i]); imported != imports_.end())
      for (const ast::File* next : imported->second)
        if (!llvm::is_contained(files, next))
          files.push_back(next);
  return files;
}

Helper* Checker::findHelper(const ast::File& file, llvm::StringRef name) {
  Helper* found = nullptr;
  for (const ast::File* visible : visibleFiles(file)) {
    Helper* helper = fileHelpers(*visible).byName.lookup(name);
    if (helper && visible == &file)
      return helper;
    if (helper && found && helper->item().span.text() != found->item().span.text())
      diagnostics
          .error(helper->item().name.span, "'{}' is defined in two files that '{}' imports", name,
                 file.source->path)
          .note(found->item().name.span, "it is also defined here");
    found = found ? found : helper;
  }
  return found;
}

std::vector<llvm::StringRef> Checker::helperNames(const ast::File& file) {
  std::vector<llvm::StringRef> names;
  for (const ast::File* visible : visibleFiles(file))
    for (const Helper* helper : helpersOf(*visible))
      names.emplace_back(helper->item().name.text);
  return names;
}

Checker::Visit::Visit(Checker& checker, const Helper& helper, Span use) {
  const ast::Identifier& name = helper.item().name;
  if (llvm::is_contained(checker.visiting_, &helper)) {
    checker.diagnostics.error(use, "'{}' cannot be recursive", name.text);
  } else if (checker.visiting_.size() >= maxHelperNesting) {
    checker.reportDeepHelpers(use);
  } else {
    checker_ = &checker;
    checker.visiting_.push_back(&helper);
  }
}

Checker::Visit::~Visit() {
  if (checker_)
    checker_->visiting_.pop_back();
}

void Checker::require(Helper& helper, Span use) {
  if (helper.isChecked || helper.item().isBroken)
    return;
  const Visit visit(*this, helper, use);
  if (!visit)
    return;
  if (const auto* function = helper.as<ast::Function>())
    helper.function = checkFunction(*this, *helper.file, *function);
  else if (const auto* enumeration = helper.as<ast::EnumDeclaration>())
    helper.enumeration = &checkEnumeration(*enumeration, diagnostics);
  else if (const auto* set = helper.as<ast::OpSet>())
    helper.ops = resolveOps(*helper.file, set->members).value_or(OpChoice());
  else if (const auto* declaration = helper.as<ast::OpDeclaration>())
    if (const OpSchema* schema = checkOpDeclaration(*this, *helper.file, *declaration))
      helper.ops = {{schema->name, {schema}}};
  helper.isChecked = true;
}

void Checker::reportDeepHelpers(Span span) {
  diagnostics.error(span, "helpers use each other more than {} deep", maxHelperNesting);
}

Type Checker::limitSize(const Type& type, Span span) {
  if (type.size() <= maxParts)
    return type;
  diagnostics.error(span, "the type of this has more than {} parts", maxParts);
  return Type::Error;
}

std::vector<const Enumeration*> Checker::enumerationsIn(const ast::File& file) {
  std::vector<const Enumeration*> all = dialect.enumerations();
  for (const ast::File* visible : visibleFiles(file))
    for (const ast::EnumDeclaration& item : visible->enumerations)
      if (const Enumeration* enumeration = findEnumeration(*visible, item.name.text))
        all.push_back(enumeration);
  return all;
}

const Enumeration* Checker::findEnumeration(const ast::File& file, llvm::StringRef name) {
  if (Helper* helper = findHelper(file, name); helper && helper->as<ast::EnumDeclaration>()) {
    require(*helper, helper->item().name.span);
    return helper->enumeration;
  }
  for (const Enumeration* enumeration : dialect.enumerations())
    if (enumeration->name == name)
      return enumeration;
  return nullptr;
}

bool Checker::namesOps(const ast::File& file, llvm::StringRef name) {
  if (const Helper* helper = findHelper(file, name))
    return helper->as<ast::OpSet>() || helper->as<ast::OpDeclaration>();
  return !ops().versionsOf(Name(name)).empty() || findShipped(Name(name));
}

std::optional<OpChoice> Checker::resolveOps(const ast::File& file, llvm::ArrayRef<ast::Identifier> names) {
  OpChoice all;
  bool isValid = true;
  for (const ast::Identifier& name : names) {
    OpChoice ops;
    Helper* helper = findHelper(file, name.text);
    if (helper && namesOps(file, name.text)) {
      require(*helper, name.span);
      ops = helper->ops;
    } else if (helper) {
      diagnostics.error(name.span, "'{}' is not an op", name.text)
          .note(helper->item().name.span, "it is defined here");
    } else if (const llvm::ArrayRef<const OpSchema*> versions = this->ops().versionsOf(Name(name.text));
               !versions.empty()) {
      ops = {{Name(name.text), versions.vec()}};
    } else if (const OpSchema* shipped = findShipped(Name(name.text))) {
      ops = {{shipped->name, {&adoptShipped(*shipped)}}};
    } else {
      std::vector<llvm::StringRef> known = this->ops().opNames();
      llvm::append_range(known, helperNames(file));
      const std::string suggestion = didYouMean(name.text, known);
      const bool hasDomain = llvm::StringRef(name.text).contains('.');
      if (isForBodies)
        diagnostics.error(name.span, "a body is written in ONNX's standard ops, and '{}' is none of them{}",
                          name.text, suggestion);
      else
        diagnostics.error(name.span, "unknown op '{}'{}", name.text,
                          suggestion.empty() && hasDomain ? "; declare it with an 'op' item" : suggestion);
    }
    isValid = isValid && !ops.empty();
    for (OpSignature& op : ops)
      if (llvm::none_of(all, [&](const OpSignature& other) { return other.name == op.name; }))
        all.push_back(std::move(op));
  }
  return isValid ? std::optional(std::move(all)) : std::nullopt;
}

LocalId Scope::declare(llvm::StringRef name, Type type, Span span) {
  const LocalId local =
      checker.build.addLocal(checker.limitSize(type, span), span, name == "_" ? "" : name.str());
  if (name != "_")
    bind(local);
  return local;
}

void Scope::bind(LocalId local) {
  locals_.push_back(local);
  byName_[checker.program.locals[local].name].push_back(local);
}

std::optional<LocalId> Scope::find(llvm::StringRef name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() || found->second.empty() ? std::nullopt : std::optional(found->second.back());
}

bool Scope::isNarrowed(LocalId local) const { return llvm::is_contained(narrowed_, local); }

void Scope::leave(Mark mark) {
  for (const LocalId id : llvm::drop_begin(locals_, mark.locals)) {
    const Local& local = checker.program.locals[id];
    byName_[local.name].pop_back();
    if (!local.isUsed && !usedByLoops.contains(id) && !local.name.starts_with('_') &&
        !local.type.mentions(Type::Error))
      checker.diagnostics.warning(local.span, "'{0}' is never used; write '_' or '_{0}' if that is meant",
                                  local.name);
  }
  locals_.resize(mark.locals);
  narrowed_.resize(mark.narrowed);
}

} // namespace rulec::check
