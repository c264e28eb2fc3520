#include "api/src/registered_host.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::api::detail {
namespace {

struct ArgumentType {
  llvm::StringRef spelling;
  ArgumentKind kind;
};

const ArgumentType& typeOf(const Argument& argument) {
  using enum ArgumentKind;
  static constexpr ArgumentType types[] = {{"bool", Bool},  {"int", Int},       {"float", Float},
                                           {"str", Str},    {"[int]", Ints},    {"[float]", Floats},
                                           {"[str]", Strs}, {"tensor", Tensor}, {"value", Opaque}};
  static_assert(std::size(types) == std::variant_size_v<Argument>);
  return types[argument.index()];
}

} // namespace

llvm::Error RegisteredHost::require(Name signature) {
  const llvm::StringRef name = signature.str().rsplit('(').first;
  const auto& entries = Access::entriesOf(functions_);
  const auto found = entries.find(std::string_view(name));
  if (found == entries.end())
    return failure("which is not among the functions of the options");

  const Access::HostFunction& function = found->second;
  const auto spell = [](const Argument& argument) { return typeOf(argument).spelling; };
  const std::string actual =
      fmt::format("{}({}) -> {}", name, llvm::join(llvm::map_range(function.parameters, spell), ", "),
                  spell(function.result));
  if (actual != signature.str())
    return failure("but the program's is '{}'", actual);
  required_[signature.id()] = &function;
  return llvm::Error::success();
}

std::optional<Word> RegisteredHost::call(Name signature, llvm::ArrayRef<Word> arguments, DimTable& /*dims*/,
                                         Arena& scratch) {
  const Access::HostFunction& function = *required_.at(signature.id());
  llvm::SmallVector<Argument, 4> converted;
  for (const auto& [parameter, word] : llvm::zip_equal(function.parameters, arguments))
    converted.push_back(std::holds_alternative<Value>(parameter)
                            ? Access::wrap(state_, fromWord<rulec::Value*>(word))
                            : *toArgument(typeOf(parameter).kind, word));
  const std::optional<Argument> result = function.call(converted);
  return result ? std::optional(toAttribute(*result, scratch).value) : std::nullopt;
}

} // namespace rulec::api::detail
