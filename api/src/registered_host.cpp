#include "api/src/registered_host.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::api::detail {
namespace {

using HostArgument = Access::HostArgument;

llvm::StringRef spell(const HostArgument& argument) {
  static constexpr llvm::StringRef spellings[] = {"bool",    "int",    "float",  "str",   "[int]",
                                                  "[float]", "[str]",  "tensor", "value", "[value]",
                                                  "type",    "[type]", "node"};
  static_assert(std::size(spellings) == std::variant_size_v<HostArgument>);
  return spellings[argument.index()];
}

llvm::Expected<Word> toWord(const Type& type, DimTable& dims, Arena& scratch) {
  llvm::Expected<rulec::Type> converted = toType(type, dims);
  if (!converted)
    return converted.takeError();
  return rulec::toWord(new (scratch.Allocate<rulec::Type>()) rulec::Type(*converted));
}

llvm::Expected<Word> toWord(const std::vector<Type>& types, DimTable& dims, Arena& scratch) {
  llvm::SmallVector<Word> words;
  for (const Type& type : types)
    if (llvm::Error error = toWord(type, dims, scratch).moveInto(words.emplace_back()))
      return error;
  return rulec::toWord(List<Word>::copy(scratch, words));
}

llvm::Expected<Word> fromHost(const HostArgument& answer, DimTable& dims, Arena& scratch) {
  return std::visit(
      [&]<typename T>(const T& value) -> llvm::Expected<Word> {
        if constexpr (llvm::is_one_of<T, Type, std::vector<Type>>::value)
          return toWord(value, dims, scratch);
        else if constexpr (llvm::is_one_of<T, Tensor, Value, std::vector<Value>, Node>::value)
          llvm_unreachable("no signature has such a result");
        else
          return toAttribute(value, scratch).value;
      },
      answer);
}

} // namespace

llvm::Error RegisteredHost::require(Name signature) {
  const llvm::StringRef name = signature.str().rsplit('(').first;
  const auto& entries = Access::entriesOf(functions_);
  const auto found = entries.find(std::string_view(name));
  if (found == entries.end())
    return failure("which is not among the functions of the options");

  const Access::HostFunction& function = found->second;
  const std::string actual =
      fmt::format("{}({}) -> {}", name, llvm::join(llvm::map_range(function.parameters, spell), ", "),
                  spell(function.result));
  if (actual != signature.str())
    return failure("but the program's is '{}'", actual);
  required_[signature.id()] = &function;
  return llvm::Error::success();
}

HostArgument RegisteredHost::toHost(const HostArgument& parameter, Word word, const DimTable& dims) const {
  return std::visit(
      [&]<typename T>(const T& empty) -> HostArgument {
        if constexpr (std::is_same_v<T, Node>) {
          return Access::wrap(state_, *fromWord<rulec::Node*>(word));
        } else if constexpr (std::is_same_v<T, Value>) {
          return Access::wrap(state_, fromWord<rulec::Value*>(word));
        } else if constexpr (std::is_same_v<T, Type>) {
          return viewOf(*fromWord<const rulec::Type*>(word), dims);
        } else if constexpr (std::is_same_v<T, Tensor>) {
          return viewOf(*fromWord<const rulec::Tensor*>(word));
        } else if constexpr (llvm::is_one_of<T, std::vector<Value>, std::vector<Type>>::value) {
          using Element = typename T::value_type;
          T elements;
          for (const Word element : fromWord<List<Word>>(word))
            elements.push_back(std::get<Element>(toHost(Element(), element, dims)));
          return elements;
        } else {
          return std::get<T>(*toArgument(kindOf(empty), word));
        }
      },
      parameter);
}

std::optional<Word> RegisteredHost::call(Name signature, llvm::ArrayRef<Word> arguments, DimTable& dims,
                                         Arena& scratch) {
  if (!required_.contains(signature.id()) && llvm::errorToBool(require(signature)))
    return std::nullopt;
  const Access::HostFunction& function = *required_.at(signature.id());
  llvm::SmallVector<HostArgument, 4> converted;
  for (const auto& [parameter, word] : llvm::zip_equal(function.parameters, arguments))
    converted.push_back(toHost(parameter, word, dims));
  const std::optional<HostArgument> answer = function.call(converted);
  if (!answer)
    return std::nullopt;
  llvm::Expected<Word> word = fromHost(*answer, dims, scratch);
  if (word)
    return *word;
  const std::string cause = llvm::toString(word.takeError());
  if (firstFault_.empty())
    firstFault_ = fmt::format("the host function '{}' gave a wrong answer: {}", signature, cause);
  return std::nullopt;
}

llvm::Error RegisteredHost::checkAnswers() const {
  return firstFault_.empty() ? llvm::Error::success() : failure("{}", firstFault_);
}

} // namespace rulec::api::detail
