#include "tools/inspect/explain/cause.h"

#include "runtime/engine/builtins/matching.h"
#include "runtime/io/printing/excerpt.h"
#include "runtime/io/printing/printer.h"
#include "runtime/ir/arguments.h"
#include "tools/inspect/explain/declines.h"
#include "tools/inspect/explain/facts.h"
#include "tools/inspect/probe/spell_word.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::explain {
namespace {

using check::Instruction;
using graph_text::describeNode;
using plan::Statement;
using StaticType = check::Type;

constexpr size_t maxFacts = 6;
constexpr size_t maxReaders = 3;

std::string describeReaders(const Value& value, llvm::ArrayRef<Node*> except = {}) {
  llvm::SetVector<const Node*> readers;
  for (const Use& use : value.uses())
    if (!llvm::is_contained(except, use.user()))
      readers.insert(use.user());
  std::vector<std::string> descriptions;
  for (const Node* reader : readers)
    descriptions.push_back(descriptions.size() < maxReaders ? describeNode(*reader) : "");
  return graph_text::joinSome(descriptions, maxReaders);
}

class Examiner {
public:
  Examiner(const probe::Frame& frame, llvm::StringRef rejection, probe::Stepper& stepper)
      : frame_(frame), stepper_(stepper), context_(stepper.context()), rejection_(rejection),
        isExpectation_(frame.current->kind == Statement::Expect), test_(findTest()),
        instruction_(probe::instructionOf(&test_)) {}

  Finding run() {
    if (!instruction_ && isExpectation_ && frame_.current->purpose == plan::Purpose::Shortcut)
      return {"another reader of the value stands for this one", {}};
    if (!instruction_)
      return plainFailure();
    switch (*instruction_) {
    case Instruction::Op:
    case Instruction::IsOp:
      return wrongOp();
    case Instruction::SameNode:
      return noSibling();
    case Instruction::Readers:
      return noReader();
    case Instruction::ResultCount:
    case Instruction::ResultAt:
    case Instruction::OperandAt:
    case Instruction::LastStarEnd:
    case Instruction::StarEnds:
    case Instruction::StarEndAt:
      return wrongCount();
    case Instruction::IsReadOnlyBy:
    case Instruction::AreReadOnlyBy:
    case Instruction::MayBeReadOnlyBy:
      return otherReader();
    case Instruction::IsLeadOf:
      return {"this op is not among the readers that the pattern lists", {}};
    case Instruction::IsFramedBy:
    case Instruction::TextEnds:
    case Instruction::TermEnds:
    case Instruction::IntEnds:
    case Instruction::FloatEnds:
    case Instruction::IsOutsideNumber:
      return otherText();
    case Instruction::OtherOperandsAreDefault:
      return otherOperand();
    case Instruction::OtherAttributesAreDefault:
      return otherAttribute();
    case Instruction::Argument:
    case Instruction::ConstantArgument:
    case Instruction::IsGivenOrHasDefault:
      return noArgument();
    case Instruction::FinishNode:
    case Instruction::FinishNodeWith:
      return cannotBuild();
    case Instruction::Replace:
    case Instruction::ReplaceInput:
    case Instruction::ReplaceOutput:
      return cannotCommit();
    case Instruction::MayChangeRounding:
      return roundingCounts();
    case Instruction::SetProperty:
    case Instruction::TakeProperties:
    case Instruction::SetType:
    case Instruction::SetShape:
    case Instruction::SetDType:
      return cannotDescribe();
    case Instruction::Nothing:
      return stillRead();
    default:
      return plainFailure();
    }
  }

private:
  /// The call that declined, or whose result was not as expected.
  const Statement& findTest() const {
    const Statement& current = *frame_.current;
    const Statement* source =
        current.kind == Statement::Call ? nullptr : frame_.sourceOf(current.operands[0]);
    return source && source->kind == Statement::Call ? *source : current;
  }

  template <WordSized T> T operand(size_t index) { return stepper_.readAs<T>(test_.operands[index], frame_); }
  std::string spell(const Value& value) const {
    return probe::spellWord(StaticType::Value, toWord(&value), context_.model());
  }

  /// Of the value whose readers a loop goes through.
  Finding noReaderOf(const Statement& readers, std::string summary) {
    const plan::Operand& value = readers.operands[0];
    return {std::move(summary),
            {fmt::format("{} is read by {}", nameOf(value, frame_, "the value"),
                         describeReaders(*stepper_.readAs<Value*>(value, frame_)))}};
  }

  Finding noReader() { return {"nothing reads the value that this op should read", {}}; }

