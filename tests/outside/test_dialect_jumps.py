"""`changes rounding` guards a rule of any dialect by what reads the value that it replaces."""

import numpy as np
import pytest
from command import saved, with_stats

FUNCTIONS = {"onnx": "Tanh", "tflite": "TANH", "mnn": "TanH", "pnnx": "F.tanh", "webdnn": "Tanh"}
SIGMOIDS = {
    "onnx": "Sigmoid",
    "tflite": "LOGISTIC",
    "mnn": "Sigmoid",
    "pnnx": "F.sigmoid",
    "webdnn": "Sigmoid",
}


def expression(text):
    return f'pnnx.Expression(v, x, expr = "{text}")'


def matrix(rows):
    return f"{np.ravel(rows).astype(float).tolist()}: f32{list(np.shape(rows))}"


SIZE = 8
WEIGHTS = np.random.default_rng(0).normal(size=(SIZE, SIZE)).round(2)
TRAINED = matrix(WEIGHTS)
SWAP = matrix(np.eye(SIZE)[::-1])
SCALE = matrix(np.diag(WEIGHTS[0]))
SUMS = matrix(np.sign(WEIGHTS) / 2)


def mnn_layer(weights):
    return f"ArgMax(Convolution(v, common.outputCount = {SIZE}, weight = {matrix(weights.ravel())}))"


def pnnx_layer(weights):
    return f"torch.argmax(nn.Linear(v, weight = {weights}, in_features = {SIZE}, out_features = {SIZE}))"


