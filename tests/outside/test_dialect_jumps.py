"""`changes rounding` guards a rule of MNN, PNNX or WebDNN by what reads the value that it replaces."""

import pytest
from command import saved, with_stats

FUNCTIONS = {"mnn": "TanH", "pnnx": "F.tanh", "webdnn": "Tanh"}
SIGMOIDS = {"mnn": "Sigmoid", "pnnx": "F.sigmoid", "webdnn": "Sigmoid"}


def expression(text):
    return f'pnnx.Expression(v, x, expr = "{text}")'


JUMPS = [
    ("mnn", "UnaryOp(Reshape(v, dims = [-1]), opType = FLOOR)"),
    ("mnn", "BinaryOp(BinaryOp(v, x, opType = MUL), x, opType = GREATER)"),
    ("mnn", "BinaryOp(x, v, opType = REALDIV)"),
    ("mnn", "Cast(v, dstT = DT_INT32)"),
    ("mnn", "ArgMax(Reduction(v, operation = SUM))"),
    ("mnn", "UnaryOp(v, opType = ABS); y.scale = 0.5"),
    ("mnn", "UnaryOp(v, opType = COS)"),
    ("mnn", "UnaryOp(CumSum(Convolution(v)), opType = SIN)"),
    ("pnnx", expression("mul(@1,sin(add(@0,1)))")),
    ("pnnx", "torch.sin(torch.cumsum(torch.matmul(v, x), dim = 0))"),
    ("pnnx", expression("floor(mul(@0,2))")),
    ("pnnx", expression("[size(@0,0),int(@0)]")),
    ("pnnx", expression("add(@0,div(@1,neg(@0)))")),
    ("pnnx", expression("pow(@0,-1)")),
    ("pnnx", expression("sub(add(@0,1.2582912e+07),1.2582912e+07)")),
    ("pnnx", "torch.gt(F.relu(v), other = 0.5)"),
    ("pnnx", 'Tensor.to(v, dtype = "torch.long")'),
    ("pnnx", "torch.argmax(v)"),
    ("webdnn", "Greater(ElementwiseMul(v, x), x)"),
    ("webdnn", "ElementwiseDiv(x, v)"),
    ("webdnn", "Sin(v)"),
    ("webdnn", "Embedding(v, x)"),
]
SMOOTH = [
    ("mnn", "BinaryOp(v, x, opType = REALDIV)"),
    ("mnn", "BinaryOp(x, UnaryOp(v, opType = EXP), opType = REALDIV)"),
    ("mnn", "Cast(v, dstT = DT_FLOAT)"),
    ("mnn", "ArgMax(Convolution(v))"),
    ("mnn", "ArgMax(Softmax(v))"),
    ("pnnx", expression("add(@0,floor(@1))")),
    ("pnnx", expression("int(size(@0,0))")),
    ("pnnx", expression("div(@0,sqrt(add(pow(@0,2),1e-5)))")),
    ("pnnx", "torch.argmax(torch.matmul(v, x))"),
    ("webdnn", "ElementwiseDiv(v, x)"),
    ("webdnn", "Greater(Linear(v, x), x)"),
]


@pytest.mark.parametrize(("dialect", "reader"), JUMPS + SMOOTH)
def test_a_rule_that_changes_rounding_stops_before_a_jump(dialect, reader, tmp_path):
    old, new = FUNCTIONS[dialect], SIGMOIDS[dialect]
    rule = f"dialect {dialect}\nrule r {{ changes rounding; before y = {old}(x); after y = {new}(x) }}"
    graph = f"dialect {dialect}\ninput x: f32[2, 2]\nv = {old}(x)\ny = {reader}\n"
    files = saved(tmp_path / "r.rules", rule), saved(tmp_path / "m.graph", graph)
    assert ("r" in with_stats(tmp_path, "--apply", *files)["rewrites"]) == ((dialect, reader) in SMOOTH)