  Finding noSibling() {
    const Statement& source = *frame_.sourceOf(test_.operands[1]);
    const std::string summary = "there is no second op like this";
    return source.kind == Statement::Choose ? noReaderOf(*frame_.sourceOf(source.operands[0]), summary)
                                            : Finding{summary, {}};
  }

  Finding wrongOp() {
    const Statement* source = frame_.sourceOf(test_.operands[0]);
    if (!isExpectation_ || !source || frame_.current->operands[1].variable)
      return plainFailure();
    if (source->kind == Statement::Choose)
      return noReaderOf(*frame_.sourceOf(source->operands[0]), "no op like this reads the value");
    const Node& node = *operand<Node*>(0);
    return {"the model has something else in place of this op",
            {fmt::format("{} {} {}", nameOf(source->operands[0], frame_, "the operand"),
                         node.isOp() ? "comes from" : "is", describeNode(node))}};
  }

  Finding wrongCount() {
    if (!test_.operands[0].type.is(StaticType::Node))
      return {"the op has too few operands or results to fill the places around this star", {}};
    const Node& node = *operand<Node*>(0);
    if (instruction_ == Instruction::OperandAt)
      return {"the op lacks this operand; write '?' after its name if it is optional",
              {fmt::format("{} has no operand {}", describeNode(node), operand<int64_t>(1) + 1)}};
    return {"the op has another number of results",
            {fmt::format("{} has {}", describeNode(node), node.results().size())}};
  }

  Finding otherReader() {
    const List<Node*> matched =
        instruction_ == Instruction::MayBeReadOnlyBy ? List<Node*>() : operand<List<Node*>>(1);
    const bool isList = instruction_ == Instruction::AreReadOnlyBy;
    const auto isPrivate = [&](Value* each) { return builtins::isReadOnlyBy(each, matched); };
    const Value& value =
        isList ? **llvm::find_if_not(operand<List<Value*>>(0), isPrivate) : *operand<Value*>(0);
    const std::string spelling = graph_text::spellValue(value);
    return {
        "an inner result is read elsewhere too; write 'shared' before its op to allow that",
        {fmt::format("{} is also read by {}", isList ? spelling : nameOf(test_.operands[0], frame_, spelling),
                     describeReaders(value, matched.array()))}};
  }

  Finding otherText() {
    return {"the text does not have this form",
            {"it is " + probe::spellWord(StaticType::Str, operand<Word>(0), context_.model())}};
  }

  Finding roundingCounts() {
    return {"a float that the rule may round differently reaches an op that jumps, such as Floor", {}};
  }

  Finding stillRead() {
    return {"'none' removes only what nothing reads",
            {fmt::format("{} is read by {}", nameOf(test_.operands[0], frame_, "the value"),
                         describeReaders(*operand<Value*>(0)))}};
  }

  bool isAtDefault(const Node& node, const Parameter* parameter) const {
    return parameter && parameter->hasDefault() && rulec::isAtDefault(node, *parameter, context_.scratch());
  }

  Finding otherOperand() {
    Node* node = operand<Node*>(0);
    auto position = operand<int64_t>(1);
    Finding finding{"the op has an operand that the pattern does not mention", {}};
    for (const Value* value : builtins::operandsBetween(
             context_, node, position, builtins::operandCount(node), 0, operand<List<Name>>(2))) {
      const Parameter* parameter = node->schema ? node->schema->operandAt(position) : nullptr;
      ++position;
      if (value != context_.gap() && !isAtDefault(*node, parameter))
        finding.facts.push_back(fmt::format("operand {}{} is {}", position,
                                            parameter ? fmt::format(", {},", parameter->name) : "",
                                            spell(*value)));
    }
    return finding;
  }

  Finding otherAttribute() {
    Node* node = operand<Node*>(0);
    Finding finding{"the op has an attribute that the pattern does not mention; name it, or add '**_'", {}};
    for (const Attribute* attribute : builtins::otherAttributes(context_, node, operand<List<Name>>(1)))
      if (!isAtDefault(*node, node->schema ? node->schema->find(attribute->name) : nullptr))
        finding.facts.push_back(fmt::format("{} is {}", attribute->name,
                                            graph_text::spellAttribute(*attribute, context_.model())));
    return finding;
  }

  Finding noArgument() {
    if (isExpectation_ && instruction_ != Instruction::IsGivenOrHasDefault)
      return plainFailure();
    const Node& node = *operand<Node*>(0);
    const auto name = operand<Name>(1);
    if (!hasArgument(node, name))
      return {"this argument is absent and has no known default; write '?' after it if it is optional",
              {fmt::format("{} has no {}", describeNode(node), name)}};
    const Attribute* attribute = node.attribute(name);
    const Parameter* parameter = node.schema ? node.schema->find(name) : nullptr;
    const Value* value =
        parameter && parameter->storage == Storage::Operand ? node.operand(parameter->position) : nullptr;
    Finding finding{value && !value->constant ? "this argument is not a constant; match it by its position"
                                              : "this argument does not convert to the type of its parameter",
                    {}};
    if (value || attribute)
      finding.facts.push_back(
          fmt::format("{} is {}", name,
                      value ? spell(*value) : graph_text::spellAttribute(*attribute, context_.model())));
    return finding;
  }

