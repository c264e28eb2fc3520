// What well-formed text parses to.

#include "compiler/syntax/parse.h"
#include "tests/syntax/dump.h"

#include <gmock/gmock.h>

namespace rulec::test {
namespace {

struct Case {
  const char* text;
  const char* tree;
};

constexpr Case expressions[] = {
    {"a or b and not c == d", "(or a (and b (not (== c d))))"},
    {"a | b ^ c & d << e + f * -g ** h", "(| a (^ b (& c (<< d (+ e (* f (- (** g h))))))))"},
    {"a * b + c >> d & e ^ f | g", "(| (^ (& (>> (+ (* a b) c) d) e) f) g)"},
    {"a - b - c / d % e", "(- (- a b) (% (/ c d) e))"},
    {"a ** b ** -c * d", "(* (** a (** b (- c))) d)"},
    {"a ?? b ?? c | d < e", "(< (?? a (?? b (| c d))) e)"},
    {"0 < a <= b != c", "(< <= != 0 a b c)"},
    {"not a not in b and c in d", "(and (not (not in a b)) (in c d))"},
    {"not a + 1 is none or b is not none", "(or (not (is-none (+ a 1))) (is-not-none b))"},
    {"a if b else c if d else e", "(if b a (if d c e))"},
    {"[-2 ** 2, a -1, - -1, ~+a, -inf, nan]", "[(- (** 2 2)) (- a 1) (- -1) (~ (+ a)) -inff nanf]"},
    {"[0x1F, 0b1_01, 0o17, 1_000, 007, -9223372036854775808]", "[31 5 15 1000 7 -9223372036854775808]"},
    {"[1e-4, .5, 1., 2.E+2, 5e-324, -0.0]", "[0.0001f 0.5f 1f 200f 5e-324f -0f]"},
    {R"(["a\"\x41\t", 'é//\'', `x/\`y\\`, größe])", "[\"a\"A\t\" \"é//'\" x/`y\\ größe]"},
    {"[f32, `f32`, bool, str(a), true, none, `if`]", "[#f32 f32 #bool (call str a) #true #none if]"},
    {"[(), (a), (a,), (a, b), [*a, b,],]", "[[] a [a] [a b] [(* a) b]]"},
    {"x.shape[-1].in.f32", "(. (. (at (. x shape) -1) in) f32)"},
    {"[s[:], s[a:], s[:b], s[::-1], s[a:b:c]]", "[(at s ::) (at s a::) (at s :b:) (at s ::-1) (at s a:b:c)]"},
    {"s[a if c else b:const]", "(at s (if c a b):const:)"},
    {"[a if b else c for a in s if p if q for b, c in t]",
     "(each (if b a c) (for a in s (if p q)) (for b c in t))"},
    {"all(a for (a, b) in zip(s, t))", "(call all (each a (for a b in (call zip s t))))"},
    {"[a for i, (a, b) in s if i]", "(each a (for i (a, b) in s) (for a b in [(a, b)] (if i)))"},
    {"com.microsoft.Op(x, a.b = 1, in = 2, f32 = 3,)", "(call com.microsoft.Op x a.b=1 in=2 f32=3)"},
    {"Op(b?, c?: const, d: const?, axes = axes?)",
     "(call Op (? b) (: (? c) const) (: (? d) const) axes=(? axes))"},
    {"Op(*xs: const, *_, **rest)", "(call Op (* (: xs const)) (* _) (** rest))"},
    {"Op(x: f32[1, c + 1, *_], k: const _[], z: const f32)",
     "(call Op (: x #f32 [1 (+ c 1) (* _)]) (: k const _ []) (: z const #f32))"},
    {"f@Set(g@(Add | a.Sub)(a), h@_(), _(b))",
     "(call f@ Set (call g@ (| Add a.Sub) a) (call h@ _) (call _ b))"},
    {"(Add | a.Sub | Mul)(a, b)", "(call (| Add a.Sub Mul) a b)"},
    {"[shared Op(x), shared f@Set(x), shared (A | B)(x), shared(A | B)(x)]",
     "[(shared Op x) (shared f@ Set x) (shared (| A B) x) (shared (| A B) x)]"},
    {"[t[:, a:b], t[0, 1:], t[a, b]]", "[(at t :: a:b:) (at t 0 1::) (at t [a b])]"},
    {"-a * A(x) like y with (b = 1) like z", "(* (- a) (like (with (like (call A x) y) b=1) z))"},
    {"A(x) | x where k = a + 1 where b = none | B(x)",
     "(| (| (call A x) (block (let (= b #none)) (block (let (= k (+ a 1))) x))) (call B x))"},
    {"where(like, with(reading)) like like", "(like (call where like (call with reading)) like)"},
    {R"(f"{{a}}\n{x + 1},{k: float}{str('b')}")", "f\"{a}\n<(+ x 1)>,<(: k float)><(call str \"b\")>\""},
    {"[f'{{}}', f'']", R"(["{}" ""])"},
    {"shared (A(x) | B(x))", "(| (shared A x) (shared B x))"},
    {"shared(shared, shared = shared + 1)", "(call shared shared shared=(+ shared 1))"},
    {"Cast(w: const) | w: const | Pow(w, 2)", "(| (| (call Cast (: w const)) (: w const)) (call Pow w 2))"},
    {"\n  A(x) |  // first\n\n  B(x,\n y\n + 1)", "(| (call A x) (call B x (+ y 1)))"},
};

constexpr Case ruleFiles[] = {
    {"", ""},
    {"// c\nimport 'a.rules'\nops S = A |\n a.B\ndialect tflite, circle",
     "(dialect tflite circle) (import a.rules) (ops S A a.B)"},
    {"enum E = A | B\noption n: int = 1\nproperty p: [E]",
     "(enum E A B) (options (n int 1)) (properties (p [E]))"},
    {"test pass p with (n = 1) 'a' { given x expect unchanged }\ntest pass { given x expect unchanged }\n"
     "test f'a' { given x expect unchanged }",
     "(test pass p (with n=1) a (given x)) (test pass (given x)) (test f a (given x))"},
    {"fn f(let: int) -> int { let a = let; when a\n for i in s { a = i }\n a }",
     "(fn f (let:int) int (block (let (= a let)) (when a) (let (loop (for i in s) (= a i))) a))"},
    {"pattern P(x) {\n t = A(x)\n B(t) when x }",
     "(pattern P (x) (block (before (= t (call A x))) (when x) (call B t)))"},
    {"rule r { before *ys = *A(x) reading x after { h = x\n for t in s {\n h = t }\n *p[n] = h } }",
     "(rule r (before (= (* ys) (reading (* (call A x)) x))) "
     "(after (= h x) (loop (for t in s) (= h t)) (= (* (at p n)) h)))"},
    {"rule r { after y = A(g = { input *xs; output *xs, y }) }",
     "(rule r (after (= y (call A g={(input (* xs)) (output (* xs) y)}))))"},
    {"rule r { before like = A(x: const reading) when\noption after\nproperty = enum }",
     "(rule r (before (= like (call A (: x const reading)))) (when option) (after (= property enum)))"},
    {"rule r { before y = Relu(x) after y = x }", "(rule r (before (= y (call Relu x))) (after (= y x)))"},
    {"rule r\n{\nbefore\n{\n\na = b; c: const;\n}\nwhen\n a\n}; rule s {}",
     "(rule r (before (= a b) (: c const)) (when a)) (rule s)"},
    {"rule rule { before output = Relu(input) let const = opset when when after after = let }",
     "(rule rule (before (= output (call Relu input))) (let (= const opset)) (when when) (after (= after "
     "let)))"},
    {"rule r { after {\nrule = test\nbefore, op = fn\nshared = 1 } }",
     "(rule r (after (= rule test) (= before op fn) (= shared 1)))"},
    {"rule r { before { y: f32[2] = a; *ys = b; y, _? = c; y.layout = d } }",
     "(rule r (before (= (: y #f32 [2]) a) (= (* ys) b) (= y (? _) c) (= (. y layout) d)))"},
    {"rule r { let a, b = 1, 2 let (c, d) = s let e, f, = s }",
     "(rule r (let (= a b [1 2])) (let (= c d s)) (let (= e f s)))"},
    {"rule a {}\npass p optional after q, after before s with t\nrule b {\npriority -2\nchanges rounding, "
     "interface\n}",
     "(pass p optional (after q after) (before s) (with t)) (rule a) (rule b (pass 0) (priority -2) (changes "
     "rounding interface))"},
    {"test r 'why' { given { input x: f32[2] } expect unchanged }",
     "(test r why (given (input (: x #f32 [2]))))"},
    {"test r { given input x expect unchanged = x }", "(test r (given (input x)) (expect (= unchanged x)))"},
    {"fn f(a: [[int]?], b: bool? = none,) -> str =\n a", "(fn f (a:[[int]?] b:bool?=#none) str a)"},
    {"pattern P(x, w: const) = A(x) | B(x)", "(pattern P (x w:const) (| (call A x) (call B x)))"},
    {"op d.Name(x, y?, *rest, alpha: float = 1.702) -> x.type, x.type",
     "(op d.Name (x y? *rest alpha:float=1.702f) (. x type) (. x type))"},
    {"op (A | b.C)(x, p.q) { when p.q\n x }", "(op A b.C (x p.q) (block (when (. p q)) x))"},
    {"op A(x) -> x.type =\n B(x)", "(op A (x) (. x type) (call B x))"},
    {"//// banner\n/// One.\n///\n///  Two.\nops A = B /// not this\nops C = D",
     "(ops A (doc One.\n\n Two.) B) (ops C D)"},
};

constexpr Case graphFiles[] = {
    {"dialect onnx\nopset 11\nopset com.microsoft 1", "(dialect onnx) (opset 11) (opset com.microsoft 1)"},
    {"input x: f32[n, _] = [1]\nconst `a/b`: string[] = 's'\noutput x, y\noutput",
     "(input (: x #f32 [n _]) [1]) (const (: a/b #string []) \"s\") (output x y) (output)"},
    {"input input\noutput = A(input)\nconst, dialect = B()\nrule = C()\noutput output",
     "(input input) (= output (call A input)) (= const dialect (call B)) (= rule (call C)) (output output)"},
    {"y = If(c,\n a = {\n t = A(\nx)\n output t\n },\n b = { output x })\nz = y",
     "(= y (call If c a={(= t (call A x)) (output t)} b={(output x)})) (= z y)"},
};

class Tree : public testing::Test {
protected:
  void TearDown() override {
    std::string printed;
    llvm::raw_string_ostream out(printed);
    diagnostics.print(out);
    EXPECT_EQ(printed, "");
  }

