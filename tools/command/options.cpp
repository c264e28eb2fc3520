#include "tools/command/options.h"

#include "compiler/source/diagnostics.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::command {
namespace {

template <typename Row> const Row* findRow(llvm::ArrayRef<Row> table, llvm::StringRef flag) {
  const Row* row = llvm::find_if(table, [&](const Row& candidate) { return candidate.flag == flag; });
  return row == table.end() ? nullptr : row;
}

bool isFlag(llvm::StringRef argument) { return argument.starts_with("-"); }

llvm::Error unknownFlag(llvm::StringRef flag) {
  // Dashes would count as letters that are right.
  std::vector<llvm::StringRef> words;
  for (const Mode& mode : modes())
    words.push_back(mode.flag.ltrim('-'));
  for (const Flag& known : flags())
    words.push_back(known.flag.ltrim('-'));
  const llvm::StringRef typed = flag.ltrim('-');
  std::optional<llvm::StringRef> nearest = nearestSpelling(typed, words);
  if (llvm::is_contained(words, typed))
    nearest = typed;
  if (!nearest)
    return failure("unknown flag '{}'; see 'rulec --help'", flag);
  return failure("unknown flag '{}'; did you mean '{}{}'?", flag, nearest->size() == 1 ? "-" : "--",
                 *nearest);
}

class Parser {
public:
  explicit Parser(llvm::ArrayRef<llvm::StringRef> arguments) : rest_(arguments) {}

  llvm::Expected<Options> parse() {
    if (asksForHelp())
      return options_;
    while (!rest_.empty()) {
      const llvm::StringRef argument = rest_.consume_front();
      if (argument == "--")
        llvm::append_range(operands_, std::exchange(rest_, {}));
      else if (!isFlag(argument))
        operands_.push_back(argument);
      else if (llvm::Error error = parseFlag(argument))
        return error;
    }
    if (llvm::Error error = finish())
      return error;
    if (llvm::Error error = parseLimits())
      return error;
    return options_;
  }

private:
  /// Whatever else is wrong with the line.
  bool asksForHelp() {
    for (const llvm::StringRef argument : rest_.take_until([](llvm::StringRef each) { return each == "--"; }))
      if (argument == "--help" || argument == "-h")
        options_.mode = findRow(modes(), "--help");
      else if (!options_.topic)
        options_.topic = findRow(modes(), isFlag(argument) ? argument.str() : "--" + argument.str());
    return options_.mode != nullptr;
  }

  llvm::Error parseFlag(llvm::StringRef argument) {
    const auto [spelling, after] = argument.split('=');
    const std::optional<llvm::StringRef> attached =
        argument.contains('=') ? std::optional(after) : std::nullopt;
    const Flag* flag = findRow(flags(), spelling);
    if (const Mode* mode = findRow(modes(), spelling); mode && !(flag && isAcceptedByAGivenMode(*flag)))
      return setMode(*mode, attached);
    if (!flag)
      return unknownFlag(spelling);

    given_.push_back(flag);
    if (flag->isOn) {
      options_.*flag->isOn = true;
      return attached ? failure("{} takes no value", flag->flag) : llvm::Error::success();
    }
    const llvm::StringRef value = takeValue(attached);
    if (value.empty())
      return failure("{} needs {}", flag->flag, flag->value);
    if (flag->names && !flag->value.ends_with(",...")) {
      (options_.*flag->names).push_back(value);
    } else if (flag->names) {
      for (const llvm::StringRef name : llvm::split(value, ','))
        if (!name.trim().empty())
          (options_.*flag->names).push_back(name.trim());
    } else if (!std::exchange(options_.*flag->once, value).empty()) {
      return failure("{} is given twice", flag->flag);
    }
    return llvm::Error::success();
  }

  /// `--check` is a mode, and also a flag of `--format`, which may come after it.
  bool isAcceptedByAGivenMode(const Flag& flag) const {
    return llvm::any_of(modes(), [&](const Mode& mode) {
      return accepts(mode, flag) && (&mode == options_.mode || llvm::is_contained(rest_, mode.flag));
    });
  }

