"""`--compare`, `--validate` and the flags that prepare a model, on whole models."""

import shutil

import numpy as np
import onnx
import pytest
from command import RULES, TINY_NET, models_in, needs_corpus, rulec, saved

from scripts import judge_onnx
from scripts.dev.paths import CORPUS

WRONG_RULE = """dialect onnx
rule erf_as_tanh {
  before y = Erf(x)
  after  y = Tanh(Mul(x, 3))
}
"""


@needs_corpus
def test_names_the_wrong_rule_among_the_shipped_ones(tmp_path):
    rules = shutil.copytree(RULES, tmp_path / "rules")
    saved(rules / "onnx" / "wrong.rules", WRONG_RULE)
    out = tmp_path / "out.onnx"
    report = rulec("--apply", rules, CORPUS / "bert.onnx", "-o", out, "--validate", status=1).stderr
    assert "wrong.rules:2:6: error: rule 'erf_as_tanh' changes what the model computes" in report
    assert "/Erf" in report
    assert not out.exists()


@pytest.mark.parametrize("model", [pytest.param(TINY_NET, id="tiny_net"), *models_in(CORPUS, "*.onnx")])
def test_generated_inputs_run_and_agree(model, tmp_path):
    done = rulec("--apply", "builtin", model, "-o", tmp_path / "out.onnx", "--validate")
    assert "the outputs agree" in done.stdout
    assert done.stderr == ""


@needs_corpus
@pytest.mark.parametrize("name", ["bert", "bert_dynamo", "gpt2", "llama", "vit", "swin"])
@pytest.mark.parametrize("flags", [["--opset=23"], ["--enable=onnx_runtime"]], ids=["opset", "fused"])
def test_converted_and_fused_models_agree(name, flags, tmp_path):
    model, plain, out = CORPUS / f"{name}.onnx", tmp_path / "plain.onnx", tmp_path / "out.onnx"
    rulec("--apply", "builtin", model, "-o", plain)
    rulec("--apply", "builtin", model, "-o", out, *flags)
    before, after = onnx.load(model), onnx.load(out)
    feeds = judge_onnx.feeds_for(model, before)
    assert all(map(judge_onnx.same_values, judge_onnx.run(before, feeds), judge_onnx.run(after, feeds)))
    # ONNX Runtime's fusions are of the ops around a layer norm and a Gelu, and llama has neither.
    assert after != onnx.load(plain) or name == "llama"


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_inputs_come_from_numpy(save, tmp_path):
    text = "dialect onnx\ninput x: f32[n, 2]\ny = {}(x)\noutput y\n"
    a, b = (saved(tmp_path / f"{op}.graph", text.format(op)) for op in ("Relu", "Abs"))
    save(tmp_path / "positive.npz", x=np.float32([[1, 2], [3, 4], [5, 6]]))
    save(tmp_path / "negative.npz", x=np.asfortranarray(np.float32([[1, -7], [3, 4]])))
    assert "x: f32[3, 2]" in rulec("--compare", a, b, "--inputs", tmp_path / "positive.npz").stdout
    done = rulec("--compare", a, b, "--inputs", tmp_path / "negative.npz", status=1)
    assert "element [0, 1] is 7, not 0" in done.stderr


def test_a_float_is_varied_whatever_its_name(tmp_path):
    text = "dialect onnx\ninput masked: f32[4, 8]\ny = {}(masked)\noutput y\n"
    a, b = (saved(tmp_path / f"{op}.graph", text.format(op)) for op in ("Relu", "Abs"))
    assert "differs" in rulec("--compare", a, b, status=1).stderr


def test_an_extra_output_is_a_difference(tmp_path):
    text = "dialect onnx\ninput x: f32[2]\ny = Relu(x)\nz = Neg(x)\noutput {}\n"
    one, two = (
        saved(tmp_path / "one.graph", text.format("y")),
        saved(tmp_path / "two.graph", text.format("y, z")),
    )
    assert "only the second model has it" in rulec("--compare", one, two, status=1).stderr
