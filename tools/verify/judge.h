// Applies a rule to instances, and runs both sides.
#pragma once

#include "tools/verify/builder.h"

namespace rulec::execute {
class Executor;
}

namespace rulec::verify {

struct Outcome {
  enum Kind : uint8_t {
    /// The original does not run, or what it should give is not defined.
    LeftOut,
    /// One side cannot run for want of a body. The message is the name of that op.
    LacksBody,
    DidNotFire,
    Agrees,

    // The rest refute the rule.
    Rejected,
    NeverEnds,
    Invalid,
    CannotRun,
    Differs,
  };

  Kind kind = LeftOut;
  /// The data that shows the fault; see `withFeed`.
  unsigned feed = 0;
  /// A line that names the fault or the reason to leave the instance out, then any that show outputs.
  std::string message;

  bool refutes() const { return kind > Agrees; }
};

/// The instance with other data in its inputs. Feed 0 is its own.
Instance withFeed(const Instance& instance, unsigned feed, const Subject& subject);

/// Applies the rule until it no longer fires. The outcome is `Agrees` if that goes well. An input that takes
/// the place of a result gets its id.
Outcome applyRule(Builder::Built& built, const Subject& subject);

/// One outcome for each instance, up to the first that refutes the rule. The executor is ONNX's.
llvm::Expected<std::vector<Outcome>> judge(llvm::ArrayRef<Instance> instances, const Subject& subject,
                                           const execute::Executor& executor);

/// `f32[2] = [1, 2]`
std::string spellTensor(const Tensor& tensor);

} // namespace rulec::verify