JUMPS = [
    ("onnx", "Acos(v)"),
    ("onnx", "LayerNormalization(v, ReduceMax(x, axes = [0]))"),
    ("onnx", "MeanVarianceNormalization(v, axes = [0])"),
    ("onnx", "Sub(v, ReduceMean(v, axes = [1]))"),
    ("onnx", "Sqrt(Add(v, 1.0))"),
    ("onnx", "Log(Add(Sub(1.0, Exp(v)), 1e-8))"),
    ("onnx", "Sqrt(Add(Neg(Mul(v, v)), 1.0))"),
    ("onnx", "Reciprocal(Clip(Sub(Exp(v), 1.0), min = 1e-9))"),
    ("onnx", f"Sqrt(ReduceSum(Mul(Mul(v, v), {matrix(WEIGHTS[0])})))"),
    ("onnx", f"Sub(v, {matrix([4e6] + [100] * (SIZE - 1))})"),
    ("onnx", "Add(v, Unsqueeze(12582912.0: f32[], axes = [0]))"),
    ("onnx", f"Floor(MatMul(v, Transpose({SWAP})))"),
    ("onnx", "Floor(MatMul(v, Cast(Greater(x, 0.0), to = f32)))"),
    ("onnx", 'Floor(Einsum(v, x, equation = "ij,kl"))'),
    ("pnnx", 'torch.floor(torch.einsum(v, equation = "ij->ji"))'),
    ("pnnx", expression("atan2(add(exp(@0),1),@1)")),
    ("onnx", "Pow(Sub(Exp(v), 1.0), 0.5)"),
    ("onnx", "Pow(Sub(Exp(v), 1.0), -2.0)"),
    ("onnx", "Sqrt(Add(Exp(v), Neg(x)))"),
    ("onnx", "ArgMax(Softmax(v))"),
    ("onnx", "Sub(v, Transpose(v))"),
    ("onnx", f"BatchNormalization(v, {', '.join(matrix([n] * SIZE) for n in (1, 0, 1e5, 1))})"),
    *[("onnx", f"Floor(MatMul(v, {weights}))") for weights in (SWAP, SCALE, SUMS)],
    ("onnx", f"Floor(Gemm({SWAP}, v))"),
    ("onnx", f'Floor(Einsum(v, {SWAP}, equation = "ij,jk->ik"))'),
    ("onnx", "Sin(MatMul(Unsqueeze(v, axes = [2]), [0.3, 0.7]: f32[1, 2]))"),
    ("tflite", "SQRT(SUB(EXP(v), 1.0))"),
    ("tflite", "LOG(SUB(EXP(v), 1.0))"),
    ("tflite", "FLOOR(SOFTMAX(v))"),
    ("tflite", f"FLOOR(FULLY_CONNECTED(v, {SWAP}))"),
    ("mnn", "UnaryOp(BinaryOp(UnaryOp(v, opType = EXP), x, opType = SUB), opType = SQRT)"),
    ("mnn", "UnaryOp(v, opType = LOG)"),
    ("mnn", "UnaryOp(v, opType = ATANH)"),
    ("mnn", "ArgMax(Softmax(v))"),
    ("mnn", mnn_layer(np.eye(SIZE))),
    ("pnnx", expression("div(1,sub(exp(@0),@1))")),
    ("pnnx", expression("sqrt(add(exp(@0),-1))")),
    ("pnnx", expression("log(@0)")),
    ("pnnx", expression("asin(@0)")),
    ("pnnx", 'torch.reciprocal(pnnx.Expression(torch.exp(v), x, expr = "sub(@0,@1)"))'),
    ("pnnx", "torch.add(v, other = 12582912.0)"),
    ("pnnx", "torch.sqrt(v)"),
    ("pnnx", pnnx_layer(SWAP)),
    ("webdnn", "Sqrt(ScalarAdd(Exp(v), value = -1.0))"),
    ("webdnn", "ScalarAdd(v, value = 12582912.0)"),
    ("webdnn", "Log(v)"),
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
    ("onnx", "Log(Softmax(v))"),
    ("onnx", "Pow(ReduceMean(Pow(Clip(v, min = 1e-6), 3.0)), 0.333)"),
    ("onnx", f"LayerNormalization(MatMul(v, {TRAINED}), ReduceMax(x, axes = [0]))"),
    ("onnx", "Sqrt(Add(Mul(v, v), Mul(x, x)))"),
    ("onnx", "Div(x, Add(Sqrt(ReduceMean(Pow(v, 2.0))), 1e-6))"),
    ("onnx", f"Softmax(Add(v, {matrix(np.triu(np.full((SIZE, SIZE), -1e4), 1))}))"),
    ("onnx", f"Greater(MatMul(v, {matrix(WEIGHTS[:, :1])}), 0.5)"),
    ("onnx", f"Floor(MatMul(v, Transpose({TRAINED})))"),
    ("onnx", 'Floor(Einsum(v, x, equation = "ij,jk"))'),
    ("onnx", "Pow(Add(Mul(v, v), 1e-5), -0.5)"),
    ("onnx", "Pow(Sub(v, 1.0), 3.0)"),
    ("onnx", f"ArgMax(Softmax(MatMul(v, {TRAINED})))"),
    ("tflite", "SQRT(ADD(SQUARE(v), 1e-5))"),
    ("tflite", f"FLOOR(FULLY_CONNECTED(v, {TRAINED}))"),
    ("mnn", mnn_layer(WEIGHTS)),
    ("pnnx", pnnx_layer(TRAINED)),
    ("pnnx", "torch.pow(v, exponent = 2.0)"),
    ("webdnn", "Sqrt(ScalarAdd(ScalarPow(v, value = 2.0), value = 1e-5))"),
    ("mnn", "BinaryOp(v, x, opType = REALDIV)"),
    ("mnn", "BinaryOp(x, UnaryOp(v, opType = EXP), opType = REALDIV)"),
    ("mnn", "Cast(v, dstT = DT_FLOAT)"),
    ("mnn", "ArgMax(Convolution(v))"),
    ("pnnx", expression("add(@0,floor(@1))")),
    ("pnnx", expression("int(size(@0,0))")),
    ("pnnx", expression("div(@0,sqrt(add(pow(@0,2),1e-5)))")),
    ("pnnx", "torch.argmax(torch.matmul(v, x))"),
    ("webdnn", "ElementwiseDiv(v, x)"),
    ("webdnn", "Greater(Linear(v, x), x)"),
]


@pytest.mark.parametrize(("dialect", "reader"), JUMPS + SMOOTH, ids=lambda text: text[:60])
def test_a_rule_that_changes_rounding_stops_before_a_jump(dialect, reader, tmp_path):
    old, new = FUNCTIONS[dialect], SIGMOIDS[dialect]
    rule = f"dialect {dialect}\nrule r {{ changes rounding; before y = {old}(x); after y = {new}(x) }}"
    graph = f"dialect {dialect}\ninput x: f32[{SIZE}, {SIZE}]\nv = {old}(x)\ny = {reader}\n"
    files = saved(tmp_path / "r.rules", rule), saved(tmp_path / "m.graph", graph)
    assert ("r" in with_stats(tmp_path, "--apply", *files)["rewrites"]) == ((dialect, reader) in SMOOTH)
