#include "compiler/verify/probe.h"

#include "compiler/plan/plan.h"
#include "runtime/builtins/items.h"
#include "runtime/rewrite/match_context.h"
#include "runtime/rewrite/rewrite_listener.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/xxhash.h>

#include <numeric>

namespace rulec::verify {
namespace {

using Part = Hint::Part;
using Relation = Hint::Relation;
using plan::Statement;
using StaticType = check::Type;

/// The part of the graph that a word was read from, or mainly computed from.
struct Origin {
  Part part = Part::None;
  const Value* value = nullptr;
  Name argument;
  std::optional<int64_t> index;
  bool isLength = false;
};

struct Cell {
  Word word{};
  Origin origin;
};

std::optional<Numbers> readNumbers(const StaticType& type, Word word) {
  switch (type.kind()) {
  case StaticType::Dim: {
    const auto dim = fromWord<Dim>(word);
    return dim.isNumber() ? std::optional(Numbers{static_cast<double>(dim.value())}) : std::nullopt;
  }
  case StaticType::Item:
    return numbersOf(*fromWord<builtins::Item>(word).tensor);
  case StaticType::List: {
    Numbers all;
    for (const Word element : fromWord<List<Word>>(word)) {
      const std::optional<Numbers> numbers = readNumbers(type.element(), element);
      if (!numbers)
        return std::nullopt;
      llvm::append_range(all, *numbers);
    }
    return all;
  }
  case StaticType::Bool:
  case StaticType::Int:
  case StaticType::Float:
  case StaticType::DType:
  case StaticType::Tensor:
    return numbersOf(*type.argumentKind(), word);
  default:
    return std::nullopt;
  }
}

class Prober final : private RewriteListener {
public:
  Prober(const Builder::Built& built, const Subject& subject)
      : built_(built), plan_(*subject.rules.plan), match_(plan_.functions[plan_.matches[subject.index]]),
        context_(*this) {}

  Probe run() {
    walk(built_.model->mainGraph(), [&](Node& root) {
      if (best_.fires)
        return;
      context_.beginAttempt(*root.graph());
      Cell result;
      invoke(match_, Cell{toWord(&root), {}}, result);
    });
    return std::move(best_);
  }

private:
  enum class Flow : uint8_t { Next, Decline, Leave, Return };

  struct Frame {
    std::vector<Cell> cells;
    Cell result;
  };

  /// How far the current attempt has come. Statements inside loops and helpers only break ties.
  struct Position {
    unsigned outer = 0;
    unsigned inner = 0;
    uint64_t path = 0;
    size_t hintCount = 0;
  };

  void rejected(Fault /*fault*/, llvm::StringRef /*reason*/) override { noteFiring(); }
  bool allow(const RewriteSummary& rewrite) override {
    for (const Node* node : rewrite.matched)
      position_.path = position_.path * 31 + llvm::xxh3_64bits(node->op().str());
    noteFiring();
    return false;
  }
  void erasing(const Node& /*node*/) override {}
  void applied(const RewriteSummary& /*rewrite*/, const RewriteEffects& /*effects*/) override {}

  void noteFiring() { best_ = {true, ~0U, position_.path, hints_}; }

  void noteDecline() {
    const unsigned progress = position_.outer * 64 + std::min(position_.inner, 63U);
    if (!best_.fires && progress > best_.progress)
      best_ = {false, progress, position_.path, hints_};
  }

  bool invoke(const plan::Function& function, llvm::ArrayRef<Cell> arguments, Cell& result) {
    Frame frame{std::vector<Cell>(function.variables.size()), {}};
    llvm::copy(arguments, frame.cells.begin());
    const Flow flow = run(function.body, frame, function.role != plan::Function::Helper);
    result = frame.result;
    return flow == Flow::Return;
  }

  Cell read(const plan::Operand& operand, const Frame& frame) {
    if (operand.variable)
      return frame.cells[*operand.variable];
    if (operand.type.isText())
      return {toWord(Text::copy(context_.scratch(), operand.text)), {}};
    return {operand.type.is(StaticType::List) ? toWord(List<Word>()) : operand.word, {}};
  }

  Flow run(const plan::Block& block, Frame& frame, bool isOuter) {
    for (const Statement& statement : block) {
      const Flow flow = best_.fires ? Flow::Return : run(statement, frame);
      if (flow == Flow::Decline && isOuter)
        noteDecline();
      if (flow != Flow::Next)
        return flow;
      position_.outer += isOuter;
      position_.inner = isOuter ? 0 : position_.inner + 1;
    }
    return Flow::Next;
  }

