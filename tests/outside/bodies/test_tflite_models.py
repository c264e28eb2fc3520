"""What the bodies make of whole TFLite and Circle models: their sizes, and their translations to ONNX."""

import re
from types import SimpleNamespace

import litert
import numpy as np
import onnx
import onnx_runtime
import pytest
from command import needs_corpus, rulec, saved
from harness import misinference
from test_tflite import CANNOT_RUN, MODELS, convert
from tflite_fields import fields_of

#: By the first op that has no body.
CANNOT_BE_TRANSLATED = {
    "audio_preprocessor_int8": "custom.SignalWindow",
    "sparse_tensor": "custom.FakeOp",
    "while_000": "custom.BatchMatMulV2",
    "blockwise_quantized": "quantized_tensor",
    "trained_lstm_int8": "UNIDIRECTIONAL_SEQUENCE_LSTM",
    "wakeword_vad_int8": "CALL_ONCE",
}
#: As a share of the largest magnitude of an output. docs/tflite.md gives the reasons.
TOLERANCES = {"dtln_quant_1": 0.05, "mobilenet_v2_int8_nchw": 0.16}
PATHS = [case.values[0] for case in MODELS if case.values[0]]


def assert_runs_as_onnx(model, folder, tolerance=1e-4):
    rulec("--apply", "builtin", model, "-o", folder / "out.onnx")
    inputs, expected = litert.call(litert.run_main_graph_here, model, 2)
    graph = onnx.load(folder / "out.onnx").graph
    names = [value.name for value in graph.input]
    if model.suffix == ".tflite":
        assert (names, [value.name for value in graph.output]) == (list(inputs), list(expected))
    outputs = onnx_runtime.run(folder / "out.onnx", dict(zip(names, inputs.values(), strict=True)))
    for actual, wanted in zip(outputs, expected.values(), strict=True):
        assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape)
        largest = np.abs(wanted.astype(float)).max()
        np.testing.assert_allclose(actual.astype(float), wanted.astype(float), 0, tolerance * largest)


@pytest.mark.parametrize("model", MODELS)
def test_as_onnx_a_model_gives_the_same_outputs_or_names_an_op(model, tmp_path):
    if model.stem in CANNOT_BE_TRANSLATED:
        refusal = rulec("--apply", "builtin", model, "-o", tmp_path / "out.onnx", status=1)
        assert CANNOT_BE_TRANSLATED[model.stem] in refusal.stderr
    else:
        assert_runs_as_onnx(model, tmp_path, TOLERANCES.get(model.stem, 1e-4))


def result_types(printed):
    """The type of each result of an op, or None."""
    name = r"(?:`[^`]*`|\w+)"
    typed = rf"{name}(?:: (\w+(?:\[[^\]]*\])?))?"
    sides = re.findall(rf"^ *((?:{typed}(?:, )?)+) = [\w.`]+\(", printed, re.MULTILINE)
    return [match[1] for side, _ in sides for match in re.finditer(typed, side)]


def share_with_a_rank(types):
    tensors = [text for text in types if text != "opaque"]
    return sum("[" in (text or "") for text in tensors) / len(tensors)


@needs_corpus
def test_nearly_all_values_have_a_rank():
    assert (
        share_with_a_rank([t for model in PATHS for t in result_types(rulec("--print", model).stdout)])
        >= 0.95
    )


def test_inferred_sizes_are_those_of_litert(tmp_path):
    """The shapes that the files state are removed first, so all come from the inputs."""
    types = []
    for model in (model for model in PATHS if model.suffix == ".tflite" and model.stem not in CANNOT_RUN):
        symbols, results = litert.call(litert.sizes_here, model, tmp_path / model.name, 3)
        printed = rulec("--print", tmp_path / model.name).stdout
        assert not misinference(SimpleNamespace(results=results), results.values(), printed, symbols), model
        types += result_types(printed)
    assert share_with_a_rank(types) >= 0.95


