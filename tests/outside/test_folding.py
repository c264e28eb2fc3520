"""Constant folding, against the node tests that ship with ONNX and against ONNX Runtime."""

import random
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from growing_graph import make_model, session
from onnx import helper, numpy_helper

from scripts.dev.paths import RULEC

NODE_TESTS = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"

# NonZero is evaluated too, but the shipped rule folds only results whose size is known beforehand.
OPS = """
Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor
Cast CastLike Ceil Celu Clip Concat Constant ConstantOfShape Conv Cos Cosh CumProd CumSum Div Elu Equal Erf
Exp Expand EyeLike Flatten Floor Gather GatherElements GatherND Gelu Gemm Greater GreaterOrEqual HardSigmoid
HardSwish Identity IsInf IsNaN LeakyRelu Less LessOrEqual Log LogSoftmax MatMul Max Mean Min Mish Mod Mul Neg
NonZero Not OneHot Or PRelu Pad Pow Range Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax
ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Reshape Round Scatter ScatterElements ScatterND
Selu Shape Shrink Sigmoid Sign Sin Sinh Size Slice Softmax Softplus Softsign Split Sqrt Squeeze Sub Sum Swish
Tan Tanh ThresholdedRelu Tile Transpose Trilu Unsqueeze Where Xor
""".split()  # noqa: SIM905

# The rest hold strings, cast to floats of 8 bits or fewer, would grow the model, or have no one right answer.
MIN_SHARE_OF_NODE_TESTS = 0.85

FOLD_EVERYTHING = """dialect onnx
rule fold {
  before *ys = _(*_xs: const, **_)
  after  *ys = evaluate(ys)
}
"""


def fold(rules, model, folder):
    """The outputs of the optimized model, or None unless all of them are constants."""
    onnx.save(model, folder / "in.onnx")
    command = [RULEC, "--apply", rules, folder / "in.onnx", "-o", folder / "out.onnx"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=60)
    graph = onnx.load(folder / "out.onnx").graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Identity":
            constants[node.output[0]] = constants.get(node.input[0])
        elif node.op_type == "Constant" and node.attribute[0].name == "value":
            constants[node.output[0]] = node.attribute[0].t
    outputs = [constants.get(output.name) for output in graph.output]
    return None if None in outputs else [numpy_helper.to_array(output) for output in outputs]


def fold_everything(model, folder):
    (folder / "fold.rules").write_text(FOLD_EVERYTHING)
    return fold(folder / "fold.rules", model, folder)


def agree(actual, expected):
    if actual.dtype != expected.dtype or actual.shape != expected.shape:
        return False
    if expected.dtype.kind in "biuO":
        return np.array_equal(actual, expected)
    tolerance = 2e-3 if expected.dtype.itemsize < 4 else 1e-4
    return np.allclose(actual.astype(float), expected.astype(float), tolerance, 1e-6, equal_nan=True)


def node_tests():
    """Those of single evaluated ops on tensors, with their inputs made constant."""
    for path in sorted(NODE_TESTS.glob("*/model.onnx")):
        model = onnx.load(path)
        graph, data = model.graph, path.parent / "test_data_set_0"
        on_tensors = all(value.type.HasField("tensor_type") for value in graph.input)
        if len(graph.node) != 1 or graph.node[0].op_type not in OPS or not on_tensors:
            continue
        for i, value in enumerate(graph.input):
            graph.initializer.append(onnx.load_tensor(data / f"input_{i}.pb"))
            graph.initializer[-1].name = value.name
        del graph.input[:]
        model.opset_import[0].version = max(model.opset_import[0].version, 7)
        # Older files must list their initializers as inputs.
        model.ir_version = max(model.ir_version, 4)
        outputs = [onnx.load_tensor(data / f"output_{i}.pb") for i in range(len(graph.output))]
        yield path.parent.name, model, [numpy_helper.to_array(output) for output in outputs]