  /// Runs one of the ways to match, and forgets it if it declines.
  Flow attempt(const plan::Block& block, Frame& frame) {
    position_.hintCount = hints_.size();
    const Position start = position_;
    if (run(block, frame, true) == Flow::Return)
      return Flow::Return;
    position_ = start;
    hints_.resize(start.hintCount);
    return Flow::Next;
  }

  Flow run(const Statement& statement, Frame& frame) {
    llvm::SmallVector<Cell, 4> cells;
    for (const plan::Operand& operand : statement.operands)
      cells.push_back(read(operand, frame));
    const auto goOnIf = [](bool condition) { return condition ? Flow::Next : Flow::Decline; };

    switch (statement.kind) {
    case Statement::Call:
      return goOnIf(call(statement, cells, frame.cells[statement.target]));
    case Statement::Invoke:
      return goOnIf(invoke(plan_.functions[statement.index], cells, frame.cells[statement.target]));
    case Statement::MakeList:
      frame.cells[statement.target] = {toWord(List<Word>::generate(context_.scratch(), cells.size(),
                                                                   [&](size_t i) { return cells[i].word; })),
                                       {}};
      return Flow::Next;
    case Statement::Declare:
    case Statement::Assign:
      frame.cells[statement.target] = cells[0];
      return Flow::Next;
    case Statement::Expect: {
      const bool holds =
          llvm::any_of(llvm::drop_begin(cells), [&](const Cell& each) { return each.word == cells[0].word; });
      if (cells.size() > 1 && !statement.operands[0].type.is(StaticType::Bool))
        hint(cells[0], cells[1], statement.operands[1].type, holds ? Relation::Near : Relation::Equal);
      return goOnIf(holds);
    }
    case Statement::If: {
      const bool holds = fromWord<bool>(cells[0].word);
      // Each branch sets one bit, so that the number of turns of a loop does not count.
      position_.path |= uint64_t{1} << ((statement.operands[0].variable.value_or(0) * 2 + holds) % 64);
      return run(holds ? statement.body : statement.otherwise, frame, false);
    }
    case Statement::For:
    case Statement::Choose:
      return loop(statement, cells[0], frame);
    case Statement::Try: {
      if (isTop(statement)) {
        position_ = {0, 0, static_cast<uint64_t>(&statement - match_.body.data()) << 32, 0};
        hints_.clear();
        return attempt(statement.body, frame);
      }
      const Flow flow = run(statement.body, frame, false);
      return flow == Flow::Decline ? Flow::Next : flow;
    }
    case Statement::Search: {
      const Flow flow = run(statement.body, frame, false);
      return flow == Flow::Leave ? Flow::Next : flow;
    }
    case Statement::Leave:
      return Flow::Leave;
    case Statement::Return:
      frame.result = cells[0];
      return Flow::Return;
    case Statement::Switch:
    case Statement::Propose:
      break;
    }
    llvm_unreachable("only decision trees have these");
  }

  /// Whether it is the attempt at one variant from one root.
  bool isTop(const Statement& statement) const {
    return llvm::any_of(match_.body, [&](const Statement& top) { return &top == &statement; });
  }

  Flow loop(const Statement& statement, const Cell& list, Frame& frame) {
    const bool isChoice = statement.kind == Statement::Choose;
    Origin origin = list.origin;
    origin.index = 0;
    for (const Word element : fromWord<List<Word>>(list.word)) {
      frame.cells[statement.target] = {element, origin};
      ++*origin.index;
      const Flow flow = isChoice ? attempt(statement.body, frame) : run(statement.body, frame, false);
      if (flow != Flow::Next)
        return flow;
    }
    return isChoice ? Flow::Decline : Flow::Next;
  }

  bool call(const Statement& statement, llvm::ArrayRef<Cell> cells, Cell& result) {
    llvm::SmallVector<Word, 8> words;
    for (const Cell& cell : cells)
      words.push_back(cell.word);
    llvm::SmallVector<bytecode::Register, 8> registers(words.size());
    std::iota(registers.begin(), registers.end(), 0);
    const bool succeeds = statement.primitive->thunk(context_, words.data(), registers.data(), result.word);
    if (cells.empty())
      return succeeds;
    result.origin = originOf(statement, cells);
    giveHints(statement, cells, succeeds ? std::optional(result.word) : std::nullopt);
    return succeeds;
  }

