#include "compiler/check/op_signature.h"

#include "compiler/check/type.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

/// Why one version cannot be written in some way.
struct Misfit {
  Severity severity = Severity::Error;
  Span span;
  std::string message;
};

const ast::Identifier* mentionOf(const Parameter& parameter, const OpUse& use) {
  for (const ast::Identifier* name : use.named)
    if (const Name mentioned(name->text); mentioned == parameter.name || mentioned == parameter.alias)
      return name;
  return nullptr;
}

std::optional<Misfit> checkOperands(const OpSchema& schema, const OpUse& use) {
  if (use.operandCount > 0 && !schema.operandAt(use.operandCount - 1))
    return Misfit{Severity::Error, use.span,
                  fmt::format("'{}' takes at most {}, but is given {}", schema.name,
                              counted(schema.operandCount, "operand"), use.operandCount)};
  for (const Parameter& operand : schema.operands()) {
    const ast::Identifier* mention = mentionOf(operand, use);
    const bool isPositional = operand.position < use.operandCount;
    if (mention && isPositional)
      return Misfit{Severity::Error, mention->span,
                    fmt::format("'{}' is already given as operand {}", mention->text, operand.position + 1)};
    const bool isNeeded = operand.presence == Presence::Required || operand.isNeverEmpty;
    if (isNeeded && !mention && !isPositional && !use.hasOperandStar)
      return Misfit{Severity::Error, use.span,
                    fmt::format("'{}' needs its operand '{}'", schema.name, operand.name)};
  }
  return std::nullopt;
}

std::optional<Misfit> checkResults(const OpSchema& schema, const OpUse& use) {
  const size_t required = llvm::count_if(
      schema.results, [](const ResultSchema& result) { return result.presence == Presence::Required; });
  const bool isVariadic = !schema.results.empty() && schema.results.back().presence == Presence::Variadic;
  const bool tooFew = use.resultCount < required && !use.hasResultStar;
  const bool tooMany = use.resultCount > schema.results.size() && !isVariadic;
  if (!tooFew && !tooMany)
    return std::nullopt;
  const bool isFixed = required == schema.results.size();
  return Misfit{Severity::Error, use.span,
                fmt::format("'{}' has {}{}, not {}", schema.name,
                            isFixed  ? ""
                            : tooFew ? "at least "
                                     : "at most ",
                            counted(tooFew ? required : schema.results.size(), "result"), use.resultCount)};
}

bool mayBeComputed(const Parameter& attribute, const OpSchema& schema, const OpUse& use) {
  const Parameter* standIn = attribute.standIn ? schema.find(attribute.standIn) : nullptr;
  return standIn && (mentionOf(*standIn, use) ||
                     (standIn->storage == Storage::Operand && standIn->position < use.operandCount));
}

std::optional<Misfit> checkAttributes(const OpSchema& schema, const OpUse& use) {
  for (const Parameter& parameter : schema.parameters) {
    const bool isNeeded = parameter.storage == Storage::Attribute &&
                          parameter.presence == Presence::Required && !parameter.hasDefault();
    if (!isNeeded || use.hasAttributeStar || mentionOf(parameter, use) ||
        mayBeComputed(parameter, schema, use))
      continue;
    if (!use.isPattern)
      return Misfit{Severity::Error, use.span,
                    fmt::format("'{}' needs its attribute '{}'", schema.name, parameter.name)};
    return Misfit{Severity::Warning, use.span,
                  fmt::format("this never matches, since '{0}' always has '{1}'; add '{1} = _' to accept any",
                              schema.name, parameter.name)};
  }
  return std::nullopt;
}

std::optional<Misfit> checkVersion(const OpSchema& schema, const OpUse& use) {
  for (const auto check : {checkOperands, checkResults, checkAttributes})
    if (std::optional<Misfit> misfit = check(schema, use))
      return misfit;
  return std::nullopt;
}

} // namespace

const Parameter* OpSignature::find(Name parameter) const {
  for (const OpSchema* schema : llvm::reverse(versions))
    if (const Parameter* found = schema->find(parameter); found && found->storage != Storage::Missing)
      return found;
  return nullptr;
}

bool OpSignature::mayCommute() const {
  return llvm::any_of(versions, [](const OpSchema* schema) { return schema->isCommutative; });
}

void OpSignature::check(const OpUse& use, Diagnostics& diagnostics) const {
  if (llvm::all_of(versions,
                   [&](const OpSchema* schema) { return checkVersion(*schema, use).has_value(); })) {
    Misfit newest = *checkVersion(*versions.back(), use);
    diagnostics.report(newest.severity, newest.span, std::move(newest.message));
  }
}

const Parameter* findParameter(const OpChoice& ops, const ast::Identifier& name, Diagnostics& diagnostics) {
  const Parameter* first = nullptr;
  for (const OpSignature& op : ops) {
    const Parameter* parameter = op.find(Name(name.text));
    if (!parameter) {
      std::vector<llvm::StringRef> known;
      for (const OpSchema* schema : op.versions)
        for (const Parameter& candidate : schema->parameters)
          known.push_back(candidate.name.str());
      diagnostics.error(name.span, "'{}' has no argument '{}'{}", op.name, name.text,
                        didYouMean(name.text, known));
      return nullptr;
    }
    if (first && Type::of(*first) != Type::of(*parameter)) {
      diagnostics.error(name.span, "'{}' is {} in '{}' but {} in '{}'", name.text, Type::of(*first),
                        ops.front().name, Type::of(*parameter), op.name);
      return nullptr;
    }
    first = first ? first : parameter;
  }
  return first;
}

} // namespace rulec::check
