#include "runtime/engine/driver/settings.h"

#include "runtime/ir/quoting.h"
#include "runtime/support/error.h"
#include "runtime/support/misspelling.h"
#include "runtime/tensor/dtype.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <cmath>

namespace rulec {
namespace {

using Kind = OptionInfo::Kind;
using Elements = std::vector<SettingElement>;

template <typename Number> std::optional<SettingElement> parseNumber(llvm::StringRef digits) {
  Number number{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() ? std::optional<SettingElement>(number) : std::nullopt;
}

std::optional<SettingElement> parseElement(const OptionInfo& option, const std::string& text) {
  switch (option.kind) {
  case Kind::Bool:
    return text == "true" || text == "false" ? std::optional<SettingElement>(text == "true") : std::nullopt;
  case Kind::Int:
    return parseNumber<int64_t>(text);
  case Kind::Float:
    return parseNumber<double>(text);
  case Kind::Str:
    return option.members.empty() || llvm::is_contained(option.members, text) ? std::optional(text)
                                                                              : std::nullopt;
  case Kind::DType:
    return parseDType(text) ? std::optional(text) : std::nullopt;
  }
  llvm_unreachable("every kind returns");
}

std::optional<SettingElement> fitElement(const OptionInfo& option, const SettingElement& element) {
  if (const auto* text = std::get_if<std::string>(&element))
    return parseElement(option, *text);
  if (const auto* number = std::get_if<int64_t>(&element); number && option.kind == Kind::Float)
    return static_cast<double>(*number);
  const Kind kind = std::holds_alternative<bool>(element)      ? Kind::Bool
                    : std::holds_alternative<int64_t>(element) ? Kind::Int
                                                               : Kind::Float;
  return kind == option.kind ? std::optional(element) : std::nullopt;
}

/// `1,2` or `[1, 2]`
Elements splitList(llvm::StringRef text) {
  if (text.starts_with('[') && text.ends_with(']'))
    text = text.drop_front().drop_back();
  Elements elements;
  if (!text.trim().empty())
    for (const llvm::StringRef part : llvm::split(text, ','))
      elements.emplace_back(part.trim().str());
  return elements;
}

std::optional<Setting> fitList(const OptionInfo& option, Elements elements) {
  for (SettingElement& element : elements) {
    std::optional<SettingElement> fitted = fitElement(option, element);
    if (!fitted)
      return std::nullopt;
    element = std::move(*fitted);
  }
  return elements;
}

std::optional<Setting> fitSetting(const OptionInfo& option, const Setting& setting) {
  const auto* element = std::get_if<SettingElement>(&setting);
  if (!option.isList)
    return element ? fitElement(option, *element) : std::nullopt;
  if (!element)
    return fitList(option, std::get<Elements>(setting));
  const auto* text = std::get_if<std::string>(element);
  return text ? fitList(option, splitList(*text)) : std::nullopt;
}

std::string spell(const Setting& setting, bool quotesStrings) {
  const auto spellOne = [&]<typename T>(const T& value) {
    if constexpr (std::is_same_v<T, std::string>)
      return quotesStrings ? quoted(llvm::StringRef(value), '"') : value;
    else if constexpr (std::is_same_v<T, double>)
      return fmt::format("{}{}", value, std::abs(value) < 1e16 && std::trunc(value) == value ? ".0" : "");
    else
      return fmt::to_string(value);
  };
  const auto spellElement = [&](const SettingElement& element) { return std::visit(spellOne, element); };
  if (const auto* elements = std::get_if<Elements>(&setting))
    return "[" + llvm::join(llvm::map_range(*elements, spellElement), ", ") + "]";
  return spellElement(std::get<SettingElement>(setting));
}

std::string hintFor(const OptionInfo& option) {
  if (!option.members.empty())
    return fmt::format("; the members are {}", fmt::join(option.members, ", "));
  return option.kind == Kind::Bool    ? "; write true or false"
         : option.kind == Kind::DType ? "; write a dtype as in 'f32'"
                                      : "";
}

Word wordFor(const OptionInfo& option, const Setting& fitted, Arena& arena) {
  const auto wordForOne = [&]<typename T>(const T& value) {
    if constexpr (std::is_same_v<T, std::string>)
      return option.kind == Kind::DType ? toWord(*parseDType(value)) : toWord(Text::copy(arena, value));
    else
      return toWord(value);
  };
  if (const auto* elements = std::get_if<Elements>(&fitted))
    return toWord(List<Word>::generate(arena, elements->size(),
                                       [&](size_t i) { return std::visit(wordForOne, (*elements)[i]); }));
  return std::visit(wordForOne, std::get<SettingElement>(fitted));
}

} // namespace

llvm::Expected<Setting> OptionInfo::fit(const Setting& setting) const {
  if (std::optional<Setting> fitted = fitSetting(*this, setting))
    return std::move(*fitted);
  return failure("option '{}' must be {}, not '{}'{}", name, type, spell(setting, /*quotesStrings=*/false),
                 hintFor(*this));
}

std::string OptionInfo::literal(const Setting& fitted) const {
  return spell(fitted, /*quotesStrings=*/kind == Kind::Str && members.empty());
}

std::string OptionInfo::declaration() const {
  return fmt::format("{}: {} = {}", name, type, literal(defaultValue));
}

llvm::Expected<OptionValues> resolveOptions(llvm::ArrayRef<OptionInfo> options,
                                            const OptionSettings& settings) {
  OptionValues values;
  llvm::DenseMap<llvm::StringRef, const OptionInfo*> firsts;
  for (const OptionInfo& option : options) {
    if (const auto [first, isFirst] = firsts.try_emplace(option.name, &option); !isFirst) {
      if (first->second->agreesWith(option))
        continue;
      return failure("option '{}' is declared differently at {} ('{}') and at {} ('{}')", option.name,
                     first->second->place, first->second->declaration(), option.place, option.declaration());
    }
    const auto given = settings.find(option.name);
    llvm::Expected<Setting> setting =
        option.fit(given == settings.end() ? option.defaultValue : given->second);
    if (!setting)
      return setting.takeError();
    values.words[Name(option.name).id()] = wordFor(option, *setting, values.arena);
  }
  return values;
}

llvm::Error checkSettings(llvm::ArrayRef<OptionInfo> options, const OptionSettings& settings,
                          llvm::StringRef advice) {
  std::vector<llvm::StringRef> names;
  for (const OptionInfo& option : options) {
    names.emplace_back(option.name);
    if (const auto given = settings.find(option.name); given != settings.end())
      if (llvm::Error error = option.fit(given->second).takeError())
        return error;
  }
  for (const std::string& name : llvm::make_first_range(settings))
    if (!llvm::is_contained(names, name)) {
      const std::string hint = didYouMean(name, names);
      return failure("no option is called '{}'{}", name, hint.empty() ? advice : hint);
    }
  return llvm::Error::success();
}

} // namespace rulec
