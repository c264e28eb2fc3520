"""Models stay valid and compute the same under `--opset`, and at the oldest opsets and IR versions.

ONNX's own node tests go to other opsets and back. This runs a share of them, and RULEC_THOROUGH=1 all.
"""

import itertools
import subprocess

import numpy as np
import onnx
import pytest
from command import rulec
from growing_graph import session
from test_differential import IS_THOROUGH, SHIPPED, agree, is_valid, make_constant, stored_inputs

from scripts.dev.paths import RULEC

NEWEST_IN_RUNTIME = 24


def opset_of(model):
    return next((each.version for each in model.opset_import if not each.domain), 0)


def converted(model, opset, folder):
    """None if rulec refuses."""
    before, after = folder / "before.onnx", folder / "after.onnx"
    onnx.save(model, before)
    command = [
        RULEC,
        "--apply",
        "builtin",
        "--disable",
        "default",
        "--opset",
        str(opset),
        before,
        "-o",
        after,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 1 and f"cannot convert it to opset {opset}: " in done.stderr:
        return None
    assert done.returncode == 0, done.stderr
    result = onnx.load(after)
    assert opset_of(result) == opset
    onnx.checker.check_model(result, full_check=True)
    return result


def outputs(model, feed):
    """None if ONNX Runtime has no kernel, as for some dtypes at old opsets."""
    try:
        return session(model).run(None, feed)
    except Exception as error:
        if "NOT_IMPLEMENTED" in str(error):
            return None
        raise


def parsed(opset, graph, ir_version=8):
    header = f'<ir_version: {ir_version}, opset_import: ["" : {opset}, "local" : 1, "example" : 1]>'
    model = onnx.parser.parse_model(f"{header}\n{graph}")
    onnx.checker.check_model(model, full_check=True)
    return model


def test_node_tests_of_onnx(tmp_path):
    found, tried, refused, compared = {}, 0, 0, 0
    for number, path in enumerate(SHIPPED[:: 1 if IS_THOROUGH else 31]):
        model = onnx.load(path)
        is_random = any(word in path.parent.name for word in ("bernoulli", "training_dropout"))
        if opset_of(model) < 7 or is_random or not is_valid(model):
            continue
        feed = dict(stored_inputs(path, model))
        if number % 2:
            make_constant(model, feed)
        try:
            expected = session(model).run(None, feed)
        except Exception:
            expected = None
        for opset in (7, 9, 10, 11, 12, 13, 17, 19, 21, 27) if IS_THOROUGH else (9, 11, 17):
            try:
                there = converted(model, opset, tmp_path)
                tried, refused = tried + 1, refused + (there is None)
                for result in (there, converted(there, NEWEST_IN_RUNTIME, tmp_path)) if there else ():
                    runs = result and expected is not None and opset_of(result) <= NEWEST_IN_RUNTIME
                    if runs and (actual := outputs(result, feed)) is not None:
                        compared += 1
                        assert agree(expected, actual), f"the outputs differ at opset {opset_of(result)}"
            except Exception as error:
                found[path.parent.name, opset] = str(error)[:300]
    print(f"{tried} conversions, {refused} refused; {compared} results were run")
    assert not found, "\n".join(map(str, found.items()))
    assert compared > tried / 2


def average_pool(height):
    """On the input of `around`, the last window overhangs if its height is odd."""
    rounding = "ceil_mode = 1, count_include_pad = 1, strides = [2, 2], pads = [1, 1, 1, 1]"
    return f"y = AveragePool<kernel_shape = [{height}, 3], {rounding}>(x)"


CHANGED = {
    "average_without_overhang": (17, 19, average_pool(2), ""),
    "mean": (18, 17, "y = ReduceMean<noop_with_empty_axes = 0>(x, a)", "int64[1] a = {-1}"),
    "sum_of_nothing": (13, 11, "y = ReduceSum<noop_with_empty_axes = 1>(x)", ""),
    "negative_axis": (13, 9, "y = Concat<axis = -1>(x, x)", ""),
    "hardmax_up": (11, 13, "y = Hardmax<axis = 1>(x)", ""),
    "softmax_up": (9, 21, "y = Softmax(x)", ""),
    "softmax_down": (13, 9, "y = LogSoftmax<axis = 1>(x)", ""),
    "upsample": (9, 13, "y = Upsample(x, s)", "float[4] s = {1, 1, 1.7, 2.5}"),
    "resize_linear": (10, 11, 'y = Resize<mode = "linear">(x, s)', "float[4] s = {1, 1, 2, 0.6}"),
    "resize_both_ways": (10, 18, "y = Resize(x, s)", "float[4] s = {1, 1, 1.7, 0.6}"),
    "uneven_split": (18, 13, "a, y = Split<axis = 0, num_outputs = 2>(x)", ""),
    "allowzero": (14, 13, "y = Reshape<allowzero = 1>(x, s)", "int64[4] s = {1, 1, -1, 5}"),
    "part_of_shape": (15, 9, "s = Shape<start = -1>(x) y = Expand(x, s)", ""),
    "pad_axes": (18, 10, 'y = Pad(x, p, "", a)', "int64[2] p = {1, 2}, int64[1] a = {-2}"),
    "integer_constant": (13, 8, "s = Constant<value_ints = [1, 1, -1, 5]>() y = Reshape(x, s)", ""),
    "dropout": (7, 13, "y, mask = Dropout<ratio = 0.25>(x)", ""),
}


def around(opset, nodes, constants):
    stored = f"<{constants}>" if constants else ""
    return parsed(opset, f"g (float[n, 2, 4, 5] x) => (float[?, ?, ?, ?] y) {stored} {{ {nodes} }}")


@pytest.mark.parametrize("name", CHANGED)
def test_an_op_that_changed_keeps_its_meaning(name, tmp_path):
    source, target, nodes, constants = CHANGED[name]
    model = around(source, nodes, constants)
    feed = {"x": np.random.default_rng(0).normal(size=(3, 2, 4, 5)).astype(np.float32)}
    assert agree(session(model).run(None, feed), session(converted(model, target, tmp_path)).run(None, feed))


@pytest.mark.parametrize(
    ("source", "target", "nodes", "constants", "cause"),
    [
        (17, 16, "y = LayerNormalization(x, x)", "", "LayerNormalization does not exist"),
        (19, 18, 'y = Pad<mode = "wrap">(x, p)', "int64[8] p = {0, 0, 0, 1, 0, 0, 0, 1}", "cannot be 'wrap'"),
        (13, 10, 'y = Resize(x, "", s)', "float[4] s = {1, 1, 2, 2}", "samples at other places"),
        (11, 13, "y, m = Dropout(x) n = Not(m)", "", "results after its first"),
        (8, 7, "y = Max(x, c)", "float c = {0}", "does not broadcast"),
        (17, 19, average_pool(3), "", "may overhang"),
        (19, 17, average_pool(3), "", "may overhang"),
        (18, 17, "a = Shape(x) y = ReduceMax(x, a)", "", "must be constant"),
    ],
)
def test_an_op_without_an_equal_is_refused(source, target, nodes, constants, cause, tmp_path):
    onnx.save(around(source, nodes, constants), tmp_path / "m.onnx")
    error = rulec("--apply", "builtin", tmp_path / "m.onnx", "--opset", target, status=1).stderr
    assert cause in error
    assert '"y"' in error
    assert not (tmp_path / "m.opt.onnx").exists()


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("target", [13, 14])
def test_softmax_takes_empty_axes(axis, target, tmp_path):
    model = parsed(
        11, f"g (float[a, b, c, d] x) => (float[a, b, c, d] y) {{ y = Softmax<axis = {axis}>(x) }}"
    )
    onnx.save(model, tmp_path / "m.onnx")
    rulec("--apply", "builtin", tmp_path / "m.onnx", "--opset", target)
    before, after = session(model), session(onnx.load(tmp_path / "m.opt.onnx"))
    for shape in itertools.product((0, 2), (0, 3), (0, 1), (0, 4)):
        feed = {"x": np.random.default_rng(0).normal(size=shape).astype(np.float32)}
        assert agree(before.run(None, feed), after.run(None, feed)), shape


def test_functions_branches_and_metadata_come_along(tmp_path):
    model = parsed(
        12,
        """g (float[2, 3, 4] x, bool c) => (float[2, 3, 4] y) {
          h = Softmax(x)
          y = If(c) <then_branch = t () => (float[2, 3, 4] a) { a = local.Spread<alpha = 0.5>(h) },
                     else_branch = e () => (float[2, 3, 4] b) { b = LogSoftmax(h) }>
        }
        <domain: "local", opset_import: ["" : 12]>
        Spread <alpha> (v) => (r) {
          m = ReduceSum<axes = [1]>(v) d = Sub(m, v) r = Elu<alpha: float = @alpha>(d)
        }""",
    )
    for node in model.graph.node:
        node.metadata_props.add(key="source", value=node.op_type)
    result = converted(model, 22, tmp_path)
    assert result.ir_version == 10
    assert {node.metadata_props[0].value for node in result.graph.node} == {"Softmax", "If"}
    for condition in (True, False):
        feed = {"x": np.linspace(-2, 2, 24, dtype=np.float32).reshape(2, 3, 4), "c": np.array(condition)}
        assert agree(session(model).run(None, feed), session(result).run(None, feed))


MEASURES = "s = Shape(x) t = Reshape(z, s) k = Cast<to = 9>(t) n = Not(k) a = Cast<to = 1>(n)"
OLD_MODELS = {
    "branch": (
        3,
        f"""g (float[2, 3] x, float[6] z, bool c) => (float[2, 3] y, int64[2] size) {{
          y, size = If(c) <
            then_branch = t () => (float[2, 3] a, int64[2] p) {{ {MEASURES} p = Shape(x) }},
            else_branch = e () => (float[2, 3] b, int64[2] q) {{ b = Neg(x) q = Shape(b) }}>
        }}""",
    ),
    "function": (
        8,
        """g (float[2, 3] x, float[6] z, bool c) => (float[2, 3] y) { y = local.Fold(z) }
        <domain: "local", opset_import: ["" : 8]>
        Fold (v) => (r) { k = Constant<value = float[2] {2, 3}>() s = Cast<to = 7>(k) r = Reshape(v, s) }""",
    ),
}


@pytest.mark.parametrize("name", OLD_MODELS)
def test_new_constants_are_valid_in_opset_8(name, tmp_path):
    ir_version, graph = OLD_MODELS[name]
    model = parsed(8, graph, ir_version)
    onnx.save(model, tmp_path / "m.onnx")
    assert "fold_" in rulec("--apply", "builtin", tmp_path / "m.onnx", "--disable", "inline_function").stdout
    result = onnx.load(tmp_path / "m.opt.onnx")
    onnx.checker.check_model(result, full_check=True)
    assert result.ir_version == ir_version
    feed = {"x": np.ones((2, 3), np.float32), "z": np.arange(6, dtype=np.float32), "c": np.array(True)}
    assert agree(session(model).run(None, feed), session(result).run(None, feed))


@pytest.mark.parametrize(
    ("opset", "kind", "call"),
    [(15, "optional(float[2])", "Optional(x)"), (21, "uint4[2]", "Cast<to = 21>(x)")],
)
def test_no_output_gets_an_identity_that_cannot_take_it(opset, kind, call, tmp_path):
    graph = f"g (float[2] x) => ({kind} y, {kind} z) {{ y = {call} z = {call} }}"
    onnx.save(parsed(opset, graph, ir_version=10), tmp_path / "m.onnx")
    rulec("--apply", "builtin", tmp_path / "m.onnx")
    result = onnx.load(tmp_path / "m.opt.onnx")
    assert is_valid(result)
    session(result)


@pytest.mark.parametrize(
    "branch",
    ["k = Sub(one, one) a = Squeeze(x, k)", "f = ConstantOfShape(s) r = Add(x, f) a = Reshape(r, all)"],
)
def test_a_branch_that_turns_out_invalid_is_not_written(branch, tmp_path):
    graph = f"""g (float[2, 3] x, float[5] w, bool c) => (float[?] y)
    <int64[1] one = {{1}}, int64[1] all = {{-1}}> {{
      s = Shape(w)
      y = If(c) <then_branch = t () => (float[?] a) {{ {branch} }},
                 else_branch = e () => (float[?] b) {{ b = Reshape(x, all) }}>
    }}"""
    onnx.save(parsed(17, graph), tmp_path / "m.onnx")
    assert "an op that cannot run" in rulec("--apply", "builtin", tmp_path / "m.onnx", status=1).stderr
    assert not (tmp_path / "m.opt.onnx").exists()
