"""MNN files and rules, judged by MNN's own converter and runtime."""

import itertools
import random
import subprocess

import mnn_runtime as mnn
import numpy as np
import pytest

from scripts.dev import venvs
from scripts.dev.paths import ROOT, RULEC, SHARED

RULES = ROOT / "rules"
EXAMPLE = ROOT / "examples" / "mnn" / "shuffle_net.mnn"
SAMPLES = SHARED / "models" / "mnn"
LAYOUTS = ["NCHW", "NHWC", "NC4HW4"]
NO_SAMPLES = pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"there are no models in {SAMPLES}")
# Three have no weights, and the runtime no longer has the EltwiseInt8 of the first.
NOT_RUNNABLE = {"RFB-320-quant-KL-5792", "mobilenetV3", "nasnet", "squeezenetv1.1"}

each_model = pytest.mark.parametrize(
    "model",
    ["example", "branching", "external"]
    + [pytest.param(name, marks=NO_SAMPLES) for name in sorted(NOT_RUNNABLE | {"slim-320"})],
    indirect=True,
)


def apply(rules, model, out, *flags):
    """Returns the table of the rules that fired."""
    command = [RULEC, "--apply", rules, model, "-o", out, *flags]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def apply_text(rules, model, out):
    out.with_suffix(".rules").write_text(f"dialect mnn\n{rules}")
    return apply(out.with_suffix(".rules"), model, out)


def from_graph(lines, out):
    out.with_suffix(".graph").write_text("\n".join(["dialect mnn", *lines]))
    apply("builtin", out.with_suffix(".graph"), out, "--disable", "default")
    return out


def assert_same_outputs(before, after, tolerance=0, passed_as=None):
    inputs = mnn.random_inputs(before)
    expected, actual = mnn.run(before, inputs, passed_as), mnn.run(after, inputs, passed_as)
    assert expected.keys() == actual.keys()
    for name, array in expected.items():
        np.testing.assert_allclose(
            actual[name], array, rtol=tolerance, atol=tolerance, err_msg=name, strict=True
        )


def shuffled(array, groups, axis=1):
    first = np.moveaxis(array, axis, 0)
    swapped = first.reshape(groups, -1, *first.shape[1:]).swapaxes(0, 1)
    return np.moveaxis(swapped.reshape(first.shape), 0, axis)


def op(kind, inputs, output, table=None, **main):
    common = {"type": kind, "name": f"{kind}{output}", "inputIndexes": inputs, "outputIndexes": [output]}
    return common | ({"main_type": table, "main": main} if table else {})


def branching_net(then_op):
    """Has subgraphs, metadata and quantization, and something to remove in each graph."""

    def branch(name, last):
        nodes = [op("Input", [], 0, "Input", dformat="NCHW"), op("Identity", [0], 1), last]
        tensors = [f"{name}/in", f"{name}/copy", f"{name}/out"]
        return {"name": name, "inputs": [0], "outputs": [2], "tensors": tensors, "nodes": nodes}

    branches = {
        "then_graph": "then",
        "else_graph": "else",
        "aliases_inputs": [{"data": []}, {"data": ["then/in", "else/in"]}],
        "aliases_outputs": [{"data": ["then/out", "else/out"]}],
    }
    return {
        "bizCode": "café",
        "mnn_uuid": "our own",
        "extraInfo": {"version": "3.6.1", "name": "notes"},
        "sourceType": "ONNX",
        "tensorName": ["x", "copy", "condition", "chosen", "y"],
        "outputName": ["y"],
        "extraTensorDescribe": [{"index": 4, "name": "y", "quantInfo": {"scale": 0.125, "type": "DT_INT8"}}],
        "oplists": [
            op("Input", [], 0, "Input", dims=[2, 6, 3, 5], dformat="NCHW"),
            op("Identity", [0], 1),
            op("Const", [], 2, "Blob", dataType="DT_INT32", int32s=[1]),
            op("If", [2, 1], 3, "IfParam", **branches),
            op("UnaryOp", [3], 4, "UnaryOp", opType="NEG"),
        ],
        "subgraphs": [branch("then", then_op), branch("else", op("TanH", [1], 2))],
    }


@pytest.fixture(scope="module")
def model(request, tmp_path_factory):
    made = tmp_path_factory.mktemp("mnn") / f"{request.param}.mnn"
    if request.param == "branching":
        mnn.save(branching_net(op("Sigmoid", [1], 2)), made)
    elif request.param == "external":
        weights = np.random.default_rng(0).uniform(-1, 1, 32 * 32).round(3).tolist()
        common = {"inputCount": 32, "outputCount": 32}
        ops = [
            op("Input", [], 0, "Input", dims=[1, 32, 4, 4], dformat="NC4HW4"),
            op("Convolution", [0], 1, "Convolution2D", common=common, weight=weights, bias=weights[:32]),
            op("ReLU", [1], 2, "Relu"),
            op("Const", [], 3, "Blob", dims=[1024], float32s=weights),
            op("TanH", [3], 4),
        ]
        mnn.save({"oplists": ops, "tensorName": list("xhycz")}, made.with_name("inline.mnn"))
        mnn.repack(made.with_name("inline.mnn"), made, "--saveExternalData")
        assert made.with_suffix(".mnn.weight").stat().st_size >= 4 * len(weights)
    else:
        return EXAMPLE if request.param == "example" else SAMPLES / made.name
    return made


