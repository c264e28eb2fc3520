"""Last digits that get magnified, narrow floats, and claims in a file, against ONNX Runtime."""

import numpy as np
import onnx
import pytest
from command import rulec

from scripts import judge_onnx

LENGTHS = np.arange(1, 501, dtype=np.float32)


def optimize(folder, text, *flags):
    before = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17, "own" : 1]>\n{text}')
    onnx.save(before, folder / "in.onnx")
    rulec("--apply", "builtin", folder / "in.onnx", "-o", folder / "out.onnx", *flags)
    after = onnx.load(folder / "out.onnx")
    onnx.checker.check_model(after, full_check=True)
    return before, after


def op_types(model):
    return sorted(node.op_type for node in judge_onnx.operations(model))


def assert_same_bits(before, after, **feed):
    for old, new in zip(judge_onnx.run(before, [feed]), judge_onnx.run(after, [feed]), strict=True):
        assert (old.shape, old.tobytes()) == (new.shape, new.tobytes())


FIFTHS = "m = Mul(x, three) t = Div(m, five)"
ROUTES_TO_A_JUMP = {
    "direct": (f"{FIFTHS} y = Ceil(t)", ""),
    "through a permutation": (
        f"""{FIFTHS} pairs = Constant<value_ints = [-1, 2]>() flat = Constant<value_ints = [-1]>()
            swap = Constant<value = float[2, 2] {{0, 1, 1, 0}}>()
            rows = Reshape(t, pairs) p = MatMul(rows, swap) u = Reshape(p, flat) y = Ceil(u)""",
        "",
    ),
    "into a branch": (
        f"""{FIFTHS} y = If(flag) <then_branch = a () => (float[N] p) {{ p = Ceil(t) }},
                                  else_branch = b () => (float[N] q) {{ q = Neg(x) }}>""",
        "",
    ),
    "out of a branch": (
        f"""u = If(flag) <then_branch = a () => (float[N] t) {{ {FIFTHS} }},
                         else_branch = b () => (float[N] q) {{ q = Neg(x) }}> y = Ceil(u)""",
        "",
    ),
    "round a loop": (
        f"""last, y = Loop(two, flag, x, x) <body = a (int64 i, bool go, float[N] carried, float[N] old)
                => (bool on, float[N] t, float[N] new)
                {{ on = Identity(go) {FIFTHS} new = Ceil(carried) }}>""",
        "",
    ),
    "into a function": (
        f"{FIFTHS} y = own.Up(t)",
        '<domain: "own", opset_import: ["" : 17]> Up (a) => (b) { b = Ceil(a) }',
    ),
}


@pytest.mark.parametrize("flags", [[], ["--disable", "inline_functions"]], ids=["default", "calls"])
@pytest.mark.parametrize("route", ROUTES_TO_A_JUMP)
def test_no_bit_changes_on_the_way_to_a_jump(route, flags, tmp_path):
    body, functions = ROUTES_TO_A_JUMP[route]
    text = f"""g (float[N] x, bool flag) => (float[N] y)
               <float three = {{3}}, float five = {{5}}, int64 two = {{2}}>
               {{ {body} }} {functions}"""
    assert_same_bits(*optimize(tmp_path, text, *flags), x=LENGTHS, flag=np.array(True))


def test_a_rule_fires_once_the_jump_has_gone(tmp_path):
    text = f"""g (float[4] x) => (float[4] t, int64[1] y) <float three = {{3}}, float five = {{5}}>
               {{ {FIFTHS} c = Ceil(t) y = Shape(c) }}"""
    assert op_types(optimize(tmp_path, text)[1]) == ["Mul"]


def halves(*numbers):
    return ", ".join(str(bits) for bits in np.array(numbers, np.float16).view(np.uint16))