def test_node_tests_fold_to_their_expected_outputs(tmp_path):
    folded_ops, wrong, unfolded = [], [], []
    for name, model, expected in node_tests():
        actual = fold("builtin", model, tmp_path)
        if actual is None:
            unfolded.append(name)
            continue
        folded_ops.append(model.graph.node[0].op_type)
        if not all(map(agree, actual, expected)):
            wrong.append(name)
    assert wrong == []
    assert set(folded_ops) == set(OPS)
    assert len(folded_ops) / (len(folded_ops) + len(unfolded)) >= MIN_SHARE_OF_NODE_TESTS, unfolded


class Draw(random.Random):
    """Small arguments that crowd the edges: empty axes, negative indices and the extremes of int64."""

    def data(self, dtype=np.float32, shape=None):
        shape = self.choices([0, 1, 1, 2, 2, 3, 3, 4], k=2) if shape is None else shape
        return np.reshape([self.randint(-12, 12) / 2 for _ in range(int(np.prod(shape)))], shape).astype(
            dtype
        )

    def ints(self, count, low, high):
        return np.array([self.randint(low, high) for _ in range(count)], np.int64)

    def bound(self):
        return np.array([self.choice([*range(-5, 6), 2**31 - 1, 2**63 - 1, -(2**63)])])

    def flags(self, *names):
        return {name: self.randint(0, 1) for name in names}

    def axis(self):
        return self.randint(-2, 1)

    def mode(self):
        return self.choice(["constant", "edge", "reflect", "wrap"])


# An op, an opset, and how to draw operands and attributes.
DRAWS = [
    ("Slice", 9, lambda d: ([d.data()], {"starts": d.bound(), "ends": d.bound()})),
    ("Slice", 13, lambda d: ([d.data(), d.bound(), d.bound(), d.ints(1, -2, 1), d.bound()], {})),
    ("Pad", 10, lambda d: ([d.data()], {"pads": d.ints(4, -1, 2), "value": 1.5})),
    ("Pad", 19, lambda d: ([d.data(), d.ints(4, -1, 2)], {"mode": d.mode()})),
    ("Pad", 19, lambda d: ([d.data(), d.ints(4, 0, 2)], {"mode": d.mode()})),
    ("Reshape", 14, lambda d: ([d.data(), d.ints(2, -1, 1)], d.flags("allowzero"))),
    ("Squeeze", 11, lambda d: ([d.data()], {})),
    ("Unsqueeze", 11, lambda d: ([d.data()], {"axes": d.ints(2, -4, 3)})),
    ("Expand", 13, lambda d: ([d.data(), d.ints(d.randint(1, 3), 0, 2)], {})),
    ("Gather", 13, lambda d: ([d.data(), d.ints(2, -2, 1)], {"axis": d.axis()})),
    ("NonZero", 13, lambda d: ([d.data(np.int32)], {})),
    ("Trilu", 14, lambda d: ([d.data(), np.array(d.randint(-5, 5))], d.flags("upper"))),
    (
        "OneHot",
        11,
        lambda d: ([d.data(np.int64, [2, 3]), np.array(3), d.data(shape=[2])], {"axis": d.axis()}),
    ),
    ("Range", 11, lambda d: ([d.data(shape=[]) / np.float32(10) for _ in range(3)], {})),
    ("Range", 11, lambda d: ([d.data(np.int32, []) for _ in range(3)], {})),
    ("Div", 14, lambda d: ([d.data(np.int32), np.array(d.choice([-3, 2]), np.int32)], {})),
    ("Mod", 13, lambda d: ([d.data(np.int64), np.array(d.choice([-3, 2]))], d.flags("fmod"))),
    ("Pow", 15, lambda d: ([d.data(np.int64), d.data(d.choice([np.int64, np.float32]), [])], {})),
    ("Clip", 7, lambda d: ([d.data()], {"min": -1.0})),
    ("Clip", 13, lambda d: ([d.data(), d.data(shape=[]), d.data(shape=[])], {})),
    ("Cast", 13, lambda d: ([d.data(d.choice([np.int32, np.float16]))], {"to": d.randint(1, 7)})),
    ("CumSum", 14, lambda d: ([d.data(), np.array(d.axis())], d.flags("exclusive", "reverse"))),
    ("ReduceMean", 11, lambda d: ([d.data(np.int32)], {"axes": [d.axis()], **d.flags("keepdims")})),
    ("ReduceSum", 13, lambda d: ([d.data(), d.ints(d.randint(0, 1), 0, 1)], d.flags("noop_with_empty_axes"))),
    ("ReduceL2", 18, lambda d: ([d.data(), d.ints(d.randint(0, 1), 0, 1)], d.flags("noop_with_empty_axes"))),
    ("ArgMax", 13, lambda d: ([d.data()], {"axis": d.randint(0, 1), **d.flags("select_last_index")})),
    ("Softmax", 11, lambda d: ([d.data(shape=[2, 2, 3])], {"axis": d.axis()})),
    ("MatMul", 13, lambda d: ([d.data(shape=[2, 1, 2, 3]), d.data(shape=d.choice([[3], [2, 3, 2]]))], {})),
    ("Gemm", 13, lambda d: ([d.data(shape=[2, 2]) for _ in range(3)], d.flags("transA", "transB"))),
]


