#include "tools/command/settings.h"

#include "runtime/support/error.h"

namespace rulec::command {

llvm::Expected<OptionSettings> parseSettings(const Options& options) {
  OptionSettings settings;
  for (const llvm::StringRef word : options.settings) {
    const auto [name, value] = word.split('=');
    if (name.empty() || !word.contains('='))
      return failure("--set needs a name and a value, as in 'max_rank=3', not '{}'", word);
    settings[name.str()] = value.str();
  }
  return settings;
}

llvm::Expected<OptionSettings> settingsFor(llvm::ArrayRef<CompiledRules> dialects, const Options& options) {
  llvm::Expected<OptionSettings> settings = parseSettings(options);
  if (!settings)
    return settings.takeError();
  std::vector<OptionInfo> declared;
  for (const CompiledRules& rules : dialects)
    llvm::append_range(declared, rules.ruleSet->options);
  if (llvm::Error error = checkSettings(declared, *settings, "; --list shows them"))
    return error;
  return settings;
}

} // namespace rulec::command
