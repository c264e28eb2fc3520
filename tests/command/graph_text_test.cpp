#include "tests/command/graph_fixture.h"

#include <gmock/gmock.h>
#include <llvm/Support/Base64.h>

#include <random>

namespace rulec {
namespace {

using testing::HasSubstr;

TEST(GraphText, PrintsWhatItRead) {
  const char* const graphs[] = {
      R"(opset 13
input x: f32[batch, 3, _]
input any
input unranked: f16
input untyped: _[2]
input sized: f32[2 * div(h, 2) + 1, min(a, b), `odd dim`]
input scale: f32[2] = [1.0, -0.5]
input open: i64[n] = [1, 2]: i64[2]
output x, x, any
)",
      R"(opset 21
const floats: f32[7] = [0.1, -0.0, 1e-45, 3.4028235e+38, inf, -inf, nan]
const half: f16[2] = [0.1, 65504.0]
const wide: f64[1] = [0.30000000000000004]
const ints: i64[2] = [-9223372036854775808, 9223372036854775807]
const huge: u64[1] = base64("//////////8=")
const payload: f32[] = base64("AQDAfw==")
const flags: bool[2] = [true, false]
const nibbles: i4[3] = [-8, 7, 1]
const words: string[2] = ["a \"b\"\n", "\x00\xff"]
const empty: f32[0, 3] = []
const filled: f32[100, 100] = -1.5
const complex: c64[1] = base64("AACAPwAAAEA=")
output
)",
      R"(opset 21
input `a/b.c`: f32[1]
input `\`\\\n\x1b[2J`: f32[1]
input `_`: f32[1]
input `é`: f32[1]
input `f32`: f32[1]
output: f32[1] = Sum(`a/b.c`, `\`\\\n\x1b[2J`, `_`, `é`, `f32`)
input: f32[1] = Relu(output)
opset: f32[1] = Relu(input)
const: f32[1] = Relu(opset)
dialect: f32[1] = Relu(const)
output dialect, output
)",
      R"(opset 21
input x: f32[4]
const high: f32[] = [6.0]
c: f32[4] = Clip(x, none, high)
d: f32[4], _ = Dropout(c)
e: f32[4] = LeakyRelu(d, alpha = 0.1)
f: i32[4] = Cast(e, to = i32)
k: i64[2] = Constant(value = [1, 2]: i64[2])
output f, k
)",
      R"(opset 21
opset my.ops 3
input s: `seq(f32)`
y, _, z: f32 = my.ops.Thing(s, i = -1, f = 2.0, s = "x", fs = [1.0, -inf], no = floats([]), o = opaque("AAE="))
my.ops.Log(y, level = [], low = [-inf]: f32[])
output y, z
)",
      R"(opset 21
input c: bool[]
input x: f32[2]
y: f32[2] = If(c, else_branch = {
  t: f32[2] = Relu(x)
  output t
}, then_branch = {
  const e: f32[2] = [1.0, 2.0]
  output e
})
output y

function("my.Twice", body = {
  opset 18
  input a
  b = Add(a, a)
  output b
})
)",
  };
  for (const char* text : graphs)
    EXPECT_EQ(TextGraph(text).printed(), text);
}

TEST(GraphText, ExpandsShorthand) {
  const std::pair<const char*, const char*> cases[] = {
      {"input x: f32[2]", "opset 21\n"},
      {"const k: f32[] = 2", "const k: f32[] = [2.0]"},
      {"const k: f32 = [1, 2.5]", "const k: f32[2] = [1.0, 2.5]"},
      {"const k: i32[2, 2] = 7", "[7, 7, 7, 7]"},
      {"const k: i4[3] = -1", "[-1, -1, -1]"},
      {"const k: u2[5] = 2", "[2, 2, 2, 2, 2]"},
      {"input x: f16[2]\ny = Mul(x, 2)", ": f16[] = [2.0]"},
      {"input x: f32[2]\ny = Relu(Neg(x))", "f32[2] = Neg(x)"},
      {"input x: f32[2]\nb = Relu(x)\na = Neg(x)\nc = Abs(b)", "output a, c\n"},
      {"input x: f32[4]\n_, i = TopK(x, [1])", "output i\n"},
      {"opset 11\ninput x: f32[1, 2]\ny = Squeeze(x, axes = [0])", "y: f32[2] = Squeeze(x, axes = [0])"},
      {"opset 13\ninput x: f32[1, 2]\ny = Squeeze(x, axes = [0])", ": i64[1] = [0]"},
      {"const k: i8[1] = 3\ny = Constant(value = k)", "Constant(value = [3]: i8[1])"},
      {"input x: f32[2]\ny = ai.onnx.ml.Binarizer(x)", "opset ai.onnx.ml "},
      {"input x: f32[n + n - 1]", "f32[2 * n - 1]"},
  };
  for (const auto& [text, expanded] : cases) {
    const std::string printed = TextGraph(text).printed();
    EXPECT_THAT(printed, HasSubstr(expanded)) << text;
    EXPECT_EQ(TextGraph(printed).printed(), printed);
  }
}