def single_node(op, opset, operands, attributes):
    constants = [numpy_helper.from_array(np.asarray(operand), f"x{i}") for i, operand in enumerate(operands)]
    node = helper.make_node(op, [constant.name for constant in constants], ["y"], **attributes)
    dtype = constants[2 if op == "OneHot" else 0].data_type
    if op in ("ArgMax", "NonZero"):
        dtype = onnx.TensorProto.INT64
    output = helper.make_tensor_value_info("y", attributes.get("to", dtype), None)
    graph = helper.make_graph([node], op, [], [output], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)


@pytest.mark.parametrize(("op", "opset", "draw"), DRAWS, ids=[f"{op}-{opset}" for op, opset, _ in DRAWS])
def test_what_folds_agrees_with_onnx_runtime(op, opset, draw, tmp_path):
    compared = 0
    for seed in range(30):
        model = single_node(op, opset, *draw(Draw(seed)))
        actual = fold_everything(model, tmp_path)
        if actual is not None:
            expected = session(model).run(None, {})
            assert agree(actual[0], expected[0]), f"seed {seed}: {onnx.printer.to_text(model)}"
            compared += 1
    assert compared >= 5


def test_a_backward_slice_from_before_the_front_takes_the_first_element(tmp_path):
    """In Python, and so in the lists of rules, it takes none."""
    model = single_node("Slice", 13, [np.float32([1, 2, 3]), [-9], [-9], [0], [-1]], {})
    assert fold_everything(model, tmp_path)[0].tolist() == session(model).run(None, {})[0].tolist() == [1]


@pytest.mark.parametrize(("count", "attributes"), [(2, {}), (3, {"num_outputs": 3})])
def test_a_split_that_onnx_runtime_refuses_is_not_folded(count, attributes, tmp_path):
    parts = [f"y{i}" for i in range(count)]
    split = helper.make_node("Split", ["x"], parts, **attributes)
    model = make_model([split], [], parts, {"x": np.float32([1, 2, 3, 4])}, 18)
    with pytest.raises(Exception, match="Split"):
        session(model).run(None, {})
    assert fold_everything(model, tmp_path) is None


def test_one_hot_has_the_dtype_of_its_values_whatever_its_indices(tmp_path):
    model = single_node("OneHot", 11, [np.float16([1]), np.array(2), np.float32([0, 1])], {})
    assert agree(fold_everything(model, tmp_path)[0], np.float32([[0, 1]]))
