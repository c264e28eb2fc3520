#include "runtime/engine/interpreter/interpreter.h"

#include "runtime/engine/bodies/infer.h"
#include "runtime/engine/bodies/influence.h"
#include "runtime/engine/interpreter/machine.h"
#include "runtime/engine/rewrite/match_context.h"
#include "runtime/engine/rewrite/type_function.h"

#include <llvm/ADT/STLExtras.h>

#include <mutex>

namespace rulec {
namespace {

using namespace bytecode;

class Interpreter final : public Matcher {
public:
  explicit Interpreter(const Program& program) : program_(program), machine_(program) {}

  void findCandidates(MatchContext& context, unsigned pass, Node& root, Candidates& candidates) override {
    machine_.candidates = &candidates;
    machine_.call(context, program_.trees[pass], {toWord(&root)});
  }

  bool apply(MatchContext& context, unsigned rule, Node& root) override {
    return machine_.call(context, program_.rules[rule], {toWord(&root)}).has_value();
  }

private:
  const Program& program_;
  Machine machine_;
};

/// Node functions are called from any thread, and from within each other. Each call borrows a machine.
class NodeFunctions {
public:
  explicit NodeFunctions(Program program) : program_(std::move(program)) {}

  template <typename T>
  std::optional<List<T>> call(size_t index, MatchContext& context, Node* node, int64_t count) {
    std::unique_ptr<Machine> machine = borrow();
    const std::optional<Word> list =
        machine->call(context, program_.nodeFunctions[index], {toWord(node), toWord(count)});
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(machine));
    return list ? std::optional(fromWord<List<T>>(*list)) : std::nullopt;
  }

private:
  std::unique_ptr<Machine> borrow() {
    const std::scoped_lock lock(mutex_);
    return idle_.empty() ? std::make_unique<Machine>(program_) : idle_.pop_back_val();
  }

  Program program_;
  std::mutex mutex_;
  llvm::SmallVector<std::unique_ptr<Machine>, 2> idle_;
};

} // namespace

std::unique_ptr<Matcher> InterpretedRuleSet::createMatcher() const {
  return std::make_unique<Interpreter>(program_);
}

ResultSchema::TypeFunction interpretTypeFunction(Program program) {
  return asTypeFunction([functions = std::make_shared<NodeFunctions>(std::move(program))](
                            MatchContext& context, Node* node, int64_t count) {
    return functions->call<const Type*>(0, context, node, count);
  });
}

void addBodies(RuleSet& set, Bodies bodies, const Dialect& language) {
  set.bodies.language = &language;
  set.bodies.infer = bodies::inferTypes;
  set.bodies.traceInfluences = bodies::traceInfluences;
  const auto functions = std::make_shared<NodeFunctions>(std::move(bodies.program));
  for (auto [index, body] : llvm::enumerate(bodies.items)) {
    body.code = [functions, position = index](MatchContext& context, Node* node, int64_t count) {
      return functions->call<Word>(position, context, node, count);
    };
    for (OpSchema& schema : set.declaredOps) {
      if (schema.name == body.op) {
        schema.bodies = &set.bodies;
        body.schema = &schema;
      }
    }
    set.bodies.add(std::move(body));
  }
}

} // namespace rulec
