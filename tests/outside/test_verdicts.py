"""Mistakes that `--validate` and `--compare` must find although they show only on some inputs."""

import os
import re

import numpy as np
import onnx
import pytest
from command import rulec, saved
from onnx import TensorProto

HEADER = '<ir_version: 8, opset_import: ["" : 18, "local" : 1]>\n'


def rule(name, before, after):
    return f"dialect onnx\nrule {name} {{\n  before y = {before}\n  after  y = {after}\n}}\n"


# Both change every Relu.
WRONG = rule("wrong", "Relu(x)", "x")
RIGHT = rule("right", "Relu(x)", "Max(x, 0)")


def branching(condition, inputs="", constants="int64 one = {1}"):
    """Runs a Relu only where `condition` makes `c` true."""
    return f"""g (float[N,S] x {inputs}) => (float[N,S] y) <{constants}> {{
      {condition}
      y = If(c) <then_branch = a () => (float[N,S] p) {{ t = Relu(x) p = Neg(t) }},
                 else_branch = b () => (float[N,S] q) {{ q = Neg(x) }}> }}"""


def on_length(test, limit):
    return branching(
        f"s = Shape(x) n = Gather(s, one) c = {test}(n, k)",
        constants=f"int64 one = {{1}}, int64 k = {{{limit}}}",
    )


def decoder(past, total):
    return f"""g (float[B,S,4] x, float[B,{past},4] cache, float[B,{total},1] weights) => (float[B,T,4] y) {{
      r = Relu(cache) all = Concat<axis=1>(r, x) y = Mul(all, weights) }}"""


UNREACHABLE = branching(
    "m = ReduceMax<keepdims=0>(x) s = Sin(m) c = Greater(s, k)", constants="float k = {2}"
)
HIDING_PLACES = {
    "tiny_output": "g (float[N,8] x) => (float[N,8] y) <float k = {2e-12}> { r = Relu(x) y = Mul(r, k) }",
    "small_probabilities": "g (float16[N,32000] x) => (float16[N,32000] y) { t = Relu(x) y = Softmax(t) }",
    "beside_a_coarse_output": """g (float[N,8] x) => (float[N,8] y, float16[N,8] h) <float k = {3000}> {
        r = Relu(x) y = Add(r, k) h = Cast<to=10>(x) }""",
    "beside_large_columns": """g (float[N,4] x, float[N,8] b) => (float[N,12] y)
        <float k = {0.01}, float big = {640}> {
        r = Relu(x) s = Mul(r, k) t = Mul(b, big) y = Concat<axis=1>(t, s) }""",
    "scores_beside_boxes": """g (float16[1,4] b, float16[1,2] x) => (float16[1,6] y) <float k = {640}> {
        h = Cast<to=10>(k) p = Sigmoid(b) t = Mul(p, h)
        r = Relu(x) s = Sigmoid(r) y = Concat<axis=1>(t, s) }""",
    "one_small_row": """g (float[N,3,16] x) => (float[N,3,16] y)
        <float[3,1] shift = {100, 0, 100}, float[3,1] gain = {50, 0.01, 50}> {
        s = Add(x, shift) r = Relu(s) y = Mul(r, gain) }""",
    "gain_with_default": """g (float[N,4] x, float a) => (float[N,4] y) <float a = {0}> {
        r = Relu(x) s = Mul(r, a) y = Add(x, s) }""",
    "gains_with_defaults": """g (float[N,2] x, float[2] a, int64 b) => (float[N,2] y)
        <float[2] a = {0, 0}, int64 b = {0}> {
        r = Relu(x) s = Mul(r, a) f = Cast<to=1>(b) t = Mul(s, f) y = Add(x, t) }""",
    "mask_with_default": """g (float[N,4] x, bool[4] c) => (float[N,4] y) <bool[4] c = {0, 0, 0, 0}> {
        r = Relu(x) y = Where(c, r, x) }""",
    "selected_by_size": """g (float[N,4] x) => (float[N,4] y) <int64 k = {64}, int64 zero = {0}> {
        s = Shape(x) n = Gather(s, zero) m = Mod(n, k) c = Equal(m, zero) r = Relu(x) y = Where(c, r, x) }""",
    "selected_by_norm": """g (float[N,4] x) => (float[N,4] y) <float k = {5000}> {
        n = ReduceL2<keepdims=0>(x) c = Less(n, k) r = Relu(x) y = Where(c, x, r) }""",
    "one_number": "g (float x) => (float y) { y = Relu(x) }",
    "negative_integers": "g (int32[N,8] x) => (int32[N,8] y) { y = Relu(x) }",
    "long": on_length("Greater", 100),
    "very_long": on_length("Greater", 4096),
    "one_length": on_length("Equal", 77),
    "short": on_length("Less", 3),
    "flag": branching("c = Not(f)", ", bool f"),
    "three_flags": branching("n = Not(e) d = And(n, f) c = And(d, h)", ", bool e, bool f, bool h"),
    "flag_with_default": branching("c = Identity(f)", ", bool f", "bool f = {0}"),
    "mode": branching("c = Equal(mode, k)", ", int64 mode", "int64 k = {12}"),
    "selected_mode": """g (float[N,8] x, int64 mode) => (float[N,8] y) <int64 k = {12}> {
        c = Equal(mode, k) r = Relu(x) y = Where(c, r, x) }""",
    "large_data": branching("m = ReduceMean<keepdims=0>(x) c = Greater(m, k)", constants="float k = {5000}"),
    "nested": """g (float[N,S] x, float t) => (float[N,S] y) <int64 k = {3000}, float hot = {900}> {
        n = Size(x) c = Greater(n, k)
        y = If(c) <else_branch = b () => (float[N,S] q) { q = Neg(x) }, then_branch = a () => (float[N,S] p) {
          d = Greater(t, hot)
          p = If(d) <then_branch = e () => (float[N,S] r) { u = Relu(x) r = Neg(u) },
                     else_branch = f () => (float[N,S] v) { v = Abs(x) }> }> }""",
    "late_iteration": """g (float[N,8] x, int64 steps) => (float[N,8] y) <int64 k = {50}, bool go = {1}> {
        y = Loop(steps, go, x) <body = l (int64 i, bool on, float[N,8] v) => (bool still, float[N,8] w) {
          still = Identity(on) c = Greater(i, k)
          w = If(c) <then_branch = a () => (float[N,8] p) { t = Relu(v) p = Neg(t) },
                     else_branch = b () => (float[N,8] q) { q = Neg(v) }> }> }""",
    "function": on_length("Greater", 100).replace("Relu(x)", "local.F(x)")
    + '\n<domain: "local", opset_import: ["" : 18]>'
    + "F (u) => (v) { f = Cast<to=1>(u) r = Relu(f) v = Neg(r) }",
    "cache": decoder("past_length", "total_length"),
    "cache_without_telling_names": decoder("P", "T"),
    "tail": """g (float[N,S] x) => (float[N,T] y)
        <int64[1] from = {300}, int64[1] to = {9999}, int64[1] axis = {1}> {
        t = Slice(x, from, to, axis) y = Relu(t) }""",
    "beside_a_division_by_zero": """g (float[N,64] x, int32[N,64] d) => (float[N,64] y, int32[N,64] z) {
        y = Relu(x) z = Div(d, d) }""",
}