TEST(GraphText, ConstantsKeepEveryBit) {
  std::mt19937 random(1);
  for (const DType dtype : allDTypes()) {
    for (int round = 0; round < 50 && dtype != DType::String; ++round) {
      const int64_t count = round % 10 == 0 ? 128 : 4;
      std::string bytes(*Tensor::byteSize(dtype, count), '\0');
      for (char& byte : bytes)
        byte = static_cast<char>(random() % (dtype == DType::Bool ? 2 : 256));
      const std::string printed = TextGraph(fmt::format("const k: {}[{}] = base64(\"{}\")\noutput k",
                                                        spelling(dtype), count, llvm::encodeBase64(bytes)))
                                      .printed();
      const TextGraph again(printed);
      ASSERT_TRUE(again.model) << printed << again.errors();
      EXPECT_EQ(again.model->mainGraph().outputs().operand(0)->constant->bytes().str(), bytes) << printed;
    }
  }
}

TEST(GraphText, ReportsEachMistakeOnce) {
  const std::pair<const char*, const char*> cases[] = {
      {"y = Rellu(data)\nz = Neg(y)", "2:5: unknown op 'Rellu'; did you mean 'Relu'?"},
      {"y = my.Thing(data)", "2:5: unknown op 'my.Thing'; the line 'opset my 1' would import its domain"},
      {"y = Relu(dta)", "2:10: unknown name 'dta'; did you mean 'data'?"},
      {"output dta", "2:8: unknown name 'dta'; did you mean 'data'?"},
      {"y = Transpose(data, prem = [0])", "2:21: 'Transpose' has no argument 'prem'; did you mean 'perm'?"},
      {"y = Elu(data, alpha = 1, alpha = 2)", "2:26: 'alpha' is given twice"},
      {"y = Elu(data, alpha = data)", "2:23: 'alpha' is an attribute here, so it must be constant"},
      {"y = Transpose(data, perm = [0, \"a\"])", "2:32: the elements of a list must be of one type"},
      {"data = Relu(data)", "2:1: 'data' is defined twice"},
      {"opset 13\ny = Gelu(data)", "3:5: 'Gelu' does not exist at opset 13; it needs opset 20"},
      {"opset 13\nopset 14", "3:1: the opset of this domain is already set"},
      {"opset 0", "2:7: an opset is a whole number from 1 up"},
      {"y: f32[3] = Relu(data)", "2:4: 'y' is f32[2], not f32[3]"},
      {"y = data", "2:5: expected an op; to give a value another name, write Identity(data)"},
      {"y = [1]", "2:5: expected an op; a constant is written: const NAME: TYPE = ELEMENTS"},
      {"Relu(data)", "2:1: the result of 'Relu' needs a name: y = Relu(...)"},
      {"y = shared Relu(data)", "2:5: this is a pattern, but a graph needs one plain op"},
      {"y = Relu(data + 1)", "2:10: an operand is a name, an op, a literal or 'none'"},
      {"y = Relu(conv.weight)", "2:10: a name with dots goes in backquotes: `conv.weight`"},
      {"input i: float32", "2:10: unknown dtype 'float32'; dtypes are spelled like f32, i64 and bool"},
      {"input i: f32[-1]", "2:14: a dim cannot be negative; '_' is an unknown one"},
      {"input i: f32[2] = [1]: f32[1]", "2:24: this default does not fit an input of f32[2]"},
      {"const k: f32[2, 2] = [1, 2, 3]", "2:22: f32[2, 2] has 4 elements, but this lists 3"},
      {"const k: f32[1, 2] = [[1, 2]]", "2:23: a constant lists its elements flat, in row-major order"},
      {"const k: u8[2] = [1, 256]", "2:22: 256 does not fit in u8"},
      {"const k: i32[] = 0.5", "2:18: 0.5 does not fit in i32"},
      {"const k: c64[] = 1", "2:18: c64 has no literals; give the bytes as base64(\"...\")"},
      {"const k: f32[n] = 1", "2:10: a constant needs a dtype and a number for each dim, as in f32[2, 3]"},
      {"const k: f32[2] = base64(\"AAAA\")", "2:26: the type takes 8 bytes, but this holds 3"},
      {"const k: f32[2] = base64(\"?\")", "2:26: expected a string in base64"},
      {"const k: u8[1000000, 1000000] = 0",
       "2:10: one number can fill at most 2147483648 bytes, but this takes 1000000000000; "
       "--limit tensor=N raises the limit (in C++ and Python, the option 'limits')"},
      {"const k: u8[9223372036854775807, 4] = 0", "2:10: no constant can be this large"},
      {"y = If(true, then_branch = { t = Neg(data) }, else_branch = { output t })", "2:70: unknown name 't'"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_EQ(TextGraph(std::string("input data: f32[2]\n") + text).errors(), message) << text;
}

TEST(GraphText, SpellsOneNodeOnOneLine) {
  const TextGraph graph("input c: bool[]\ninput x: f32[]\n"
                        "y = If(Not(c), then_branch = { t = Neg(x) }, else_branch = { e = Abs(x) })");
  ASSERT_TRUE(graph.model) << graph.errors();
  const Node& branch = *graph.model->mainGraph().outputs().previous();
  EXPECT_EQ(graph_text::spellNode(branch),
            fmt::format("y: f32[] = If(_{}, else_branch = {{ ... }}, then_branch = {{ ... }})",
                        branch.previous()->id()));
}

} // namespace
} // namespace rulec