@pytest.mark.parametrize(
    ("body", "numbers"),
    [
        ("s = Sum(a, b, b, c)", (2048, 1, -2048)),
        ("s = Mean(a, b, c)", (60000, 60000, 30000)),
        ("p = Add(a, b) s = Add(p, c)", (2048, 1, -2048)),
        ("p = Mul(a, b) s = Div(p, c)", (1e-4, 1e-4, 1e-4)),
        ("p = Mul(a, b) s = Div(p, c)", (1000, 1000, 1000)),
        ("p = Mul(a, b) s = Sin(p)", (1001, 3.3, 0)),
        ("v = Concat<axis = 0>(a, b, b, c) s = ReduceSum(v)", (2048, 1, -2048)),
        ("v = Concat<axis = 0>(a, b, c) s = ReduceMean(v)", (60000, 60000, 30000)),
    ],
)
def test_folded_halves_give_what_the_runtime_does(body, numbers, tmp_path):
    constants = ", ".join(f"float16[1] {n} = {{{halves(v)}}}" for n, v in zip("abc", numbers, strict=True))
    text = f"g (float16[N] x) => (float16[N] y) <{constants}> {{ {body} y = Mul(x, s) }}"
    assert_same_bits(*optimize(tmp_path, text), x=np.ones(2, np.float16))


@pytest.mark.parametrize(
    ("body", "rows"),
    [
        ("s = ReduceL2<axes = [1]>(c)", "1e-30, 1e-30, 0, 1, 2, 2"),
        ("s = ReduceL2<axes = [1]>(c)", "1e30, 1e30, 0, 1, 2, 2"),
        ("s = ReduceProd<axes = [1]>(c)", "1e30, 1e30, 1e-30, 1e-30, 1e-30, 1e30"),
        ("s = ReduceMean<axes = [1]>(c)", "3e38, 3e38, 3e38, 3e38, 3e38, 3e38"),
        ("s = ReduceSum(c, one)", "1e8, 1, -1e8, 1e8, 1e8, 1e8"),
        ("s = ReduceSum(c, one)", "100, 1e-6, -100, 0, 0, 0"),
        ("t = Abs(c) u = Transpose(t) s = MatMul(c, u)", "4000, 0.1, -4000, 4000, 0.1, -4000"),
        ("s = CumSum(c, axis)", "1e8, 1, -1e8, 0, 0, 0"),
    ],
)
def test_folded_singles_cancel_overflow_and_vanish_as_in_the_runtime(body, rows, tmp_path):
    text = f"""g (float[1] x) => (float[2, ?] y)
               <float[2, 3] c = {{{rows}}}, int64[1] one = {{1}}, int64 axis = {{1}}>
               {{ {body} y = Mul(x, s) }}"""
    assert_same_bits(*optimize(tmp_path, text), x=np.ones(1, np.float32))


@pytest.mark.parametrize("body", ["s = CumSum(c, axis)", "s = ReduceProd<axes = [1]>(c)"])
def test_large_terms_of_one_sign_fold(body, tmp_path):
    text = f"""g (float[1] x) => (float[3, ?] y)
               <float[3, 2] c = {{0, 1e8, 1e8, 1e8, 1e8, 1e8}}, int64 axis = {{1}}>
               {{ {body} y = Mul(x, s) }}"""
    assert op_types(optimize(tmp_path, text)[1]) == ["Mul"]


SIZES_OF_BOTH = """g (float[n] a, float[n] b) => (int64[2] y)
                   {{ {} p = Shape(a) q = Shape(b) y = Concat<axis = 0>(p, q) }}"""


@pytest.mark.parametrize("keep", [-1, 0, 1, 2])
def test_only_one_keeps_the_axis_of_a_reduced_shape(keep, tmp_path):
    text = f"""g (float[3] x) => (int64[?] y)
               {{ s = Shape(x) n = ReduceSum<keepdims = {keep}>(s) y = Shape(n) }}"""
    assert_same_bits(*optimize(tmp_path, text), x=LENGTHS[:3])


def test_one_name_may_stand_for_two_sizes(tmp_path):
    before, after = optimize(tmp_path, SIZES_OF_BOTH.format(""))
    assert after.graph.input == before.graph.input
    assert_same_bits(before, after, a=LENGTHS[:2], b=LENGTHS[:3])


