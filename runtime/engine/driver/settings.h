// The `option` items of rules, and the values that a user gives them.
#pragma once

#include "runtime/engine/rewrite/option_values.h"

#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace rulec {

/// A dtype or a member of an enumeration is its name.
using SettingElement = std::variant<bool, int64_t, double, std::string>;
/// One element, or a list. A lone string may also spell a value of any other type, as on a command line.
using Setting = std::variant<SettingElement, std::vector<SettingElement>>;
/// By the name of the option.
using OptionSettings = std::map<std::string, Setting>;

struct OptionInfo {
  enum class Kind : uint8_t { Bool, Int, Float, Str, DType };

  std::string name;
  std::string documentation;
  /// `file:line`
  std::string place;
  /// As rules write it.
  std::string type;
  /// Of the value, or of the elements of a list.
  Kind kind = Kind::Int;
  bool isList = false;
  /// Empty unless the strings are those of an enumeration.
  std::vector<std::string> members;
  /// It has been through `fit`.
  Setting defaultValue;

  /// The setting with just this option's type. Fails if it means no value of that type.
  llvm::Expected<Setting> fit(const Setting& setting) const;
  /// How rules write a setting that has been through `fit`.
  std::string literal(const Setting& fitted) const;
  /// `name: type = default`
  std::string declaration() const;
  /// Whether two declarations can be one option. Their documentation may differ.
  bool agreesWith(const OptionInfo& other) const {
    return declaration() == other.declaration() && members == other.members;
  }
};

/// Gives each option its setting, or else its default. Fails if a setting has the wrong type, or if two
/// options of one name do not agree. A setting that names no option is ignored.
llvm::Expected<OptionValues> resolveOptions(llvm::ArrayRef<OptionInfo> options,
                                            const OptionSettings& settings);

/// Fails if a setting names none of the options, or does not fit each that it names. `advice` ends the
/// message where no name is close.
llvm::Error checkSettings(llvm::ArrayRef<OptionInfo> options, const OptionSettings& settings,
                          llvm::StringRef advice);

} // namespace rulec