@each_model
def test_bytes_are_kept_when_no_rule_fires(model, tmp_path):
    apply("builtin", model, tmp_path / model.name, "--disable", "default")
    for original in model.parent.glob(f"{model.name}*"):
        assert (tmp_path / original.name).read_bytes() == original.read_bytes()


@each_model
def test_every_field_survives_a_rule_and_its_inverse(model, tmp_path):
    net = mnn.fields(model)
    ops = net["oplists"] + [node for subgraph in net.get("subgraphs", []) for node in subgraph["nodes"]]
    kinds = {node["type"] for node in ops} - {"Input", "Const"}
    rule = "rule {0}_{1} {{\n before *ys = {1}(*xs, externalPath = path?, **rest)\n when path {2}\n"
    rule += " after *ys = {1}(*xs, externalPath = {3}, **rest)\n}}\n"
    there = "".join(rule.format("mark", kind, "is none", '"mark"') for kind in kinds)
    back = "".join(rule.format("unmark", kind, "is not none", "none") for kind in kinds)
    out = tmp_path / "out.mnn"
    fired = apply_text(f"{there}pass back after default\n{back}", model, out)

    assert all(f"unmark_{kind}" in fired for kind in kinds)
    assert out.read_bytes() != model.read_bytes()
    assert mnn.fields(out) == net
    assert mnn.repack(out, tmp_path / "ours.mnn") == mnn.repack(model, tmp_path / "theirs.mnn")


@each_model
def test_shipped_rules_keep_the_outputs_and_reach_a_fixed_point(model, tmp_path):
    once, twice, compiled = (tmp_path / f"{name}.mnn" for name in ("once", "twice", "compiled"))
    apply(RULES, model, once)
    apply(RULES, once, twice)
    apply("builtin", model, compiled)
    assert once.read_bytes() == twice.read_bytes() == compiled.read_bytes()
    if model.parent != SAMPLES:
        assert once.read_bytes() != model.read_bytes()
    if model != EXAMPLE and model.stem not in NOT_RUNNABLE:
        assert_same_outputs(model, once)


def test_shuffle_matches_numpy(tmp_path):
    """For each format, and for each divisor of each number of channels up to 24."""
    ops, names, cases = [], [], {}
    for layout in ("NC4HW4", "NCHW", "NHWC"):
        for channels in range(1, 25):
            source = len(ops)
            dims = [2, 3, 5, channels] if layout == "NHWC" else [2, channels, 3, 5]
            ops.append(op("Input", [], source, "Input", dims=dims, dformat=layout))
            names.append(f"{layout}_{channels}")
            for groups in (groups for groups in range(1, channels + 1) if channels % groups == 0):
                attribute = {"tensor": {"int32s": [groups]}} | ({"key": "group"} if groups % 2 else {})
                ops.append(
                    op("Plugin", [source], len(ops), "Plugin", type="ShuffleChannel", attr=[attribute])
                )
                names.append(f"{names[source]}_{groups}")
                cases[names[-1]] = (names[source], groups, 3 if layout == "NHWC" else 1)
    mnn.save({"oplists": ops, "tensorName": names}, tmp_path / "in.mnn")
    apply(RULES, tmp_path / "in.mnn", tmp_path / "out.mnn")

    inputs = mnn.random_inputs(tmp_path / "in.mnn")
    outputs = mnn.run(tmp_path / "out.mnn", inputs)
    assert outputs.keys() == cases.keys()
    for name, (source, groups, axis) in cases.items():
        np.testing.assert_array_equal(
            outputs[name], shuffled(inputs[source], groups, axis), name, strict=True
        )


def test_shuffle_in_a_subgraph_matches_numpy(tmp_path):
    shuffle = op("Plugin", [1], 2, "Plugin", type="ShuffleChannel", attr=[{"tensor": {"int32s": [2]}}])
    net = branching_net(shuffle) | {"extraTensorDescribe": []}
    mnn.save(net, tmp_path / "in.mnn")
    apply(RULES, tmp_path / "in.mnn", tmp_path / "out.mnn")
    inputs = mnn.random_inputs(tmp_path / "in.mnn")
    np.testing.assert_array_equal(mnn.run(tmp_path / "out.mnn", inputs)["y"], -shuffled(inputs["x"], 2))