  static Origin originOf(const Statement& statement, llvm::ArrayRef<Cell> cells) {
    const llvm::StringRef name = statement.primitive->name;
    const StaticType& first = statement.operands[0].type;
    if (first.is(StaticType::Node)) {
      const Node* node = fromWord<Node*>(cells[0].word);
      const bool isRead = name == "$argument" && !node->results().empty();
      return isRead ? Origin{Part::Argument, node->result(), fromWord<Name>(cells[1].word), {}, false}
                    : Origin();
    }
    const Cell* source =
        llvm::find_if(cells, [](const Cell& cell) { return cell.origin.part != Part::None; });
    Origin origin = source == cells.end() ? Origin() : source->origin;
    if (first.is(StaticType::Value))
      origin = {Part::None, fromWord<Value*>(cells[0].word), {}, {}, false};
    if (origin.value)
      origin.part = llvm::StringSwitch<Part>(name)
                        .Cases({".shape", ".rank", ".type"}, Part::Shape)
                        .Case(".dtype", Part::DType)
                        .Case("$toTensor", first.is(StaticType::Value) ? Part::Elements : origin.part)
                        .Default(origin.part);
    origin.isLength |= name == ".rank" || name == "len";
    if (name == "[]" && source == cells.begin() && statement.operands[1].type.is(StaticType::Int))
      origin.index = fromWord<int64_t>(cells[1].word);
    return origin;
  }

  void giveHints(const Statement& statement, llvm::ArrayRef<Cell> cells, std::optional<Word> result) {
    const llvm::StringRef name = statement.primitive->name;
    const bool holds =
        result && (!statement.primitive->result.is(StaticType::Bool) || fromWord<bool>(*result));
    const StaticType& first = statement.operands[0].type;
    if (first.is(StaticType::Value) && !holds) {
      const Value* value = fromWord<Value*>(cells[0].word);
      if (name == "is_const" || name == "$toTensor")
        add({Part::Constness, value, {}, {}, false});
      if (name == "$sameValue" || name == "==")
        if (Hint* identity = add({Part::Identity, fromWord<Value*>(cells[1].word), {}, {}, false}))
          identity->other = built_.ids.lookup_or(value, noValue);
    } else if (name == "$isGiven" || (!holds && (name == "$argument" || name == "$constantArgument"))) {
      const Node* node = fromWord<Node*>(cells[0].word);
      const Value* owner = node->results().empty() ? nullptr : node->result();
      if (Hint* toggle = add({Part::Argument, owner, fromWord<Name>(cells[1].word), {}, false}))
        toggle->relation = Relation::Toggle;
    } else if (name.starts_with("$isFilledWith")) {
      if (Hint* fill =
              hint(cells[0], cells[1], statement.operands[1].type, holds ? Relation::Near : Relation::Equal))
        fill->isFill = true;
    } else if (name.starts_with("<") || name == "==" || name == "!=" || name == "$equalLists" ||
               name == "$isClose" || name == "$sameTensor") {
      const bool isOnBoundary =
          name.starts_with("<") || (holds && statement.primitive->result.is(StaticType::Bool));
      for (const unsigned side : {1, 0})
        if (Hint* added = hint(cells[side], cells[1 - side], statement.operands[1 - side].type,
                               isOnBoundary ? Relation::Near : Relation::Equal))
          added->isFill = first.is(StaticType::Tensor) && added->numbers.size() == 1;
    }
  }

  /// Null if the origin is not a part of the instance.
  Hint* add(const Origin& origin) {
    const auto id = built_.ids.find(origin.value);
    if (origin.part == Part::None || id == built_.ids.end())
      return nullptr;
    Hint& added = hints_.emplace_back();
    added.part = origin.part;
    added.value = id->second;
    added.argument = origin.argument;
    added.index = origin.index;
    added.isLength = origin.isLength;
    return &added;
  }

  Hint* hint(const Cell& subject, const Cell& wanted, const StaticType& type, Relation relation) {
    if (subject.origin.part == Part::None)
      return nullptr;
    std::optional<Numbers> numbers = readNumbers(type, wanted.word);
    Hint* added = numbers || type.isText() ? add(subject.origin) : nullptr;
    if (!added)
      return nullptr;
    added->relation = relation;
    if (numbers)
      added->numbers = std::move(*numbers);
    else
      added->text = fromWord<Text>(wanted.word).str();
    return added;
  }

  const Builder::Built& built_;
  const plan::Plan& plan_;
  const plan::Function& match_;
  MatchContext context_;
  Position position_;
  std::vector<Hint> hints_;
  Probe best_;
};

} // namespace

Probe probe(const Builder::Built& built, const Subject& subject) { return Prober(built, subject).run(); }

} // namespace rulec::verify
