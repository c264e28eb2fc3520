"""The installed Python package. tests/outside/test_packages.py runs this in an environment that has it."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
import pytest
import rulec

TINY_NET = Path(__file__).parents[2] / "examples" / "models" / "tiny_net.onnx"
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
