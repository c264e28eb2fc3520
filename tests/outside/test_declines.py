"""`--explain` says why an expression declined."""

import pytest
from command import rulec, saved

ONNX = """dialect onnx
opset my 1
input x: f32[n, 3]
input unranked: f32
input untyped
const w: f32[3] = [0, 1.5, 2]
const words: string[1] = ["a"]
const sizes: i64[2] = [1000, 1000]
const zero: i64[] = 0
y = my.Root(x, unranked, untyped, w, words, Neg(x), my.Other(w), RandomUniformLike(w),
  ConstantOfShape(sizes), Div(sizes, zero), Exp(w))
"""
PATTERN = "y = _(x, unranked, untyped, w, words, negated, other, random, large, undefined, power)"

CASES = {
    "unranked.shape == []": "the shape is not known",
    "unranked.rank == 1": "the rank is not known",
    "untyped.dtype == f32": "the dtype is not known",
    "untyped.type == x.type": "a dtype, a rank or a size that is not known",
    "x.shape[0] == 1": "this depends on a size that is not known",
    "x.shape[-3] == 1": "the index is -3 and the length is 2",
    "all(tensor(w)[3] == 1)": "the index is 3 and the length is 3",
    '"né"[x.rank] == "a"': "the index is 2 and the length is 2",
    "third(x.shape) == 1": "in third, the index is 2 and the length is 2",
    "all(tensor(w)[:, 1] == 1)": "the tensor has fewer axes than subscripts",
    "all(tensor(w)[::0] == 1)": "the step is zero",
    "from_front(2, x.rank) == 1": "the axis is out of range",
    "first(i for i in range(x.rank) if i > 5) == 1": "there is no first element",
    'replace(str(x.rank), ["a"], ["b", "c"]) == ""': "'replace' has no sure answer for these arguments",
    "all(tensor(x) == 1)": "this must be a constant",
    "item(w) == 1": "does not have exactly one element",
    "ints(w) == [1]": "an element is not a whole number",
    "div(1, x.rank - 2) == 1": "the divisor is zero",
    "div(x.shape[0], x.rank - 2) == 1": "the divisor is zero",
    "x.rank ** 64 == 1": "too large for an int",
    "2 ** -x.rank == 1": "an exponent that is not negative",
    "sqrt(-1.0 * x.rank) == 1": "finite numbers give inf or nan",
    'int("x" + str(x.rank)) == 1': "the text is not a whole number",
    "max(range(x.rank - 2)) == 1": "the list is empty",
    "index([7], x.rank) == 1": "the list does not hold this element",
    "range(0, 1, x.rank - 2) == []": "the step is zero",
    "len(range(x.rank * 100)) == 1": "more than 100 elements of a list",
    "len([i for i in range(60) for _j in range(x.rank)]) == 1": "more than 100 elements of a list",
    "all(w + [1, 2] == 1)": "the tensors are f32[3] and i64[2]",
    "all(1 / w == 1)": "an element of the divisor is zero",
    "all(log(w) == 1)": "finite numbers give inf or nan",
    "all(words + 1 == 1)": "cannot compute with elements of that dtype",
    "all(reshape(w, [2]) == 1)": "the shape does not fit the number of elements",
    "all(sum(w, [1]) == 1)": "an axis is out of range",
    "duplicate_of(negated) == x": "no earlier op or constant is the same",
    "all(evaluate(x) == 1)": "an input cannot be evaluated",
    "all(evaluate(negated) == 1)": "operand 1 of Neg is x",
    "all(evaluate(other) == 1)": "onnx cannot compute my.Other",
    "all(evaluate(random) == 1)": "its results may differ from run to run",
    "all(evaluate(large) == 1)": "its result would be too large",
    "all(evaluate(undefined) == 1)": "for these operands its result is undefined",
    "len(evaluate([w, negated])) == 1": "since an operand is not constant",
}


