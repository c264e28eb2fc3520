// Runs models in their format's own runtime, which is the judge of what they compute.
#pragma once

#include "runtime/ir/model.h"

#include <llvm/Support/Error.h>

#include <stop_token>
#include <string>
#include <utility>
#include <vector>

namespace rulec::execute {

/// Values for a model's inputs, by name.
using Feed = std::vector<std::pair<std::string, Tensor>>;

/// A model that is ready to run. It no longer depends on the `Model` that it was loaded from.
class Session {
public:
  virtual ~Session() = default;

  /// The outputs, in order. An optional one that holds nothing is a tensor without a dtype.
  /// A request to `stop` makes it fail after the op that is running.
  virtual llvm::Expected<std::vector<Tensor>> run(const Feed& feed, const std::stop_token& stop) = 0;
  /// Whether the last run came to that probe while none of its values was empty.
  virtual bool hasHit(size_t probe) const = 0;
};

/// Any number of threads may use one. It serializes a model as a writer would, so values gain names.
class Executor {
public:
  virtual ~Executor() = default;

  /// The format's own checker, with shape inference.
  virtual llvm::Error validate(Model& model) const = 0;
  /// Appends a node that runs whenever `graph` does, and watches some values. Only `load` can take the model
  /// afterwards. Probes are numbered from 0.
  virtual void addProbe(Graph& graph, size_t probe, llvm::ArrayRef<Value*> values) const = 0;
  /// The session does not optimize, runs on the calling thread, and prints nothing.
  virtual llvm::Expected<std::unique_ptr<Session>> load(Model& model) const = 0;
  /// Whether a run failed with this message because the runtime believed a declared shape.
  virtual bool believedShape(llvm::StringRef message) const = 0;
};

/// In the order in which a session gives the outputs.
std::vector<std::string> outputNamesOf(const Model& model);

} // namespace rulec::execute
