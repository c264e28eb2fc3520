#include "runtime/engine/interpreter/interpreter.h"

#include "runtime/engine/bodies/infer.h"
#include "runtime/engine/bodies/influence.h"
#include "runtime/engine/rewrite/match_context.h"
#include "runtime/engine/rewrite/type_function.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <mutex>

namespace rulec {
namespace {

using namespace bytecode;

class Interpreter final : public Matcher {
public:
  explicit Interpreter(const Program& program) : program_(program), registers_(program.registers.size()) {
    std::ranges::transform(program.registers, registers_.begin(), &Constant::word);
  }

  void findCandidates(MatchContext& context, unsigned pass, Node& root, Candidates& candidates) override {
    candidates_ = &candidates;
    enter(context, program_.trees[pass], root);
  }

  bool apply(MatchContext& context, unsigned rule, Node& root) override {
    return enter(context, program_.rules[rule], root);
  }

  std::optional<Word> callNodeFunction(size_t index, MatchContext& context, Node* node, int64_t count) {
    const Entry entry = program_.nodeFunctions[index];
    registers_[entry.root] = toWord(node);
    registers_[entry.root + 1] = toWord(count);
    Word list{};
    return run(context, entry.address, list) ? std::optional(list) : std::nullopt;
  }

private:
  bool enter(MatchContext& cx, Entry entry, Node& root) {
    registers_[entry.root] = toWord(&root);
    Word ignored{};
    return run(cx, entry.address, ignored);
  }

  Address select(const Instruction& instruction) const {
    const llvm::ArrayRef<Case> cases = llvm::ArrayRef(program_.cases).slice(instruction.b, instruction.c);
    const Word subject = registers_[instruction.a];
    const Case* found = std::ranges::lower_bound(cases, subject, {}, &Case::key);
    return found != cases.end() && found->key() == subject ? found->target : instruction.target;
  }

  /// False if the function declines.
  bool run(MatchContext& cx, Address next, Word& result) {
    Word* registers = registers_.data();
    const Instruction* code = program_.code.data();
    const Register* operands = program_.operands.data();
    while (true) {
      const Instruction& instruction = code[next++];
      const auto& [opcode, a, b, c, target, thunk] = instruction;
      switch (opcode) {
      case Opcode::Call:
        if (!thunk(cx, registers, operands + b, registers[a]))
          next = target;
        break;
      case Opcode::Invoke:
        if (!run(cx, b, registers[a]))
          next = target;
        break;
      case Opcode::Copy:
        registers[a] = registers[b];
        break;
      case Opcode::MakeList: {
        const Register* elements = operands + b;
        registers[a] =
            toWord(List<Word>::generate(cx.scratch(), c, [&](size_t i) { return registers[elements[i]]; }));
        break;
      }
      case Opcode::Jump:
        next = target;
        break;
      case Opcode::JumpUnlessEqual:
        if (registers[a] != registers[b])
          next = target;
        break;
      case Opcode::Switch:
        next = select(instruction);
        break;
      case Opcode::Next: {
        const auto list = fromWord<List<Word>>(registers[b]);
        const auto index = fromWord<size_t>(registers[c]);
        if (index == list.size()) {
          next = target;
          break;
        }
        registers[a] = list[index];
        registers[c] = toWord(index + 1);
        break;
      }
      case Opcode::Propose:
        candidates_->push_back(a);
        break;
      case Opcode::Return:
        result = registers[a];
        return true;
      case Opcode::Decline:
        return false;
      }
    }
  }

  const Program& program_;
  std::vector<Word> registers_;
  Candidates* candidates_ = nullptr;
};

/// Node functions are called from any thread, and from within each other. Each call borrows registers.
class NodeFunctions {
public:
  explicit NodeFunctions(Program program) : program_(std::move(program)) {}

  template <typename T>
  std::optional<List<T>> call(size_t index, MatchContext& context, Node* node, int64_t count) {
    std::unique_ptr<Interpreter> interpreter = borrow();
    const std::optional<Word> list = interpreter->callNodeFunction(index, context, node, count);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(interpreter));
    return list ? std::optional(fromWord<List<T>>(*list)) : std::nullopt;
  }

private:
  std::unique_ptr<Interpreter> borrow() {
    const std::scoped_lock lock(mutex_);
    return idle_.empty() ? std::make_unique<Interpreter>(program_) : idle_.pop_back_val();
  }

  Program program_;
  std::mutex mutex_;
  llvm::SmallVector<std::unique_ptr<Interpreter>, 2> idle_;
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