def validate(folder, graph, rules, *flags, status):
    model, out = saved(folder / "m.onnxtxt", HEADER + graph), folder / "out.onnx"
    done = rulec(
        "--apply", saved(folder / "r.rules", rules), model, "-o", out, "--validate", *flags, status=status
    )
    assert ("agree" in done.stdout) == out.exists() == (status == 0)
    return done


def compare(folder, first, second, *flags, status):
    paths = [
        saved(folder / f"{name}.onnxtxt", HEADER + graph) for name, graph in (("a", first), ("b", second))
    ]
    done = rulec("--compare", *paths, *flags, status=status)
    assert ("agree" in done.stdout) == (status == 0)
    return done


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_tells_a_wrong_rule_from_a_right_one(place, tmp_path):
    assert "rule 'wrong' changes" in validate(tmp_path, HIDING_PLACES[place], WRONG, status=1).stderr
    assert "right" in validate(tmp_path, HIDING_PLACES[place], RIGHT, status=0).stdout


@pytest.mark.parametrize(
    "graph, gap",
    [
        (UNREACHABLE, "the then_branch of the If that computes 'y' has changed, but no input"),
        (
            """g (float[N] x) => (float[T] y) <float k = {2}> {
              s = Sin(x) c = Greater(s, k) t = Compress(x, c) y = Relu(t) }""",
            "on no input that was tried did it get data",
        ),
        (
            "g (float[N] x) => (float[N] y) { r = Relu(x) z = Sub(x, x) n = Div(z, z) y = Add(r, n) }",
            "on no input that was tried did it get data and affect an output",
        ),
        (
            """g (float[N] x) => (float[N] y) <float k = {2}> {
              s = Sin(x) c = Greater(s, k) r = Relu(x) y = Where(c, r, x) }""",
            "on no input that was tried did it get data and affect an output",
        ),
    ],
    ids=["branch", "empty", "nan", "side"],
)
def test_an_untested_change_does_not_agree(graph, gap, tmp_path):
    assert gap in validate(tmp_path, graph, WRONG, status=1).stderr
    assert gap in compare(tmp_path, graph, graph.replace("Relu", "Abs"), status=1).stderr


