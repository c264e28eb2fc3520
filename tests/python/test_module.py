"""The installed Python package. tests/outside/test_packages.py runs this in an environment that has it."""

import re
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
import rulec

ROOT = Path(__file__).parents[2]
TINY_NET = ROOT / "examples" / "models" / "tiny_net.onnx"
WRONG = "dialect onnx\nrule relu_as_abs { before y = Relu(x); after y = Abs(x) }"


def test_a_model_comes_back_in_the_form_it_had(tmp_path):
    path = Path(shutil.copy(TINY_NET, tmp_path / "ré seau.onnx"))
    result = rulec.apply(path.read_bytes())
    assert len(onnx.load_from_string(result).graph.node) < len(onnx.load(path).graph.node)
    assert rulec.apply(onnx.load(path)) == onnx.load_from_string(result)
    assert rulec.apply(path) == tmp_path / "ré seau.opt.onnx"
    assert Path(rulec.apply(str(path))).read_bytes() == result
    assert rulec.apply(path.read_bytes(), rulec.RULES_DIR) == result


def test_rules_as_text_and_statistics():
    stats = rulec.Stats()
    rulec.apply(TINY_NET.read_bytes(), WRONG, stats=stats)
    relus = sum(node.op_type == "Relu" for node in onnx.load(TINY_NET).graph.node)
    assert stats.rewrites == {"relu_as_abs": relus}


def test_sizes_and_opset():
    text = '<ir_version: 8, opset_import: ["" : 17]> g (float[n, m] x) => (float[n, m] y) { y = Relu(x) }'
    model = rulec.apply(onnx.parser.parse_model(text), shapes={"x": [3, None]}, dims={"m": 2}, opset=21)
    assert [size.dim_value for size in model.graph.output[0].type.tensor_type.shape.dim] == [3, 2]
    assert model.opset_import[0].version == 21


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((b"nonsense",), "ONNX"),
        (("missing.onnx",), "No such file"),
        ((TINY_NET.read_bytes(), WRONG.replace("Abs", "Abz")), r"2:\d+: error: .*did you mean 'Abs'"),
    ],
    ids=["damaged", "missing", "mistake"],
)
def test_errors_carry_the_diagnostic(arguments, message):
    with pytest.raises(rulec.Error, match=message):
        rulec.apply(*arguments)


def test_a_wrong_rule_is_found_in_three_ways():
    model = TINY_NET.read_bytes()
    assert rulec.verify(WRONG).verdicts == {"relu_as_abs": "refuted"}
    assert not rulec.compare(model, rulec.apply(model, WRONG))
    with pytest.raises(rulec.Error, match="rule 'relu_as_abs' changes what the model computes"):
        rulec.apply(model, WRONG, validate=True)
    assert rulec.verify(only="merge_transposes", effort=20)
    assert rulec.compare(model, rulec.apply(model))


def test_settings_reach_the_verifier():
    rules = """dialect onnx
        option factors: [float] = [0]
        option is_on: bool = false
        rule scale { before y = Neg(x: f32); when is_on; after y = Mul(x, factors[-1]) }"""
    for factors, verdict in (([0.5, -1], "holds"), ([-1, 0.5], "refuted")):
        settings = {"is_on": True, "factors": factors}
        assert rulec.verify(rules, settings=settings, effort=20).verdicts == {"scale": verdict}


def test_a_change_that_never_ran_does_not_agree():
    model = onnx.parser.parse_model(
        """<ir_version: 8, opset_import: ["" : 18]> g (float[N] x) => (float[T] y) <float k = {2}> {
          s = Sin(x) c = Greater(s, k) t = Compress(x, c) y = Relu(t) }"""
    )
    assert "on no input that was tried" in rulec.compare(model, rulec.apply(model, WRONG)).fault
    with pytest.raises(rulec.Error, match="cannot validate it"):
        rulec.apply(model, WRONG, validate=True)


def test_threads_share_rules():
    rules, model = rulec.Rules(rulec.RULES_DIR / "onnx"), TINY_NET.read_bytes()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: rulec.apply(model, rules), range(16))) == {rulec.apply(model)}


def test_an_unknown_limit_is_refused():
    rulec.set_limit("rewrites", 10_000)
    with pytest.raises(rulec.Error, match="there is no limit"):
        rulec.set_limit("patience", 1)


LONG = "dialect onnx\nrule r { before y = Relu(x); when len(range(100)) > 0; after y = Max(x, 0.0) }"


@pytest.mark.filterwarnings("ignore::rulec.RuleWarning")
def test_threads_have_limits_of_their_own():
    rules, model = rulec.Rules(LONG), TINY_NET.read_bytes()
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda limit: rulec.apply(model, rules, limits={"list": limit}), [99, 100] * 16)
        assert [result != model for result in results] == [False, True] * 16


def test_a_default_serves_the_calls_that_say_nothing():
    deep = f"dialect onnx\nrule r {{ before y = Relu(x); after y = Max(x, {'(' * 20}0.0{')' * 20}) }}"
    rulec.set_limit("nesting", 10)
    try:
        for call in (rulec.Rules, rulec.verify, lambda *a, **k: rulec.apply(TINY_NET.read_bytes(), *a, **k)):
            with pytest.raises(rulec.Error, match="nest more than 10 deep"):
                call(deep)
            assert call(deep, limits={"nesting": 100})
    finally:
        rulec.set_limit("nesting", 200)


def test_a_warning_points_at_the_call_and_comes_before_the_file(tmp_path):
    def call():
        rulec.apply(TINY_NET, LONG, output=tmp_path / "out.onnx", limits={"list": 99})

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(rulec.RuleWarning, match="the option 'limits'"):
            call()
    assert list(tmp_path.iterdir()) == []
    with pytest.warns(rulec.RuleWarning) as heard:
        call()
    assert {each.filename for each in heard} == {__file__}


def test_inputs_as_arrays():
    text = '<ir_version: 8, opset_import: ["" : 17]> g (float[n] x) => (float[n] y) { y = Relu(x) }'
    model, inputs = onnx.parser.parse_model(text), {"x": np.array([1, 0, -7, 0], ">f8")[::2]}
    assert rulec.compare(model, rulec.apply(model, WRONG), inputs=inputs).differences == {"y": 7}
    with pytest.raises(rulec.Error, match=r"element \[1\] is 7, not 0"):
        rulec.apply(model, WRONG, validate=True, inputs=inputs)


@pytest.mark.parametrize("page", ["embedding.md", "limits.md"])
def test_the_examples_of_the_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TINY_NET, "net.onnx")
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text())
    assert blocks
    exec("".join(blocks), {})
