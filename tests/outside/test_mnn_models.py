"""What the bodies make of whole MNN models: their types, their ONNX and their validation, judged by MNN."""

import re

import mnn_runtime as mnn
import numpy as np
import onnxruntime
import pytest
from command import RULES, rulec, saved

from scripts.dev.paths import ROOT, SHARED

EXAMPLE = ROOT / "examples" / "mnn" / "shuffle_net.mnn"
SAMPLES = SHARED / "models" / "mnn"
QUANTIZED = SAMPLES / "RFB-320-quant-KL-5792.mnn"
WITH_WEIGHTS = [SAMPLES / "slim-320.mnn", SHARED / "cases" / "dense_layers.mnn"]
WITHOUT_WEIGHTS = [SAMPLES / f"{name}.mnn" for name in ("mobilenetV3", "nasnet", "squeezenetv1.1")]
NO_SAMPLES = pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"there are no models in {SAMPLES}")

GIVE_WEIGHTS = """
fn numbers(count: int, size: float) -> tensor {
  let cycle = tensor([float((i * i * 37 + i) % 101 - 50) / 50 for i in range(103)])
  cast(reshape(broadcast(cycle, [div(count, 103) + 1, 103]), [-1])[:count] * size, f32)
}

rule give_weights {
  before y = f@(Convolution | ConvolutionDepthwise)(x, weight = old?, **rest)
  when   old is none
  let    area = int(rest["common.kernelX"]) * int(rest["common.kernelY"])
  let    inputs = area * int(x.shape[1]) if f == Convolution else area
  let    count = int(y.shape[1])
  after  y = f(x, weight = numbers(count * inputs, 2 / sqrt(inputs)), bias = numbers(count, 0.5), **rest)
}

rule give_factors {
  before y = Scale(x, channels = count, scaleData = old?)
  when   old is none
  after  y = Scale(x, channels = count, scaleData = numbers(count, 2), biasData = numbers(count, 0.5))
}
"""

# MNN no longer has a kernel for EltwiseInt8, which the quantized model uses once.
ADD_AS_FLOATS = """
rule add_as_floats {
  before y = EltwiseInt8(a, b, inputQuan0.tensorScale = p, inputQuan1.tensorScale = q,
                         outputQuan.tensorScale = r)
  let    total = Eltwise(Int8ToFloat(a, tensorScale = p), Int8ToFloat(b, tensorScale = q), type = SUM)
  after  y = FloatToInt8(total, tensorScale = r)
}
"""


def each_of(*models):
    cases = [
        pytest.param(model, id=model.stem, marks=[] if model == EXAMPLE else NO_SAMPLES) for model in models
    ]
    return pytest.mark.parametrize("model", cases)


def rewritten(model, rules, out):
    rulec("--apply", saved(out.with_suffix(".rules"), f"dialect mnn\n{rules}"), model, "-o", out)
    return out


def in_both_runtimes(model, folder, inputs):
    """Pairs of MNN's and ONNX Runtime's output, after a check that both have the same interface."""
    session = onnxruntime.InferenceSession(rewritten(model, "", folder / "out.onnx"))
    expected = mnn.run(model, inputs)
    assert [each.name for each in session.get_inputs()] == list(inputs)
    assert [each.name for each in session.get_outputs()] == list(expected)
    return zip(expected.values(), session.run(None, inputs), strict=True)


@each_of(EXAMPLE, QUANTIZED, *WITH_WEIGHTS, *WITHOUT_WEIGHTS)
def test_every_value_has_the_shape_and_the_format_that_mnn_computes(model, tmp_path):
    if model == EXAMPLE:
        rulec("--apply", RULES, model, "-o", model := tmp_path / "runnable.mnn")
    printed = rulec("--print", model).stdout
    name = r"^(?:input |const )?`?(.+?)`?"
    shapes = dict(re.findall(rf"{name}: \w+\[([^\]]*)\](?: =|$)", printed, re.MULTILINE))
    formats = dict(re.findall(rf"{name}\.format = (\w+)$", printed, re.MULTILINE))
    actual = mnn.shapes_and_formats(model)
    assert len(actual) >= len(mnn.fields(model)["oplists"])
    assert {name: (shapes.get(name), formats.get(name)) for name in actual} == {
        name: (", ".join(map(str, shape)), layout) for name, (shape, layout) in actual.items()
    }


@each_of(EXAMPLE, *WITH_WEIGHTS, *WITHOUT_WEIGHTS)
def test_as_onnx_it_gives_the_outputs_of_mnn(model, tmp_path):
    if model == EXAMPLE:
        rulec("--apply", RULES, model, "-o", model := tmp_path / "runnable.mnn")
    elif model in WITHOUT_WEIGHTS:
        model = rewritten(model, GIVE_WEIGHTS, tmp_path / "runnable.mnn")
    inputs = {name: array / 8 for name, array in mnn.random_inputs(model).items()}
    for expected, actual in in_both_runtimes(model, tmp_path, inputs):
        assert np.ptp(expected) > 0
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-4 * np.abs(expected).max(), strict=True)


@each_of(QUANTIZED)
def test_as_onnx_the_quantized_model_is_close(model, tmp_path):
    model = rewritten(model, ADD_AS_FLOATS, tmp_path / "runnable.mnn")
    inputs = {name: array / 8 for name, array in mnn.random_inputs(model).items()}
    for expected, actual in in_both_runtimes(model, tmp_path, inputs):
        errors = np.abs(actual - expected) / np.abs(expected).max()
        assert errors.max() <= 0.1
        assert errors.mean() <= 0.005


def test_the_example_passes_validation_with_its_plugin(tmp_path):
    assert "agree" in rulec("--apply", RULES, EXAMPLE, "-o", tmp_path / "out.mnn", "--validate").stdout