def explanation(folder, rules, graph):
    rules, graph = saved(folder / "r.rules", rules), saved(folder / "m.graph", graph)
    done = rulec("--apply", rules, graph, "--explain", "r", "--limit", "list=100", "--limit", "tensor=10000")
    return done.stdout + done.stderr


@pytest.mark.parametrize("guard", CASES)
def test_a_guard(guard, tmp_path):
    rule = f"rule r {{ before {PATTERN}; when {guard}; after y = x }}"
    rules = f"dialect onnx\nfn third(sizes: [dim]) -> dim = sizes[2]\n{rule}"
    assert CASES[guard] in explanation(tmp_path, rules, ONNX)


def test_a_result_that_reaches_a_jump(tmp_path):
    rules = "dialect onnx\nrule r { before y = Exp(_); after y = evaluate(y) }"
    graph = "dialect onnx\nconst w: f32[] = 1.5\ny = Floor(Exp(w))"
    assert "its result reaches an op that jumps" in explanation(tmp_path, rules, graph)


def test_an_op_without_a_body(tmp_path):
    rules = "dialect tflite\nrule r { before y = _(*_: const, **_); after y = evaluate(y) }"
    graph = "dialect tflite\nconst a: f32[2] = [1, 2]\ny = STABLEHLO_CBRT(a)"
    text = explanation(tmp_path, rules, graph)
    assert "the op cannot be evaluated, since it has neither a kernel nor a body" in text
    assert "tflite cannot compute STABLEHLO_CBRT" in text


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("*parts[-x.rank] = Split(x); y = parts[0]", "the number of results is negative"),
        ("y = inline(body, x)[1]", "the operands do not fit its inputs"),
        ("y = If(true, then_branch = { output tensor(1) }, else_branch = { output x })", "has no dtype yet"),
        ("y = Add(x, half(x.shape[0]))", "it happens here, inside the call\n  when size % 2 == 0\n"),
    ],
)
def test_a_line_of_after(lines, reason, tmp_path):
    helper = "fn half(size: int) -> int {\n  when size % 2 == 0\n  div(size, 2)\n}"
    rules = f"dialect onnx\n{helper}\nrule r {{ before y = Loop(_, _, x, body = body); after {{ {lines} }} }}"
    body = "{ input i; input go; input h; next = Neg(h); output go, next }"
    graph = f"dialect onnx\ninput x: f32[3]\ny = Loop(2, true, x, body = {body})"
    assert reason in explanation(tmp_path, rules, graph)


def test_a_captured_output_that_no_identity_takes(tmp_path):
    branches = "then_branch = { output s }, else_branch = { output s }"
    rules = f"dialect onnx\nrule r {{ before y = SequenceErase(s); after y = If(true, {branches}) }}"
    graph = "dialect onnx\nopset 13\ninput x: f32[2]\ny = SequenceErase(SequenceConstruct(x))"
    reason = "output 1 of the subgraph is captured, and Identity does not take its type at this opset"
    assert reason in explanation(tmp_path, rules, graph)


def test_a_property(tmp_path):
    rules = "dialect onnx\nproperty scale: float\nrule r { before y = _(x); when x.scale == 1; after y = x }"
    graph = "dialect onnx\ninput x: f32[2]\ny = Sigmoid(x)"
    assert "x has no scale" in explanation(tmp_path, rules, graph)


@pytest.mark.parametrize(
    ("guard", "reason"),
    [
        ('rest["beta"] == 1', "there is no 'beta'"),
        ('int(rest["alpha"]) == 1', "the attribute cannot be read as this type"),
        ('renamed(rest["alpha"], "") == 1', "the new name is empty"),
    ],
)
def test_an_attribute(guard, reason, tmp_path):
    rules = f"dialect onnx\nrule r {{ before y = Elu(x, **rest); when {guard}; after y = x }}"
    assert reason in explanation(tmp_path, rules, "dialect onnx\ninput x: f32[2]\ny = Elu(x, alpha = 0.5)")