  ast::File rules(llvm::StringRef text, ParseOptions options = {}) {
    return parseRules(sources.add("t.rules", text), Limits::defaults(), diagnostics, options);
  }
  ast::Expr expression(const std::string& text) {
    ast::File file = rules("pattern P = " + text);
    return file.patterns.at(0).body ? std::move(*file.patterns[0].body) : ast::Expr{};
  }

  Sources sources;
  Diagnostics diagnostics{sources};
};

TEST_F(Tree, Expressions) {
  for (const auto& [text, tree] : expressions)
    EXPECT_EQ(dump(expression(text)), tree) << text;
}

TEST_F(Tree, RuleFiles) {
  for (const auto& [text, tree] : ruleFiles)
    EXPECT_EQ(dump(rules(text)), tree) << text;
}

TEST_F(Tree, GraphFiles) {
  for (const auto& [text, tree] : graphFiles)
    EXPECT_EQ(dump(parseGraph(sources.add("t.graph", text), Limits::defaults(), diagnostics)), tree) << text;
}

TEST_F(Tree, LineEndingsAndByteOrderMarkChangeNothing) {
  for (const auto& [text, tree] : ruleFiles) {
    for (const llvm::StringRef lineEnd : {"\r\n", "\r"}) {
      std::string saved = "\xEF\xBB\xBF";
      for (const char c : std::string(text) + '\n')
        saved += c == '\n' ? lineEnd.str() : std::string(1, c);
      EXPECT_EQ(dump(rules(saved)), tree) << text;
    }
  }
}

TEST_F(Tree, SpansTakeInTheParenthesesOfOperands) {
  const ast::Expr product = expression("-(a + b) * (c).d[0]");
  const auto& operands = std::get<ast::BinaryExpr>(product.node);
  EXPECT_EQ(product.span.text(), "-(a + b) * (c).d[0]");
  EXPECT_EQ(operands.operatorSpan.text(), "*");
  EXPECT_EQ(operands.left->span.text(), "-(a + b)");
  EXPECT_EQ(operands.right->span.text(), "(c).d[0]");
}

TEST_F(Tree, KeepsCommentsAndSpansOfItems) {
  const ast::File file = rules("// a\nrule r {\n when x > 1  // see b\n}\n");
  ASSERT_EQ(file.comments.size(), 2U);
  EXPECT_EQ(file.comments[1].text(), "// see b");
  EXPECT_EQ(file.rules.at(0).span.text(), "rule r {\n when x > 1  // see b\n}");
  EXPECT_EQ(file.rules[0].sections.at(0).statements.at(0).span.text(), "x > 1");
}

TEST_F(Tree, TestsCanBePassedOver) {
  EXPECT_EQ(dump(rules("test a '}' { given { $ } } ops A = B\ntest b { (\nops C = D", {.parseTests = false})),
            "(ops A B) (ops C D)");
}

TEST_F(Tree, LongListsAndLongGraphsAreNotNesting) {
  constexpr size_t count = 100'000;
  std::string text = "const w = [";
  for (size_t i = 0; i < count; ++i)
    text += "-1.5, ";
  text += "]\n";
  for (size_t i = 0; i < count; ++i)
    text += "y = Relu(x) // note\n";
  const ast::File file = parseGraph(sources.add("t.graph", text), Limits::defaults(), diagnostics);
  ASSERT_EQ(file.statements.size(), count + 1);
  EXPECT_EQ(std::get<ast::ListExpr>(file.statements[0].value->node).elements.size(), count);
}

TEST_F(Tree, PeeksAtDialects) {
  const auto peek = [&](llvm::StringRef text) { return peekDialects(sources.add("t.rules", text)); };
  EXPECT_THAT(peek("// dialect no\ndialect tflite, `circle`,\nrule r {"),
              testing::ElementsAre("tflite", "circle"));
  EXPECT_THAT(peek("import 'a'\ndialect onnx"), testing::ElementsAre("onnx"));
  EXPECT_THAT(peek("rule r { before y = dialect after y = x }\nfn f(dialect) = dialect\nops A = B"),
              testing::IsEmpty());
}

TEST_F(Tree, GrammarNeedsNoAdaptivePrediction) {
  const llvm::StringRef parser = llvm::cantFail(sources.load(RULEC_GENERATED_PARSER))->text;
  EXPECT_TRUE(parser.contains("RulesParser::operand()"));
  EXPECT_FALSE(parser.contains("adaptivePredict"));
}

} // namespace
} // namespace rulec::test
