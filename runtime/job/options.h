// What a user can ask of a job. Every front offers all of it, and only translates its own spelling:
//
//   the command   a row of `flags()` in tools/command/modes.cpp, read in tools/command/job_options.cpp
//   C++           a member of `Options` in api/include/rulec/rules.h, read in api/src/job_options.cpp
//   Python        a keyword of `apply` in api/python/rulec/_models.py, checked by `_OPTIONS` in _arguments.py
//                 beside it, and read in api/python/module.cpp
//
// So a new option is a member here that a step in job.cpp reads, its spelling in each of those files, and a
// row in docs/embedding.md. tests/outside/test_fronts.py, with tests/api/front.cpp as its C++ program, fails
// until all three fronts have it and agree.
#pragma once

#include "runtime/engine/driver/settings.h"
#include "runtime/ir/executor.h"
#include "runtime/ir/preparation.h"

#include <stop_token>
#include <variant>

namespace rulec::job {

struct Options {
  Limits limits;
  /// Where to write the result. If it is empty, the front takes the model.
  std::string output = {};
  /// The one to write, if the model is translated for the output. By default that of the main graph.
  std::string signature = {};

  prepare::Preparation preparation = {};
  /// Names of rules and passes. See `RunOptions`.
  std::vector<std::string> enable = {};
  std::vector<std::string> disable = {};
  OptionSettings settings = {};

  bool validates = false;
  /// The path of an `.npz` file, or the values themselves. Either may be empty.
  std::variant<std::string, execute::Feed> inputs = {};
  std::optional<double> tolerance = {};

  /// Once it is requested, the job soon fails, and writes nothing.
  std::stop_token stop = {};
};

} // namespace rulec::job
