// Every value that an op may pick is 2 by 2 at run time, so any choice of operands is valid. What varies is
// how much of that shape is known.
#include "tests/language/property/random_graph.h"

#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <random>
#include <vector>

namespace rulec::property {
namespace {

constexpr llvm::StringRef preamble = R"(dialect onnx
input fixed: f32[2, 2]
input symbolic: f32[n, 2]
input open: f32[_, _]
input unranked: f32
input sizes: i64[2]
input condition: bool[]
const one: f32[2, 2] = [1, 1, 1, 1]
const two: f32[2, 2] = [2, 2, 2, 2]
const two_again: f32[2, 2] = [2, 2, 2, 2]
const low: f32[] = [0]
const high: f32[] = [6]
)";

/// `@` is the new value, `$` an earlier one, `#` a constant and `%` the statements of a branch.
constexpr llvm::StringRef forms[] = {
    "@ = Relu($)",
    "@ = Abs($)",
    "@ = Neg($)",
    "@ = Tanh($)",
    "@ = Add($, $)",
    "@ = Add($, #)",
    "@ = Mul($, $)",
    "@ = Mul(#, $)",
    "@ = Sub($, $)",
    "@ = Sum($, $)",
    "@ = Sum($, $, $)",
    "@ = Max($, $)",
    "@ = Max($, $, $)",
    "@ = Max($, $, #)",
    "@ = Clip($)",
    "@ = Clip($, low)",
    "@ = Clip($, none, high)",
    "@ = Transpose($)",
    "@ = Transpose($, perm = [0, 1])",
    "@ = Reshape($, sizes)",
    "@ = Reshape($, shape = [2, 2])",
    "@ = Expand($, sizes)",
    "@a, @b = Split($, axis = 0, num_outputs = 2)\n@ = Concat(@a, @b, axis = 0)",
    "@a, @b = Split($, axis = 0, num_outputs = 2)\n@ = Concat(@b, @a, axis = 0)",
    "@ = If(condition, then_branch = {\n%}, else_branch = {\n%})",
    // It says more than can be inferred, and an output hands that on to what replaces it.
    "@: f32[2, 2] = Identity($)",
    // Chains that chance would seldom make.
    "@a, @b = Split($, axis = 0, num_outputs = 2)\n@c = Neg(@b)\n@ = Concat(Neg(@a), @c, axis = 0)",
    "@ = Transpose(Neg($))",
    "@ = Max(Neg($), Abs($))",
    "@ = Mul(Abs($), Abs($))",
    "@ = Abs(Reshape($, shape = [2, 2]))",
    "@a = Neg($)\n@ = Max(Tanh(Abs(Relu(@a))), @a, $)",
};

constexpr llvm::StringRef moreForms[] = {
    "@ = Reshape($, Shape($))",
    "@ = Expand($, Shape($))",
    "@ = Add($, ConstantOfShape(Shape($)))",
    "@ = Reshape($, Concat(Gather(Shape($), [0]), [-1], axis = 0))",
    "@ = Expand($, Concat(Gather(Shape($), [1]), Unsqueeze(Gather(Shape($), 0), axes = [0]), axis = 0))",
    "@ = Floor($)",
    "@ = Sqrt($)",
    "@ = Div($, $)",
    "@ = Mul(Mul($, 3.0), 5.0)",
    "@ = Add(Add($, 1.5), 2.5)",
    "@ = Mul($, Exp(#))",
    "@ = MatMul($, #)",
    "@ = LayerNormalization($, [1.0, 2.0])",
    "@ = If(condition, then_branch = {\nconst @k: f32[] = [3]\n@t = Mul($, @k)\n}, else_branch = {\n%})",
};

constexpr size_t maxNesting = 2;

class Generator {
public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string run(Ops ops) {
    // A few forms to a graph make matches of several ops common, and the seeds cover the combinations.
    for (size_t count = 4 + below(8); count > 0; --count)
      forms_.push_back(forms[below(std::size(forms))]);
    for (size_t count = ops == Ops::Many ? 2 + below(5) : 0; count > 0; --count)
      forms_.push_back(moreForms[below(std::size(moreForms))]);
    visible_ = {{"fixed"}, {"symbolic"}, {"open"}, {"unranked"}};
    std::swap(visible_.back(), visible_[below(visible_.size())]);

    const size_t first = visible_.size();
    hasHub_ = oneIn(5);
    addValues(hasHub_ ? 40 : 8 + below(24), 0);
    text_ += "output " + visible_.back().name;
    // Some outputs have readers too, and some values have neither.
    for (const Visible& value : llvm::ArrayRef(visible_).drop_front(first).drop_back())
      if (value.isRead == oneIn(12))
        text_ += ", " + value.name;
    return text_ + "\n";
  }

private:
  struct Visible {
    std::string name;
    bool isRead = false;
  };

  /// The standard distributions differ between libraries.
  size_t below(size_t limit) { return random_() % limit; }
  bool oneIn(size_t odds) { return below(odds) == 0; }

  /// Mostly a recent value, which makes chains and diamonds.
  const std::string& pickOperand() {
    const size_t reach = oneIn(4) ? visible_.size() : 1 + below(3);
    Visible& value = hasHub_ && oneIn(2) ? visible_[1] : visible_[visible_.size() - 1 - below(reach)];
    value.isRead = true;
    return value.name;
  }

  void addValues(size_t count, size_t nesting) {
    for (; count > 0; --count) {
      const llvm::StringRef form = forms_[below(forms_.size())];
      addValue(form.contains('%') && nesting == maxNesting ? forms[0] : form, nesting);
    }
  }

  void addValue(llvm::StringRef form, size_t nesting) {
    static constexpr const char* constants[] = {"one", "two", "two_again"};
    const std::string name = fmt::format("v{}", valueCount_++);
    for (const char character : form) {
      if (character == '@')
        text_ += name;
      else if (character == '$')
        text_ += pickOperand();
      else if (character == '#')
        text_ += constants[below(std::size(constants))];
      else if (character == '%')
        addBranch(nesting + 1);
      else
        text_ += character;
    }
    text_ += '\n';
    visible_.push_back({name});
  }

  void addBranch(size_t nesting) {
    const size_t outer = visible_.size();
    addValues(1 + below(3), nesting);
    text_ += "output " + visible_.back().name + "\n";
    visible_.resize(outer);
  }

  std::mt19937 random_;
  std::vector<llvm::StringRef> forms_;
  std::vector<Visible> visible_;
  /// Whether one input gets dozens of readers, which the driver treats specially.
  bool hasHub_ = false;
  size_t valueCount_ = 0;
  std::string text_ = preamble.str();
};

} // namespace

std::string randomGraph(uint32_t seed, Ops ops) { return Generator(seed).run(ops); }

} // namespace rulec::property
