#include "tools/verify/hints.h"

#include "runtime/engine/builtins/items.h"
#include "tools/inspect/probe/walker.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/xxhash.h>

namespace rulec::verify {
namespace {

using Part = Hint::Part;
using Relation = Hint::Relation;
using check::Instruction;
using plan::Statement;
using rulec::probe::Frame;
using rulec::probe::Walker;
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

std::optional<Part> partReadBy(const check::Primitive& primitive) {
  switch (primitive.instruction) {
  case Instruction::Shape:
  case Instruction::Rank:
  case Instruction::Type:
    return Part::Shape;
  case Instruction::DType:
    return Part::DType;
  default:
    return primitive.overload == check::Overload::ConstantOf ? std::optional(Part::Elements) : std::nullopt;
  }
}

class Prober final : private Walker {
public:
  Prober(const Builder::Built& built, const Subject& subject)
      : Walker(*subject.rules.plan, subject.settings), built_(built),
        match_(subject.rules.plan->functions[subject.rules.plan->matches[subject.index]]) {}

  Probe search() {
    walk(built_.model->mainGraph(), [&](Node& root) {
      passed_.clear();
      if (!best_.fires)
        run(match_, toWord(&root), *root.graph());
    });
    best_.statements = statements_;
    return std::move(best_);
  }

private:
  /// How far the current attempt has come. Statements inside loops and helpers only break ties.
  struct Position {
    unsigned outer = 0;
    unsigned inner = 0;
    uint64_t path = 0;
  };

  void rejected(Fault /*fault*/, llvm::StringRef /*reason*/) override { noteFiring(); }
  bool allow(const RewriteSummary& rewrite) override {
    for (const Node* node : rewrite.matched)
      position_.path = position_.path * 31 + llvm::xxh3_64bits(node->op().str());
    noteFiring();
    return false;
  }

  void noteFiring() { best_ = {true, ~0U, position_.path, hints_}; }

  void noteDecline() {
    const unsigned progress = position_.outer * 64 + std::min(position_.inner, 63U);
    if (!best_.fires && progress > best_.progress)
      best_ = {false, progress, position_.path, hints_};
  }

  Flow invoke(Frame& frame) override {
    std::vector<Origin> origins(frame.cells.size());
    llvm::copy(passed_, origins.begin());
    const llvm::SaveAndRestore<llvm::MutableArrayRef<Origin>> callers(origins_, origins);
    const llvm::SaveAndRestore outer(isOuter_, frame.function->role != plan::Function::Helper);
    return Walker::invoke(frame);
  }

  Flow step(const Statement& statement, Frame& frame) override {
    ++statements_;
    const bool isOuter = isOuter_;
    const llvm::SaveAndRestore nested(isOuter_, false);
    const Flow flow = best_.fires ? Flow::Return : watch(statement, frame);
    if (flow == Flow::Decline && isOuter)
      noteDecline();
    if (flow == Flow::Next) {
      position_.outer += isOuter;
      position_.inner = isOuter ? 0 : position_.inner + 1;
    }
    return flow;
  }

  Flow enter(const Statement& statement, size_t turn, Frame& frame) override {
    if (statement.kind != Statement::Try) {
      origins_[statement.target] = originOf(statement.operands[0]);
      origins_[statement.target].index = turn;
    }
    if (statement.purpose == plan::Purpose::Attempt) {
      position_ = {0, 0, static_cast<uint64_t>(&statement - match_.body.data()) << 32};
      hints_.clear();
    } else if (statement.kind != Statement::Choose) {
      return Walker::enter(statement, turn, frame);
    }

    // This is one of the ways to match, which is forgotten if it declines.
    const Position start = position_;
    const size_t hintCount = hints_.size();
    const llvm::SaveAndRestore outer(isOuter_, true);
    const Flow flow = Walker::enter(statement, turn, frame);
    if (flow == Flow::Decline || flow == Flow::Next) {
      position_ = start;
      hints_.resize(hintCount);
    }
    return flow;
  }