def test_an_unchanged_branch_need_not_run(tmp_path):
    graph = UNREACHABLE.replace("Relu", "Abs").replace("q = Neg", "q = Relu")
    validate(tmp_path, graph, RIGHT, status=0)


def test_a_branch_that_fixed_sizes_rule_out_need_not_run(tmp_path):
    validate(tmp_path, HIDING_PLACES["long"], WRONG, "--dim", "S=5", status=0)


def test_given_inputs_reach_a_branch(tmp_path):
    graph = branching("a2 = Mul(key, key) c = Equal(a2, k)", ", int64 key", "int64 k = {1522756}")
    np.savez(tmp_path / "key.npz", key=1234)
    assert "no input that was tried" in validate(tmp_path, graph, RIGHT, status=1).stderr
    validate(tmp_path, graph, RIGHT, "--inputs", tmp_path / "key.npz", status=0)


def test_given_inputs_excuse_no_branch(tmp_path):
    np.savez(tmp_path / "short.npz", x=np.ones((2, 3)))
    done = validate(tmp_path, HIDING_PLACES["long"], WRONG, "--inputs", tmp_path / "short.npz", status=1)
    assert "rule 'wrong' changes" in done.stderr


def test_dims_of_one_name_may_differ(tmp_path):
    graph = "g (float[N,n] a, float[N,n] b) => (int64[2] y) {{ y = Shape({}) }}"
    first, second = graph.format("a"), graph.format("b")
    assert "differs" in compare(tmp_path, first, second, status=1).stderr
    compare(tmp_path, first, second, "--trust-shapes", status=0)
    np.savez(tmp_path / "unequal.npz", a=np.ones((1, 2)), b=np.ones((1, 3)))
    assert (
        "is 3, not 2"
        in compare(tmp_path, first, second, "--inputs", tmp_path / "unequal.npz", status=1).stderr
    )


def test_trusted_names_rule_out_a_branch(tmp_path):
    graph = branching("m = Size(x) n = Size(z) e = Equal(m, n) c = Not(e)", ", float[N,S] z")
    validate(tmp_path, graph, WRONG, status=1)
    validate(tmp_path, graph, WRONG, "--trust-shapes", status=0)


@pytest.mark.parametrize("extension", [".onnx", ".onnxtxt", ".graph"])
def test_the_result_is_checked_as_a_file_that_does_not_stay(extension, tmp_path):
    model = saved(tmp_path / "m.onnxtxt", HEADER + HIDING_PLACES["long"])
    command = ["--apply", saved(tmp_path / "r.rules", RIGHT), model, "-o"]
    checked, plain, scratch = (
        tmp_path / f"checked{extension}",
        tmp_path / f"plain{extension}",
        tmp_path / "scratch",
    )
    environment = {**os.environ, "TMPDIR": str(scratch)}
    assert "TMPDIR" in rulec(*command, checked, "--validate", env=environment, status=1).stderr
    scratch.mkdir()
    rulec(*command, checked, "--validate", env=environment)
    rulec(*command, plain)
    assert checked.read_bytes() == plain.read_bytes()
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("shape", ["1", "N,4", "N,1000"])
@pytest.mark.parametrize("high, gain", [(6, 1), (255, 1), (65535, 1), (6, 0.01)])
def test_wide_numbers_reach_a_bound(shape, high, gain, tmp_path):
    graph = f"""g (float[{shape}] x) => (float[{shape}] y)
      <float low = {{0}}, float high = {{{high}}}, float gain = {{{gain}}}> {{ t = Mul(x, gain) y = """
    clip, both = graph + "Clip(t, low, high) }", graph + "Min(r, high) }"
    both = both.replace("y = ", "r = Max(t, low) y = ")
    compare(tmp_path, clip, graph + "Relu(t) }", status=1)
    compare(tmp_path, both, graph + "Relu(t) }", status=1)
    compare(tmp_path, clip, both, status=0)


