"""What a run found when it began does not depend on when a rule first asks."""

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