def test_weights_with_a_scale_for_each_block(tmp_path):
    weights = np.random.default_rng(0).integers(-8, 8, 8 * 64).tolist()
    statements = f"input x: f32[1, 64]\nconst w: i4[8, 64] = {weights}\ny = FULLY_CONNECTED(x, w)"
    model = convert(statements, tmp_path / "in.tflite")
    litert.call(litert.quantize_by_blocks_here, model, "w", 32)
    assert_runs_as_onnx(model, tmp_path, 0.02)


SPARSE = """
input x: f32[3, 4]
const w: f32[3, 4] = [0, 0, 1, 2, 0, 0, 0, 0, 3, 0, 4, 5]
y = ADD(x, DENSIFY(w))
"""


@pytest.mark.parametrize("block_size", [1, 2])
def test_sparse_weights(block_size, tmp_path):
    model = convert(SPARSE, tmp_path / "in.tflite")
    litert.call(litert.make_sparse_here, model, "w", block_size)
    assert_runs_as_onnx(model, tmp_path)


@pytest.mark.parametrize("shift", [-1, 1])
def test_sparse_weights_whose_indices_lead_nowhere(shift, tmp_path):
    model = convert(SPARSE, tmp_path / "in.tflite")
    litert.call(litert.make_sparse_here, model, "w", 1, shift)
    assert "'w'" in rulec("--apply", "builtin", model, "-o", tmp_path / "out.onnx", status=1).stderr


def test_new_ops_are_written_with_shapes(tmp_path):
    halves = "a, b = SPLIT(1, x, num_splits = 2); y = CONCATENATION(TANH(a), TANH(b), axis = 1)"
    rules = saved(
        tmp_path / "a.rules", f"dialect tflite\nrule r {{ before y = RELU(x); after {{ {halves} }} }}"
    )
    rulec("--apply", rules, convert("input x: f32[1, 4]\ny = RELU(x)", tmp_path / "in.tflite"))
    (graph,) = litert.call(fields_of, tmp_path / "in.opt.tflite")[0]["subgraphs"]
    assert [graph["tensors"][index]["shape"] for index in graph["operators"][0]["outputs"]] == [[1, 2]] * 2


SHOW_FIXED_SIZES = """dialect tflite
rule show {
  before y = SHAPE(x, out_type = INT32)
  when   is_output(y)
  after  y = cast([int(size) if known(size) else -1 for size in fixed_shape(x)], i32)
}
"""
MEASURED = "SHAPE(x, out_type = INT32)"


@pytest.mark.parametrize(
    ("expression", "flags", "fixed"),
    [
        ("CONV_2D(x, 1: f32[3, 1, 1, 2], 0: f32[3], stride_w = 1, stride_h = 1)", [], [-1, -1, -1, 3]),
        (
            "DEPTHWISE_CONV_2D(x, 1: f32[1, 3, 3, 4], 0: f32[4], stride_w = 2, stride_h = 2)",
            [],
            [-1, -1, -1, 4],
        ),
        ("MEAN(CAST(x, out_data_type = FLOAT64), [1], keep_dims = true)", [], [-1, 1, -1, -1]),
        ("SLICE(x, [0, 1, 1, 0], [1, 2, -1, -1])", [], [1, 2, -1, -1]),
        (f"FILL(CONCATENATION({MEASURED}, [3]), 1.0)", [], [-1, -1, -1, -1, 3]),
        (f"FILL(CONCATENATION({MEASURED}, [3]), 1.0)", ["--input-shape=x=_,5,4,2"], [-1, 5, 4, 2, 3]),
    ],
)
def test_a_size_is_fixed_only_if_it_outlasts_resizing(expression, flags, fixed, tmp_path):
    statements = f"input x: f32[1, 4, 4, 2]\ny = SHAPE({expression}, out_type = INT32)"
    model, rules = convert(statements, tmp_path / "in.tflite"), saved(tmp_path / "a.rules", SHOW_FIXED_SIZES)
    rulec("--apply", rules, model, "-o", tmp_path / "out.graph", *flags)
    assert f"= {fixed}" in (tmp_path / "out.graph").read_text()