def test_a_user_may_vouch_for_the_names(tmp_path):
    assert op_types(optimize(tmp_path, SIZES_OF_BOTH.format(""), "--trust-shapes")[1]).count("Shape") == 1


def test_namesakes_take_different_shapes(tmp_path):
    flags = ["--input-shape", "a=2", "--input-shape", "b=3"]
    before, after = optimize(tmp_path, SIZES_OF_BOTH.format(""), *flags)
    assert op_types(after) == []
    assert_same_bits(before, after, a=LENGTHS[:2], b=LENGTHS[:3])


def test_value_info_tells_namesakes_apart(tmp_path):
    text = """g (float[n] a, float[n] b, float[n_1] c) => (float[n] y, float[n] z) <float[n] q>
              { p = Exp(a) y = Sin(p) copy = Identity(b) q = Exp(copy) z = Sin(q) }"""
    before, after = optimize(tmp_path, text)
    names = {info.name: info.type.tensor_type.shape.dim[0].dim_param for info in after.graph.value_info}
    assert names == {"p": "n_2", "q": "n_3"}
    assert (after.graph.input, after.graph.output) == (before.graph.input, before.graph.output)


@pytest.mark.parametrize(("flags", "shapes"), [([], 2), (["--trust-shapes"], 0)])
def test_the_rank_that_a_loop_carries_counts_only_on_trust(flags, shapes, tmp_path):
    text = """g (float[n] x, int64 count) => (float[n] last, int64[?, 1] y) {
                last, y = Loop(count, "", x) <body = b (int64 i, bool go, float[k] s)
                  => (bool again, float[k] next, int64[1] rank)
                  { again = Identity(go) next = Neg(s) sizes = Shape(s) rank = Shape(sizes) }> }"""
    (loop,) = optimize(tmp_path, text, *flags)[1].graph.node
    assert sum(node.op_type == "Shape" for node in loop.attribute[0].g.node) == shapes


def test_an_op_that_demands_equal_sizes_makes_them_equal(tmp_path):
    text = """g (float[n] a, float[m] b) => (float dot, bool[1] y)
              { dot = MatMul(a, b) p = Shape(a) q = Shape(b) y = Equal(p, q) }"""
    assert op_types(optimize(tmp_path, text)[1]) == ["MatMul"]


def test_heads_that_a_weight_counts_make_two_lengths_equal(tmp_path):
    text = """g (float[n, 4] x, float[n] mask) => (float[?] dot, bool[1] y)
              <int64[1] open = {-1}, int64[1] first = {0}, float[4] w = {1, 2, 3, 4}>
              { q = Shape(mask) target = Concat<axis = 0>(q, open) rows = Reshape<allowzero = 1>(x, target)
                dot = MatMul(rows, w) sizes = Shape(x) p = Gather(sizes, first) y = Equal(p, q) }"""
    before, after = optimize(tmp_path, text)
    assert op_types(after) == ["MatMul"]
    assert_same_bits(before, after, x=LENGTHS[:8].reshape(2, 4), mask=LENGTHS[:2])


@pytest.mark.parametrize(("flags", "left"), [([], ["Op", "Shape"]), (["--trust-shapes"], ["Op"])])
def test_declared_sizes_count_only_on_trust(flags, left, tmp_path):
    text = "g (float[n] x) => (float[1] t, int64[1] y) { t = own.Op(x) y = Shape(t) }"
    assert op_types(optimize(tmp_path, text, *flags)[1]) == left


def test_names_that_differ_in_size_stay_apart_in_graph_text(tmp_path):
    before, _ = optimize(tmp_path, SIZES_OF_BOTH.format(""))
    rulec("--apply", "builtin", tmp_path / "in.onnx", "-o", tmp_path / "middle.graph")
    rulec("--apply", "builtin", tmp_path / "middle.graph", "-o", tmp_path / "back.onnx")
    after = onnx.load(tmp_path / "back.onnx")
    assert after.graph.input == before.graph.input
    assert_same_bits(before, after, a=LENGTHS[:2], b=LENGTHS[:3])
