"""The shipped rules on whole models, judged by the ONNX checker and ONNX Runtime."""

import shlex
import subprocess
import sys

import onnx
import pytest
from command import RULES, models_in, needs_corpus

from scripts import judge_onnx
from scripts.dev.paths import CORPUS, EXAMPLE_MODELS, ROOT, RULEC

TRAPS = ROOT / "tests" / "traps"

each_back_end = pytest.mark.parametrize("rules", [str(RULES), "builtin"], ids=["interpreted", "builtin"])
each_model = pytest.mark.parametrize(
    "model",
    [model for folder in (TRAPS, EXAMPLE_MODELS, CORPUS) for model in models_in(folder, "*.onnx*")],
)


def apply(rules, model, out):
    subprocess.run([RULEC, "--apply", rules, model, "-o", out], check=True, timeout=judge_onnx.TIMEOUT_S)
    return out


@each_back_end
@pytest.mark.parametrize(
    "arguments",
    [[TRAPS], [EXAMPLE_MODELS], pytest.param([CORPUS, "--max-ratio", "0.80"], marks=needs_corpus)],
    ids=["traps", "examples", "corpus"],
)
def test_judge_holds(rules, arguments):
    command = shlex.join([str(RULEC), "--apply", rules, "{in}", "-o", "{out}"])
    subprocess.run([sys.executable, judge_onnx.__file__, command, *arguments], check=True)


def test_results_get_through_the_quantizer():
    command = shlex.join([str(RULEC), "--apply", "builtin", "{in}", "-o", "{out}"])
    cases = ROOT / "tests" / "quantized_next"
    subprocess.run([sys.executable, "-m", "scripts.judge_quantized", command, cases], check=True, cwd=ROOT)


@each_model
def test_back_ends_give_the_same_bytes(model, tmp_path):
    interpreted = apply(RULES, model, tmp_path / "interpreted.onnx")
    compiled = apply("builtin", model, tmp_path / "compiled.onnx")
    assert interpreted.read_bytes() == compiled.read_bytes()


@each_model
def test_second_run_changes_nothing(model, tmp_path):
    once = apply("builtin", model, tmp_path / "once.onnx")
    twice = apply("builtin", once, tmp_path / "twice.onnx")
    assert once.read_bytes() == twice.read_bytes()


@needs_corpus
def test_resnet50_loses_its_batch_norms(tmp_path):
    optimized = onnx.load(apply("builtin", CORPUS / "resnet50.onnx", tmp_path / "out.onnx"))
    assert len(judge_onnx.operations(optimized)) <= 122