@pytest.mark.parametrize("shape, high", [("1", 255), ("N,4", 32767)])
def test_integers_reach_a_bound(shape, high, tmp_path):
    graph = f"g (int32[{shape}] x) => (int32[{shape}] y) <int32 low = {{0}}, int32 high = {{{high}}}> {{ y = "
    done = compare(tmp_path, graph + "Clip(x, low, high) }", graph + "Relu(x) }", status=1)
    assert f"not {high}" in done.stderr


def test_rounding_is_no_difference_in_a_column_that_cancels(tmp_path):
    graph = """g (float[N,8] x) => (float[N,16] y)
      <float k = {{3000}}, float c = {{7}}, float r = {{0.14285715}}> {{
      big = Mul(x, k) t = {} u = Mul(t, c) d = Sub(u, big) y = Concat<axis=1>(big, d) }}"""
    compare(tmp_path, graph.format("Div(big, c)"), graph.format("Mul(big, r)"), status=0)


@pytest.mark.parametrize("dtype", ["uint2", "int2"])
def test_outputs_may_have_two_bits(dtype, tmp_path):
    graph = f"""<ir_version: 13, opset_import: ["" : 25]>
      g (float[3,5] x, {dtype} zero) => ({dtype}[3,5] y) <float scale = {{1}}> {{
        r = Relu(x) n = Neg(r) y = QuantizeLinear(n, scale, zero) }}"""
    relu = saved(tmp_path / "relu.onnxtxt", graph)
    other = saved(tmp_path / "abs.onnxtxt", graph.replace("Relu", "Abs"))
    assert "agree" in rulec("--compare", relu, relu).stdout
    assert re.search(r"is -?\d, not -?\d$", rulec("--compare", relu, other, status=1).stderr, re.MULTILINE)


def test_rounding_is_no_difference_where_terms_cancel(tmp_path):
    graph = """g (float[N,64] x) => (float[N,64] y) <float k = {{3}}, float third = {{0.33333334}}> {{
      t = {} u = Mul(t, k) y = Sub(u, x) }}"""
    done = compare(tmp_path, graph.format("Div(x, k)"), graph.format("Mul(x, third)"), status=0)
    assert "e-0" in done.stdout


def test_sizes_that_steer_an_op_stay_moderate(tmp_path):
    """ONNX Runtime reads outside the operand for some pads that wrap."""
    graph = 'g (float[4,5] x, int64[4] p) => (float[A,B] y) { r = Relu(x) y = Pad<mode="wrap">(r, p) }'
    model = saved(tmp_path / "m.onnxtxt", HEADER.replace("18", "19") + graph)
    assert "agree" in rulec("--compare", model, model).stdout


def test_an_optional_output_may_be_empty(tmp_path):
    graph = "g (float[2] x) => (float[2] y, optional(float[2]) o) {{ y = Relu(x) o = Optional{} }}"
    empty, full = graph.format("<type = float[2]>()"), graph.format("(x)")
    validate(tmp_path, empty, RIGHT, status=0)
    assert "it is f32[2], not absent" in compare(tmp_path, empty, full, status=1).stderr


def test_no_size_is_made_up_that_would_crash_the_runtime(tmp_path):
    graph = """g (float[1,9,4] x, int64[2] image, int64[2] block) => (float[1,1,5,5] y) {
      r = Relu(x) y = Col2Im<strides = [2, 2]>(r, image, block) }"""
    assert "cannot make up the input 'image'" in compare(tmp_path, graph, graph, status=1).stderr


def test_models_may_exceed_a_protobuf_message(tmp_path):
    rows, columns = 33_000, 16_384
    with (tmp_path / "table.data").open("wb") as sparse:
        sparse.truncate(rows * columns * 4)
    table = TensorProto(name="table", data_type=TensorProto.FLOAT, dims=[rows, columns])
    table.data_location = TensorProto.EXTERNAL
    table.external_data.add(key="location", value="table.data")
    for op in ("Relu", "Abs"):
        model = onnx.parser.parse_model(
            f"""{HEADER} g (int64[1] i, float[1,{columns}] x) => (float[1,{columns}] y) {{
              row = Gather(table, i) sum = Add(row, x) y = {op}(sum) }}"""
        )
        model.graph.initializer.append(table)
        (tmp_path / f"{op}.onnx").write_bytes(model.SerializeToString())
    assert "agree" in rulec("--compare", tmp_path / "Relu.onnx", tmp_path / "Relu.onnx").stdout
    assert "differs" in rulec("--compare", tmp_path / "Relu.onnx", tmp_path / "Abs.onnx", status=1).stderr
