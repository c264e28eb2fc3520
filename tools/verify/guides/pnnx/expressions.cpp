// The texts of `pnnx.Expression`.
#include "runtime/support/error.h"
#include "tools/verify/guides/pnnx/proposals.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::pnnx {
namespace {

constexpr llvm::StringLiteral unaryFunctions =
    "neg abs sqrt rsqrt exp log square reciprocal tanh sin erf sign floor "
    "ceil round trunc";
constexpr llvm::StringLiteral binaryFunctions =
    "add add sub sub mul mul mul div div pow max min maximum minimum "
    "floor_divide remainder fmod";

template <typename List> std::string bracketed(const List& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

std::string drawNumber(Sketch& sketch) {
  return oneText(sketch, "0 1 1 2 2 3 6 -1 -2 0.5 0.25 -1.5 2.0 1.000000e+00 0.000000e+00 1.500000e+00")
      .str();
}

std::string drawOperand(Sketch& sketch) {
  return sketch.operandCount() == 0 ? drawNumber(sketch)
                                    : fmt::format("@{}", sketch.between(0, sketch.operandCount() - 1));
}

/// Mostly one that the rule mentions, if there is any.
llvm::StringRef drawFunction(Sketch& sketch, llvm::StringRef functions) {
  std::vector<llvm::StringRef> mentioned = namesIn(functions);
  std::erase_if(mentioned, [&](llvm::StringRef name) {
    return llvm::none_of(sketch.mentionedTexts(), [&](llvm::StringRef text) { return text.contains(name); });
  });
  return mentioned.empty() || sketch.chance(20) ? oneText(sketch, functions)
                                                : mentioned[sketch.between(0, std::ssize(mentioned) - 1)];
}

/// A call around `term`.
std::string wrapped(Sketch& sketch, const std::string& term, const std::string& other) {
  if (other.empty() && sketch.chance(30))
    return fmt::format("{}({})", drawFunction(sketch, unaryFunctions), term);
  const std::string second = other.empty() ? drawNumber(sketch) : other;
  const bool isSwapped = sketch.chance(25);
  return fmt::format("{}({},{})", drawFunction(sketch, binaryFunctions), isSwapped ? second : term,
                     isSwapped ? term : second);
}

/// As in pnnx's own, every operand occurs.
std::string drawArithmetic(Sketch& sketch) {
  std::string text = sketch.operandCount() == 0 ? drawNumber(sketch) : "@0";
  if (sketch.operandCount() < 2 || sketch.chance(20))
    text = wrapped(sketch, text, "");
  for (size_t position = 1; position < sketch.operandCount(); ++position)
    text = wrapped(sketch, text, fmt::format("@{}", position));
  while (sketch.chance(25))
    text = wrapped(sketch, text, sketch.chance(25) ? drawOperand(sketch) : "");
  return text;
}

/// A text that the rule spells out, with something in each of its holes. Empty if it has none.
std::string drawMentioned(Sketch& sketch) {
  std::vector<llvm::StringRef> calls(sketch.mentionedTexts().begin(), sketch.mentionedTexts().end());
  std::erase_if(
      calls, [](llvm::StringRef text) { return !text.contains('(') || text.count('(') != text.count(')'); });
  if (calls.empty())
    return "";
  llvm::SmallVector<llvm::StringRef> parts;
  calls[sketch.between(0, std::ssize(calls) - 1)].split(parts, "{}");
  std::string text = parts.front().str();
  for (const llvm::StringRef part : llvm::drop_begin(parts)) {
    if (part.starts_with('('))
      text +=
          drawFunction(sketch, part.contains(',') || sketch.chance(50) ? binaryFunctions : unaryFunctions);
    else if (llvm::StringRef(text).ends_with('@'))
      text += drawOperand(sketch).substr(1);
    else if (!text.empty() && !llvm::StringRef(text).ends_with(')'))
      text += sketch.chance(70) ? drawNumber(sketch) : drawOperand(sketch);
    text += part;
  }
  return text;
}

/// Where the first operand has one of the sizes, the text may ask it.
std::string spellSizes(Sketch& sketch, const Shape& sizes, const Shape& first) {
  std::vector<std::string> items;
  for (const int64_t size : sizes) {
    const auto* same = llvm::find(first, size);
    items.push_back(same != first.end() && sketch.chance(50)
                        ? fmt::format("size(@0,{})", same - first.begin())
                        : std::to_string(size));
  }
  if (!items.empty() && sketch.chance(35))
    items[sketch.between(0, std::ssize(items) - 1)] = "-1";
  return bracketed(items);
}

/// The op that reads it is sketched later, and is likely to get an operand of the usual shape.
std::string drawParameter(Sketch& sketch, llvm::StringRef name) {
  const Shape usual = sketch.shape(1, 4);
  const int64_t rank = std::ssize(usual);
  if (name == "expr") {
    for (size_t position = 0; position < sketch.operandCount(); ++position)
      sketch.operand(position, sketch.chance(80) ? Shape{usual.front()} : sketch.shape(0, 2), {0, 1});
    return drawIndexList(sketch, usual, sketch.operandCount());
  }
  const Shape first = sketch.operandCount() == 0 ? Shape() : sketch.operand(0, usual);
  if (isListed(Name(name), "shape size sizes"))
    return spellSizes(sketch, regrouped(sketch, first.empty() ? usual : first), first);
  if (name == "dims")
    return bracketed(drawPermutation(sketch, rank));
  if (name == "pad")
    return bracketed(drawInts(sketch, 2 * sketch.between(1, std::min<int64_t>(rank, 2)), {0, 0, 1, 2}));
  if (isListed(Name(name), "kernel_size stride padding dilation output_size shifts"))
    return bracketed(drawInts(sketch, sketch.between(1, 2), {1, 2}));
  if (isListed(Name(name), "keepdim ceil_mode training"))
    return oneText(sketch, "True False").str();
  return sketch.chance(90) ? std::to_string(sketch.between(-rank, rank - 1)) : drawNumber(sketch);
}

} // namespace

std::string drawIndexList(Sketch& sketch, const Shape& indexed, size_t operandCount) {
  std::vector<std::string> items;
  const int64_t length = sketch.between(1, 3);
  for (size_t position = 0; position < operandCount; ++position)
    items.push_back(fmt::format("@{}", position));
  while (items.size() < indexed.size() && (items.empty() || sketch.chance(40)))
    items.push_back(items.empty() || sketch.chance(50) ? bracketed(drawInts(sketch, length, {0, 0, -1, 1}))
                                                       : "None");
  if (sketch.chance(40))
    std::ranges::reverse(items);
  return bracketed(items);
}

void proposeExpression(Sketch& sketch) {
  if (llvm::StringRef parameter = sketch.readAs();
      parameter.consume_back("_operand") && !isListed(Name(parameter), "input other exponent min max")) {
    sketch.text("expr", drawParameter(sketch, parameter));
    return;
  }
  const std::optional<Shape> model = firstSettledShape(sketch);
  const Shape shape = model ? *model : sketch.shape(0, 4);
  for (size_t position = 0; position < sketch.operandCount(); ++position)
    sketch.operand(position, position == 0 && !model ? shape : sketch.broadcastable(shape));
  const std::string mentioned = sketch.chance(60) ? drawMentioned(sketch) : "";
  sketch.text("expr", mentioned.empty() ? drawArithmetic(sketch) : mentioned);
}

} // namespace rulec::pnnx
