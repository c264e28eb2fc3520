"""An op of which rulec knows nothing may have an effect, so it runs as often after the rules as before."""

import pytest
from command import rulec, saved

HEADER = "dialect onnx\nopset 21\nopset local 1\nopset example 1\ninput x: f32[2]\ninput c: bool[]\n"
IF = "If({}, then_branch = {{ {} }}, else_branch = {{ {} }})"
FUNCTION = 'function("local.F", body = {{ opset 21; opset example 1; input v; {} }})'

CASES = {
    "unread": "t = example.Log(x); y = Relu(x)",
    "behind_an_unread_op": "t = Neg(example.Log(x)); y = Relu(x)",
    "twins": "y = Add(example.Log(x), example.Log(x))",
    "only_measured": "t: f32[2] = example.Log(x); y = Shape(Add(t, x))",
    "in_an_unread_branch": "y = Relu(x); t = " + IF.format("c", "a = example.Log(x)", "b = Neg(x)"),
    "unread_in_the_taken_branch": "y = "
    + IF.format("true", "t = example.Log(x); a = Neg(x); output a", "b = Neg(x)"),
    "in_a_branch_whose_result_is_known": "y = "
    + IF.format("c", "t = example.Log(x); a = Shape(x); output a", "b = Shape(x)"),
    "in_an_unread_call": "t = local.F(x); y = Relu(x)\n" + FUNCTION.format("r = example.Log(v)"),
    "unread_in_a_call": "y = local.F(x)\n" + FUNCTION.format("t = example.Log(v); r = Neg(v); output r"),
    "for_a_result_that_the_call_omits": "y = local.F(x)\n"
    + FUNCTION.format("t = example.Log(v); r = Neg(v); output r, t"),
}


def rewritten(text, folder, *rules):
    model = saved(folder / "m.graph", f"{HEADER}{text}\noutput y\n")
    rulec("--apply", "builtin", *(word for each in rules for word in ("--apply", each)), model)
    return (folder / "m.opt.graph").read_text()


@pytest.mark.parametrize("name", CASES)
def test_an_unknown_op_stays(name, tmp_path):
    assert rewritten(CASES[name], tmp_path).count("example.Log(") == CASES[name].count("example.Log(")


def test_a_call_that_needs_its_unknown_op_is_still_inlined(tmp_path):
    result = rewritten("y = local.F(x)\n" + FUNCTION.format("r = Neg(example.Log(v))"), tmp_path)
    assert "example.Log(x)" in result
    assert "local.F" not in result


@pytest.mark.parametrize(("trait", "count"), [("", 0), ("stateful", 1)])
def test_a_declared_op_goes_unless_it_is_stateful(trait, count, tmp_path):
    rules = f"dialect onnx\nop example.Log(x) {trait} -> x.type\n"
    rules += "rule r { before y = example.Log(Neg(x)); after y = example.Log(x) }"
    result = rewritten(CASES["unread"], tmp_path, saved(tmp_path / "log.rules", rules))
    assert result.count("example.Log(") == count