  /// The engine says nothing of an op that the opset lacks, so this asks the builder again.
  Finding cannotBuild() {
    NodeBuilder::Failure failure;
    const int64_t resultCount = test_.operands.size() > 1 ? operand<int64_t>(1) : 1;
    if (resultCount > 0)
      operand<NodeBuilder*>(0)->build(resultCount, failure);
    return {"this op cannot be built", {resultCount > 0 ? failure.message : "it would have no result"}};
  }

  Finding cannotDescribe() {
    const Value& value = *operand<Value*>(0);
    if (&value == context_.gap())
      return {"this operand is left out", {}};
    if (value.producer()->isLive())
      return {"this describes a new value, but is given one of the graph",
              {fmt::format("{} is there already", graph_text::spellValue(value))}};
    return {"this does not fit the new value",
            {fmt::format("the value is {}", graph_text::spellContents(value))}};
  }

  Finding cannotCommit() {
    if (!rejection_.empty())
      return {"the rewrite is refused", {rejection_.str()}};
    if (instruction_ != Instruction::Replace)
      return {"the interface cannot change in this way",
              factsAbout(test_.operands, frame_, context_.model())};
    for (const auto [old, substitute] :
         llvm::zip(operand<List<Value*>>(1).array(), operand<List<Value*>>(2).array()))
      if (substitute->producer()->isLive() && !mayStandFor(*substitute, *old))
        return {"an existing value can replace only one with the same properties",
                {fmt::format("{} differs from {}", graph_text::spellValue(*substitute),
                             graph_text::spellValue(*old))}};
    if (operand<List<Value*>>(1).empty())
      return {"the values have these properties already", {}};
    return {"the replacement is the same as what matched, or cannot take its place", {}};
  }

  Finding plainFailure() {
    const Statement& current = *frame_.current;
    std::optional<Finding> finding;
    if (current.kind == Statement::Call)
      finding = whyDeclined(current, frame_, stepper_);
    else if (instruction_ == Instruction::Append || instruction_ == Instruction::Step)
      finding = exceededLimit(context_);
    if (!finding)
      finding = {isExpectation_ ? summarizeMismatch().str() : "this does not match", {}};
    llvm::append_range(finding->facts, factsAbout(current.operands, frame_, context_.model()));
    return std::move(*finding);
  }

  llvm::StringRef summarizeMismatch() const {
    const Statement& expectation = *frame_.current;
    if (expectation.purpose == plan::Purpose::Unpacking)
      return "the length of this list does not fit the names on the left";
    if (expectation.purpose == plan::Purpose::Commit && instruction_ == Instruction::Equal)
      return "a star is replaced by another number of values than it matched";
    if (!expectation.belongsToPattern())
      return "this condition is false";
    if (instruction_ == Instruction::IsConst)
      return "this must be a constant";
    if (llvm::is_contained({Instruction::SameValue, Instruction::SameValues, Instruction::SameOptionalValue,
                            Instruction::SameTensor},
                           instruction_))
      return "this must be the same as where the name first stands";
    return "this does not match";
  }

  const probe::Frame& frame_;
  probe::Stepper& stepper_;
  MatchContext& context_;
  llvm::StringRef rejection_;
  bool isExpectation_;
  const Statement& test_;
  std::optional<Instruction> instruction_;
};

} // namespace

Cause causeOf(const probe::Stepper::Setback& setback, probe::Stepper& stepper) {
  const probe::Frame& outer = *setback.frames.front();
  const probe::Frame& inner = *setback.frames.back();
  Finding finding = Examiner(inner, setback.rejection, stepper).run();
  std::vector<std::string> facts;
  if (&inner != &outer)
    facts = factsAbout(outer.current->operands, outer, stepper.context().model());
  for (const std::string& fact : finding.facts)
    if (!llvm::is_contained(facts, fact))
      facts.push_back(&inner == &outer ? fact : fmt::format("in {}, {}", inner.function->name, fact));
  return {outer.current->span, std::move(finding.summary),
          llvm::join(llvm::ArrayRef(facts).take_front(maxFacts), "; "),
          &inner == &outer ? Span() : inner.current->span};
}

} // namespace rulec::explain