  /// Runs a statement, carries origins through it, and takes hints from what it tests.
  Flow watch(const Statement& statement, Frame& frame) {
    llvm::SmallVector<Cell, 4> cells;
    for (const plan::Operand& operand : statement.operands)
      cells.push_back({read(operand, frame), originOf(operand)});
    if (statement.kind == Statement::Invoke || statement.kind == Statement::Return)
      passed_ = llvm::map_to_vector<4>(cells, std::mem_fn(&Cell::origin));
    // Each branch sets one bit, so that the number of turns of a loop does not count.
    if (statement.kind == Statement::If)
      position_.path |=
          uint64_t{1} << ((statement.operands[0].variable.value_or(0) * 2 + fromWord<bool>(cells[0].word)) %
                          64);

    const Flow flow = Walker::step(statement, frame);
    const bool holds = flow == Flow::Next;
    if (statement.kind == Statement::Call && !cells.empty()) {
      origins_[statement.target] = originOf(statement, cells);
      giveHints(statement, cells, holds ? std::optional(frame.cells[statement.target].word) : std::nullopt);
    } else if (statement.kind == Statement::Invoke && holds && !best_.fires) {
      origins_[statement.target] = passed_.front();
    } else if (statement.kind == Statement::Declare || statement.kind == Statement::Assign) {
      origins_[statement.target] = cells[0].origin;
    } else if (statement.kind == Statement::Expect && cells.size() > 1 &&
               !statement.operands[0].type.is(StaticType::Bool)) {
      hint(cells[0], cells[1], statement.operands[1].type, holds ? Relation::Near : Relation::Equal);
    }
    return flow;
  }

  Origin originOf(const plan::Operand& operand) const {
    return operand.variable ? origins_[*operand.variable] : Origin();
  }

  static Origin originOf(const Statement& statement, llvm::ArrayRef<Cell> cells) {
    const Instruction instruction = statement.primitive->instruction;
    const StaticType& first = statement.operands[0].type;
    if (first.is(StaticType::Node)) {
      const Node* node = fromWord<Node*>(cells[0].word);
      const bool isRead = instruction == Instruction::Argument && !node->results().empty();
      return isRead ? Origin{Part::Argument, node->result(), fromWord<Name>(cells[1].word), {}, false}
                    : Origin();
    }
    const Cell* source =
        llvm::find_if(cells, [](const Cell& cell) { return cell.origin.part != Part::None; });
    Origin origin = source == cells.end() ? Origin() : source->origin;
    if (first.is(StaticType::Value))
      origin = {Part::None, fromWord<Value*>(cells[0].word), {}, {}, false};
    if (origin.value)
      origin.part = partReadBy(*statement.primitive).value_or(origin.part);
    origin.isLength |= instruction == Instruction::Rank || instruction == Instruction::Length;
    if (instruction == Instruction::At && source == cells.begin() &&
        statement.operands[1].type.is(StaticType::Int))
      origin.index = fromWord<int64_t>(cells[1].word);
    return origin;
  }

  void giveHints(const Statement& statement, llvm::ArrayRef<Cell> cells, std::optional<Word> result) {
    const Instruction instruction = statement.primitive->instruction;
    const bool holds =
        result && (!statement.primitive->result.is(StaticType::Bool) || fromWord<bool>(*result));
    const StaticType& first = statement.operands[0].type;
    if (first.is(StaticType::Value) && !holds) {
      const Value* value = fromWord<Value*>(cells[0].word);
      if (instruction == Instruction::IsConst || instruction == Instruction::ToTensor)
        add({Part::Constness, value, {}, {}, false});
      if (instruction == Instruction::SameValue || instruction == Instruction::Equal)
        if (Hint* identity = add({Part::Identity, fromWord<Value*>(cells[1].word), {}, {}, false}))
          identity->other = built_.ids.lookup_or(value, noValue);
    } else if (instruction == Instruction::IsGiven || (!holds && rulec::probe::readsArgument(&statement))) {
      const Node* node = fromWord<Node*>(cells[0].word);
      const Value* owner = node->results().empty() ? nullptr : node->result();
      if (Hint* toggle = add({Part::Argument, owner, fromWord<Name>(cells[1].word), {}, false}))
        toggle->relation = Relation::Toggle;
    } else if (instruction == Instruction::IsFilledWith || instruction == Instruction::IsFilledWithNearly) {
      if (Hint* fill =
              hint(cells[0], cells[1], statement.operands[1].type, holds ? Relation::Near : Relation::Equal))
        fill->isFill = true;
    } else if (check::isComparison(instruction)) {
      const bool isOrder = instruction == Instruction::Less || instruction == Instruction::LessEqual;
      const bool isOnBoundary = isOrder || (holds && statement.primitive->result.is(StaticType::Bool));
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
  const plan::Function& match_;
  /// Of the variables of the running function.
  llvm::MutableArrayRef<Origin> origins_;
  /// Of the arguments of a call that begins, or of the result of one that ends.
  llvm::SmallVector<Origin, 4> passed_;
  bool isOuter_ = true;
  Position position_;
  std::vector<Hint> hints_;
  Probe best_;
  size_t statements_ = 0;
};

} // namespace

Probe probe(const Builder::Built& built, const Subject& subject) { return Prober(built, subject).search(); }

} // namespace rulec::verify
