// What the calls of the Python package do, once their arguments are C++ values. Nothing here needs the GIL.
#pragma once

#include "rulec/rulec.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <stdexcept>

namespace rulec::python {

/// Becomes `rulec.Error`.
class Failure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

template <typename T> T orThrow(api::Result<T> result) {
  if (!result)
    throw Failure(result.error().message);
  return *std::move(result);
}

/// The Python code that has made a call.
struct Caller {
  /// Those that it has yet to hear.
  std::vector<std::string> warnings;
  /// Lets it hear them, and see a Ctrl-C. Either may make it cancel the call.
  llvm::function_ref<void()> consult;
};

/// A file, or the bytes of an ONNX model, which belong to the caller.
using ModelSource = std::variant<std::filesystem::path, std::string_view>;
/// Rules that are compiled, a file or a folder, or source text.
using RuleSource = std::variant<api::Rules, std::filesystem::path, std::string>;

/// With a dialect, the files of others are skipped.
std::vector<api::Rules> compile(const std::vector<RuleSource>& sources, std::string_view dialect,
                                const api::Limits& limits, Caller& caller);

struct Applied {
  api::Report report;
  /// The result, unless it was written.
  std::string bytes;
};
Applied apply(const ModelSource& model, const std::vector<RuleSource>& rules, const api::Options& options,
              Caller& caller);

/// `NAME.opt.EXT`
std::string defaultOutput(const std::filesystem::path& input);

struct Comparison {
  /// Empty if the models agree.
  std::string fault;
  double tolerance = 0;
  /// By output.
  std::map<std::string, double> differences;
};
Comparison compare(const ModelSource& first, const ModelSource& second, const api::Options& options,
                   Caller& caller);

} // namespace rulec::python
