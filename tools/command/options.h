// The command line: its modes, its flags, and what they were given.
//
// A new flag is a member of `Options`, a row of `flags()` in modes.cpp, and a word in `accepts` of its modes
// there. Parsing and `--help` follow from those. If it changes what `--apply` does to a model, it is an
// option of the job, and runtime/job/options.h says how to go on. If it shows more of a run, it belongs in
// aids.h.
#pragma once

#include "runtime/support/limits.h"
#include "tools/command/command.h"

#include <llvm/Support/Error.h>

namespace rulec::command {

struct Mode;

/// Views of the arguments. A flag that was not given is empty.
struct Options {
  using Words = std::vector<llvm::StringRef>;

  const Mode* mode = nullptr;
  /// For `--help`: the mode that was given beside it.
  const Mode* topic = nullptr;
  Words rules;
  Words models;
  llvm::StringRef pattern;
  llvm::StringRef dialect;
  Words ops;

  /// What `--limit` and `--allow-outside-data` come to.
  Limits limits = Limits::defaults();

  Words limitWords;
  bool allowOutsideData = false;
  llvm::StringRef output;
  llvm::StringRef signature;
  Words enable;
  Words disable;
  Words settings;
  Words dims;
  Words inputShapes;
  bool trustShapes = false;
  bool freeze = false;
  bool infinities = false;
  bool allowSkipped = false;
  llvm::StringRef opset;
  bool validate = false;
  llvm::StringRef inputs;
  llvm::StringRef tolerance;
  Words explain;
  bool trace = false;
  llvm::StringRef report;
  bool noCache = false;
  bool json = false;
  Words from;
  Words to;
  bool check = false;
  llvm::StringRef stats;
  Words only;
  Words stages;
  llvm::StringRef seed;
  llvm::StringRef effort;
  llvm::StringRef name;
  llvm::StringRef depfile;
  llvm::StringRef parts;
};

/// What a mode takes beside its flags.
enum class Operands : uint8_t {
  None,
  /// `RULES...`
  Rules,
  /// `MODEL`
  Model,
  /// `A B`
  TwoModels,
  /// The mode's own flag takes RULES and may be repeated; then `MODEL`.
  RulesAndModel,
  /// `PATTERN MODEL`
  PatternAndModel,
  /// `DIALECT [NAME...]`
  DialectAndOps,
};

struct Mode {
  /// Its heading in `--help`.
  llvm::StringRef group;
  llvm::StringRef flag;
  Operands operands;
  /// The flags that it accepts, separated by spaces. Any mode that reads files also takes `--limit`, and any
  /// with a model `--allow-outside-data`.
  llvm::StringRef accepts;
  llvm::StringRef usage;
  llvm::StringRef help;
  ExitStatus (*run)(const Options& options, const Environment& environment);
};

/// A flag and its value. It sets `once`, or may be repeated and adds `names`, or has no value and sets
/// `isOn`. Commas separate names if `value` ends in `,...`.
struct Flag {
  llvm::StringRef flag;
  llvm::StringRef value;
  llvm::StringRef help;
  llvm::StringRef Options::* once = nullptr;
  Options::Words Options::* names = nullptr;
  bool Options::* isOn = nullptr;
};

/// In the order of `--help`.
llvm::ArrayRef<Mode> modes();
llvm::ArrayRef<Flag> flags();

bool accepts(const Mode& mode, const Flag& flag);

/// Fails for wrong usage.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace rulec::command