def test_example_matches_numpy(tmp_path):
    fired = apply(RULES, EXAMPLE, tmp_path / "out.mnn")
    assert all(rule in fired for rule in ("transform_shuffle_channel", "fuse_scale", "fuse_activation"))
    _, pointwise, scale, _, _, depthwise = (node["main"] for node in mnn.fields(EXAMPLE)["oplists"])
    inputs = mnn.random_inputs(EXAMPLE)

    def per_channel(numbers):
        return np.reshape(numbers, (-1, 1, 1))

    h = np.einsum("oc,nchw->nohw", np.reshape(pointwise["weight"], (12, 12)), inputs["data"])
    h = (h + per_channel(pointwise["bias"])) * per_channel(scale["scaleData"]) + per_channel(
        scale["biasData"]
    )
    h = np.pad(shuffled(np.maximum(h, 0), 3), [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(h, (3, 3), axis=(2, 3))
    y = np.einsum("cij,nchwij->nchw", np.reshape(depthwise["weight"], (12, 3, 3)), windows)
    actual = mnn.run(tmp_path / "out.mnn", inputs)["depthwise"]
    np.testing.assert_allclose(actual, y + per_channel(depthwise["bias"]), atol=1e-4)


def inputs_in_each_layout(shape):
    return [f"input in_{layout}: f32{shape}; in_{layout}.format = {layout}" for layout in LAYOUTS]


def random_move(generator, x):
    """Keeps the rank at 4, and 48 elements."""
    layout = generator.choice(LAYOUTS)
    order = generator.choice(["NCHW", "NHWC"])
    perm = generator.choice([[0, 1, 2, 3], generator.sample(range(4), 4)])
    shape = generator.sample(generator.choice([[2, 2, 3, 4], [1, 2, -1, 4]]), 4)
    copied = generator.choice([[0, 0, -1, 0], [0, 0, -1, 1]])
    return generator.choice(
        [
            f"ConvertTensor({x}, dest = {layout})",
            f"ConvertTensor({x}, dest = {layout})",
            f"Transpose({x}, perm = {perm})",
            f"Permute({x}, dims = {perm})",
            f"Reshape({x}, dims = {generator.choice([shape, copied])}, dimType = {order})",
            f"Reshape({x}, shape = {shape}, dimType = {order})",
            generator.choice([f"Identity({x})", f"Concat({x}, axis = 1)"]),
            generator.choice([f"ReLU({x})", f"ReLU6({x})", f"ReLU({x}, slope = 0.5)"]),
        ]
    )


def test_random_chains_keep_their_outputs(tmp_path):
    generator = random.Random(0)
    lines = inputs_in_each_layout([2, 3, 2, 4])
    for chain in range(600):
        x = f"in_{generator.choice(LAYOUTS)}"
        for _ in range(4):
            x = random_move(generator, x)
        lines.append(f"y{chain} = {x}")
    before = from_graph(lines, tmp_path / "in.mnn")
    fired = apply(RULES, before, tmp_path / "out.mnn")
    for rule in ("copy", "conversion", "transpose", "reshape", "second_relu"):
        assert f"drop_{rule}" in fired
    for rule in ("conversions", "transposes", "reshapes"):
        assert f"merge_{rule}" in fired
    for passed_as in (None, *LAYOUTS):
        assert_same_outputs(before, tmp_path / "out.mnn", passed_as=passed_as)
    assert "merge_" not in apply("builtin", tmp_path / "out.mnn", tmp_path / "twice.mnn")
    assert (tmp_path / "twice.mnn").read_bytes() == (tmp_path / "out.mnn").read_bytes()


@pytest.mark.parametrize("shape", [[2, 3, 5], [2, 3, 4, 5], [2, 3, 4, 5, 1]], ids=len)
@pytest.mark.parametrize("source", ["TanH({})", "BinaryOp({0}, {0})"], ids=["known", "unknown"])
def test_conversions_keep_their_outputs_at_any_rank_and_from_any_format(shape, source, tmp_path):
    lines = inputs_in_each_layout(shape)
    for first, *path in (each for length in (2, 3, 4) for each in itertools.product(LAYOUTS, repeat=length)):
        x = source.format(f"in_{first}")
        for layout in path:
            x = f"ConvertTensor({x}, dest = {layout})"
        lines.append(f"{'_'.join([first, *path])} = UnaryOp({x}, opType = NEG)")
    before = from_graph(lines, tmp_path / "in.mnn")
    assert "merge_conversions" in apply(RULES, before, tmp_path / "out.mnn")
    for passed_as in LAYOUTS:
        assert_same_outputs(before, tmp_path / "out.mnn", passed_as=passed_as)


def test_no_rewrite_changes_which_moves_the_runtime_fuses_wrongly(tmp_path):
    permuted = "ConvertTensor(Permute(in_NHWC, dims = [2, 0, 1, 3]), dest = NHWC)"
    lines = [
        *inputs_in_each_layout([2, 3, 2, 4]),
        f"y = ConvertTensor(ConvertTensor({permuted}, dest = NCHW), dest = NC4HW4)",
        "swapped = Permute(in_NCHW, dims = [2, 3, 0, 1])",
        "z = Concat(ConvertTensor(ConvertTensor(swapped, dest = NCHW), dest = NC4HW4), axis = 1)",
    ]
    before = from_graph(lines, tmp_path / "in.mnn")
    apply(RULES, before, tmp_path / "out.mnn")
    assert_same_outputs(before, tmp_path / "out.mnn")


def test_random_quantized_chains_keep_their_outputs(tmp_path):
    """Some values have a scale, which the runtime lends to others."""
    generator = random.Random(1)
    lines = []
    for chain in range(300):
        x = f"x{chain}"
        lines.append(f"input {x}: f32[2, 3, 2, 4]; {x}.format = {generator.choice(LAYOUTS)}")
        for step in range(6):
            stop = generator.choice([f"TanH({x})", f"BinaryOp({x}, {x})", f"Softmax({x}, axis = 1)"])
            call, x = stop if generator.random() < 0.3 else random_move(generator, x), f"v{chain}_{step}"
            lines.append(f"{x} = {call}")
            if generator.random() < 0.25:
                lines.append(f"{x}.scale = {generator.choice([0.25, 0.5])}; {x}.quantizedType = DT_INT8")
        lines.append(f"y{chain} = TanH({x})")
    before = from_graph(lines, tmp_path / "in.mnn")
    assert "drop_copy" in apply(RULES, before, tmp_path / "out.mnn")
    assert_same_outputs(before, tmp_path / "out.mnn")

    def scales(model):
        return sorted(each["quantInfo"]["scale"] for each in mnn.fields(model)["extraTensorDescribe"])

    assert scales(tmp_path / "out.mnn") == scales(before)


def test_fused_convolutions_keep_their_outputs(tmp_path):
    generator = np.random.default_rng(0)

    def floats(count):
        return f"{generator.uniform(-1, 1, count).round(3).tolist()}: f32[{count}]"

    lines = ["input x: f32[2, 6, 7, 7]; x.format = NC4HW4"]
    for kind in ("Convolution", "ConvolutionDepthwise", "Deconvolution", "DeconvolutionDepthwise"):
        groups, count = (6, 6) if "Depthwise" in kind else (1, 5)
        for size, activation in [(1, "ReLU"), (1, "ReLU6"), (3, "ReLU"), (3, "ReLU6")]:
            common = {
                "kernelX": size,
                "kernelY": size,
                "group": groups,
                "inputCount": 6,
                "outputCount": count,
            }
            options = ", ".join(f"common.{name} = {number}" for name, number in common.items())
            weight = floats(count * 6 // groups * size**2)
            h = f"{kind}(x, {options}, weight = {weight}, bias = {floats(count)})"
            if kind.startswith("Convolution"):
                h = f"Scale({h}, channels = {count}, scaleData = {floats(count)}, biasData = {floats(count)})"
            lines.append(f"y{len(lines)} = {activation}({h})")
    before = from_graph(lines, tmp_path / "in.mnn")
    apply(RULES, before, tmp_path / "out.mnn")
    assert len(mnn.fields(tmp_path / "out.mnn")["oplists"]) == len(lines)
    assert_same_outputs(before, tmp_path / "out.mnn", tolerance=1e-4)


def test_a_rule_can_change_the_format_of_an_input(tmp_path):
    lines = ["input x: f32[1, 2, 3, 4]; x.format = NHWC", "y = TanH(ConvertTensor(x, dest = NCHW))"]
    rule = "rule r {\n changes interface\n before y = ConvertTensor(x, **_)\n after replace_input(x, y)\n}"
    apply_text(rule, from_graph(lines, tmp_path / "in.mnn"), tmp_path / "out.mnn")
    declared = mnn.declared_inputs(mnn.fields(tmp_path / "out.mnn"))
    assert declared == {"x": {"dims": [1, 4, 2, 3], "dtype": "DT_FLOAT", "dformat": "NCHW"}}


@pytest.mark.parametrize(
    ("script", "committed"),
    [("scripts.tables.mnn", ROOT / "runtime/dialects/mnn/layout.inc"), ("examples.mnn.shuffle_net", EXAMPLE)],
    ids=["layout", "example"],
)
def test_generated_file_is_current(script, committed, tmp_path):
    subprocess.run([venvs.mnn(), "-m", script, tmp_path / committed.name], cwd=ROOT, check=True)
    assert (tmp_path / committed.name).read_bytes() == committed.read_bytes()