  llvm::Error setMode(const Mode& mode, std::optional<llvm::StringRef> attached) {
    if (options_.mode && options_.mode != &mode)
      return failure("{} and {} cannot be used together", options_.mode->flag, mode.flag);
    options_.mode = &mode;
    if (mode.operands != Operands::RulesAndModel) {
      if (attached)
        operands_.push_back(*attached);
      return llvm::Error::success();
    }
    options_.rules.push_back(takeValue(attached));
    return options_.rules.back().empty() ? missingOperand("RULES") : llvm::Error::success();
  }

  /// Empty if there is none.
  llvm::StringRef takeValue(std::optional<llvm::StringRef> attached) {
    if (attached)
      return *attached;
    return rest_.empty() || isFlag(rest_.front()) ? "" : rest_.consume_front();
  }

  llvm::Error finish() {
    const Mode* mode = options_.mode;
    if (!mode)
      return failure("say what to do, as in 'rulec --apply builtin MODEL'; see 'rulec --help'");
    for (const Flag* flag : given_)
      if (!accepts(*mode, *flag))
        return failure("{} does not go with {}", flag->flag, mode->flag);

    if (mode->operands == Operands::None)
      return operands_.empty() ? llvm::Error::success()
                               : failure("{} takes no '{}'", mode->flag, operands_.front());
    if (mode->operands == Operands::Rules) {
      options_.rules = operands_;
      return operands_.empty() ? missingOperand("RULES") : llvm::Error::success();
    }
    if (mode->operands == Operands::DialectAndOps) {
      if (operands_.empty())
        return missingOperand("DIALECT");
      options_.dialect = operands_.front();
      options_.ops.assign(operands_.begin() + 1, operands_.end());
      return llvm::Error::success();
    }
    if (mode->operands == Operands::PatternAndModel) {
      if (operands_.size() != 2)
        return failure("{} takes a PATTERN in quotes, and then a MODEL", mode->flag);
      options_.pattern = operands_.front();
      operands_.erase(operands_.begin());
    }
    options_.models = operands_;
    if (mode->operands == Operands::TwoModels)
      return operands_.size() == 2 ? llvm::Error::success() : failure("{} takes two models", mode->flag);
    if (operands_.size() > 1)
      return failure("{} takes one MODEL, but got '{}' and '{}'{}", mode->flag, operands_[0], operands_[1],
                     mode->operands == Operands::Model ? ""
                                                       : "; put --apply before each RULES and -o before OUT");
    return operands_.empty() ? missingOperand("MODEL") : llvm::Error::success();
  }

  llvm::Error parseLimits() {
    options_.limits.allowsOutsideData = options_.allowOutsideData;
    for (const llvm::StringRef word : options_.limitWords) {
      const auto [name, text] = word.split('=');
      uint64_t value = 0;
      if (text.getAsInteger(10, value))
        return failure("--limit needs a name and a whole number, as in 'rewrites=100000', not '{}'", word);
      if (llvm::Error error = options_.limits.set(name, value))
        return error;
    }
    return llvm::Error::success();
  }

  llvm::Error missingOperand(llvm::StringRef operand) const {
    return failure("{} is missing: rulec {} {}", operand, options_.mode->flag, options_.mode->usage);
  }

  llvm::ArrayRef<llvm::StringRef> rest_;
  Options options_;
  Options::Words operands_;
  std::vector<const Flag*> given_;
};

} // namespace

bool accepts(const Mode& mode, const Flag& flag) {
  const bool readsFiles = mode.operands != Operands::None && mode.operands != Operands::DialectAndOps;
  if (flag.names == &Options::limitWords && readsFiles)
    return true;
  if (flag.isOn == &Options::allowOutsideData)
    return readsFiles && mode.operands != Operands::Rules;
  return llvm::is_contained(llvm::split(mode.accepts, ' '), flag.flag);
}

llvm::Expected<Options> parseOptions(llvm::ArrayRef<llvm::StringRef> arguments) {
  return Parser(arguments).parse();
}

} // namespace rulec::command
