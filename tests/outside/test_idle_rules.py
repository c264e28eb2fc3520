"""Rules fire when they can, and a rule that never fires gives no other a turn."""

import pytest
from command import saved, with_stats

MODEL = """
<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
main (float[2] x) => (float[2] y) {
  a = local.Unread(x)  b = Sub(x, a)  c = local.Twice(b)  d = local.Twice(c)  y = Relu(d)
}
<domain: "local", opset_import: ["" : 17]>
Unread (x) => (y) { k = Constant <value = float[2] {1, 2}> ()  y = Mul(x, k) }
<domain: "local", opset_import: ["" : 17]>
Twice (x) => (y) { a = Tanh(x)  b = Tanh(a)  c = Tanh(b)  y = Tanh(c) }
"""
EARLY = """dialect onnx
rule drop_call { before y = Sub(x, _); after y = x }
rule shorten { before y = Tanh(Tanh(x)); after y = Tanh(x) }
"""


def test_bytes_and_growth_are_those_of_the_original(tmp_path):
    late = """pass late after default
    rule sees_bytes { before y = Relu(x); when original_bytes() == 8; after y = Abs(x) }
    rule sees_growth { before *ys = _(*_); when inlining_growth(ys) > 100; after *ys = inline(ys) }
    """
    idle = """rule idle {
      priority 9
      before *ys = _(*_)
      when   original_bytes() < -inlining_growth(ys)
      after  *ys = none
    }
    """
    model = saved(tmp_path / "m.onnxtxt", MODEL)
    for rules in (EARLY + late, EARLY + idle + late):
        fired = with_stats(tmp_path, "--apply", saved(tmp_path / "r.rules", rules), model)["rewrites"]
        assert fired == {"drop_call": 1, "shorten": 3, "sees_bytes": 1, "sees_growth": 2}


def rewrites(folder, rules, graph):
    source = saved(folder / "r.rules", f"dialect onnx\n{rules}") if rules != "builtin" else rules
    model = saved(folder / "m.graph", f"dialect onnx\n{graph}")
    return with_stats(folder, "--apply", source, model)["rewrites"]


@pytest.mark.parametrize(
    "outranked", ["", "rule outranked { priority -1; before y = Exp(Relu(Add(x, _))); after y = x }"]
)
def test_a_rule_that_is_outranked_changes_nothing(outranked, tmp_path):
    rules = f"""
    rule best {{ priority 1; before y = Exp(x); when added_bytes() > 0; after y = Erf(x) }}
    rule rival {{ before y = Tanh(Exp(Relu(Add(x, _)))); after y = Softsign(x) }}
    rule first {{ before y = Sin(x); after y = Tan(x) }}
    rule second {{ before y = Tan(x); after y = Add(x, 1) }}
    {outranked}
    """
    graph = "input x: f32[4]\ny = Tanh(Exp(Relu(Sin(x))))\n"
    assert rewrites(tmp_path, rules, graph) == {"first": 1, "second": 1, "rival": 1}


def test_an_operand_is_evaluated_once_it_can_be(tmp_path):
    rules = """
    rule store { before y = Add(a, b); when not is_const(b); after y = Add(a, evaluate(b)) }
    rule first { before y = Abs(x); after y = Identity(x) }
    rule second { before y = Identity(x); after y = x }
    """
    graph = "input x: f32[2]\nconst c: f32[2] = [1, 2]\ny = Add(x, Neg(Abs(c)))\n"
    assert rewrites(tmp_path, rules, graph) == {"first": 1, "second": 1, "store": 1}


def test_a_duplicate_is_found_past_an_op_with_more_results(tmp_path):
    graph = """opset 13
    input x: f32[6]
    a1, a2 = Split(Cast(Cast(x, to = f64), to = f32))
    b1, b2, b3 = Split(x)
    c1, c2 = Split(x)
    p = Sin(a1)
    q = Cos(c2)
    r = Exp(b2)
    output p, q, r
    """
    assert rewrites(tmp_path, "builtin", graph)["merge_duplicate_ops"] == 1


def test_measuring_does_not_keep_a_batch_norm_from_folding(tmp_path):
    graph = """input x: f32[batch, 1, length]
    input other: f32[n]
    const w: f32[2, 1, 1] = [1, 2]
    const g: f32[2] = [1, 2]
    c = Conv(x, w)
    y = Reshape(other, Concat(Shape(x, end = 1), [2], Shape(x, start = 2), axis = 0))
    z = ConstantOfShape(Shape(Conv(x, Neg(w))))
    h = BatchNormalization(c, g, g, g, g)
    output h, y, z
    """
    assert rewrites(tmp_path, "builtin", graph)["fold_batch_norm_into_conv"] == 1


def test_a_call_that_has_gone_leads_no_jump_to_a_new_node(tmp_path):
    """The Tan is built in the memory of the Neg, which the first call read."""
    model = """
    <ir_version: 9, opset_import: ["" : 18, "local" : 1]>
    main (float[2] x, float[2] w, float[2] v) => (float[2] a, float[2] b, float[2] c) {
      negated = Neg(x)  dropped = local.Copy(negated)  difference = Sub(x, dropped)  a = Exp(difference)
      first = Cosh(w)  second = Sinh(first)  b = Exp(second)
      kept = local.Copy(v)  rounded = Asinh(kept)  c = Exp(rounded)
    }
    <domain: "local", opset_import: ["" : 18]>
    Copy (x) => (y) { y = Identity(x) }
    """
    rules = """dialect onnx
    rule drop { before y = Sub(a, _); after y = a }
    rule to_tan { before y = Sinh(x); after y = Tan(x) }
    rule to_floor { before y = Asinh(x); after y = Floor(x) }
    rule ask { before y = Tan(x); when reaches_jump(y); after y = Atan(x) }
    """
    paths = saved(tmp_path / "r.rules", rules), saved(tmp_path / "m.onnxtxt", model)
    assert with_stats(tmp_path, "--apply", *paths)["rewrites"] == {"drop": 1, "to_tan": 1, "to_floor": 1}
