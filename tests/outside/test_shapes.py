"""Symbolic shapes, and the rules that use them, against ONNX Runtime on random shape arithmetic."""

import itertools
import subprocess

import numpy as np
import onnx
import pytest
from growing_graph import GrowingGraph, InvalidError, make_model, session
from onnx import helper

from scripts.dev.paths import ROOT, RULEC

SEEDS = range(60)
INPUTS = {"x": ["a", "b", 4], "y": ["b", "a"], "z": ["a", 2, "c"], "u": ["c", 1]}
SIZES = [dict(zip("abc", sizes, strict=True)) for sizes in itertools.product([0, 1, 2, 5], repeat=3)]
LARGEST = 2**63 - 1
# An element shows in a shape as the length of a Range that starts this far below zero.
FLOOR = 30


def feed(sizes):
    rng = np.random.default_rng(0)
    return {
        name: rng.integers(-1, 3, [sizes.get(size, size) for size in shape]).astype(np.float32)
        for name, shape in INPUTS.items()
    }


class RandomGraph(GrowingGraph):
    """Grows by steps that run at one choice of sizes. They may fail at others."""

    def __init__(self, seed):
        super().__init__(seed, opsets=[13, 18])
        self.values = feed({symbol: self.random.choice([1, 2, 2, 5]) for symbol in "abc"})
        self.tensors, self.sizes = list(INPUTS), []
        self.grow(45)

    def size(self, of=None):
        """A vector of one element."""
        if self.sizes and self.random.random() < 0.3:
            return self.random.choice(self.sizes)
        of = of or self.random.choice(self.tensors)
        return self.op("Gather", self.op("Shape", of), [self.axis(of)])

    def term(self, *numbers, of=None):
        return self.size(of) if self.random.random() < 0.6 else [self.random.choice(numbers)]

    def vector(self, length, *numbers, of=None):
        return self.op("Concat", *(self.term(*numbers, of=of) for _ in range(length)), axis=0)

    def step(self):
        if self.random.random() < 0.3:
            size = self.size_step()
            if abs(self.values[size].item()) > FLOOR:
                raise InvalidError
            self.sizes.append(size)
        else:
            self.tensors.append(self.tensor_step(self.random.choice(self.tensors)))

    def size_step(self):
        op, pick = self.op, self.random.choice
        a, b = self.size(), self.term(-3, -1, 0, 1, 2, 3)
        divisor = [pick([-2, 2, 3])]
        condition = pick(["Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual"])
        return pick([
            lambda: op(pick(["Add", "Sub", "Mul", "Min", "Max"]), a, b),
            lambda: op("Div", op("Sub", a, b), divisor),
            lambda: op("Mod", op("Sub", a, b), divisor, fmod=pick([0, 1])),
            lambda: op(pick(["Neg", "Abs"]), op("Sub", a, b)),
            lambda: op("Where", op("Not", op(condition, a, b)), a, [7]),
            lambda: op("Cast", op("Cast", op("Mul", a, [60]), to=pick([3, 6, 9])), to=7),
            lambda: op("ReduceProd", self.vector(2, 2)),
            lambda: op("Unsqueeze", op("Size", pick(self.tensors)), [0]),
            lambda: op("Split", self.vector(3, 2), [1, 1, 1], results=3),
            lambda: op("Gather", self.shuffled(op("Reshape", self.vector(4, 3), [2, -1])), [pick([0, -2])]),
        ])()  # fmt: skip

    def shuffled(self, matrix):
        flipped = self.op("Slice", matrix, [-1], [-LARGEST], [self.axis(matrix)], [-1])
        joined = self.op("Concat", self.op("Transpose", flipped), matrix, axis=self.axis(matrix))
        return self.op("Reshape", joined, [-1])

    def tensor_step(self, x):
        op, pick, term = self.op, self.random.choice, self.term
        rank, other, axis = self.values[x].ndim, pick(self.tensors), self.axis(x)
        if rank == 0:
            raise InvalidError
        zeros = {"allowzero": pick([0, 0, 1])} if self.opset > 13 else {}
        parts = {"num_outputs": 2} if self.opset > 13 else {}
        window = {"strides": [pick([1, 2])], "pads": [pick([0, 1]), pick([0, 1])]}
        bounds = (-LARGEST, -2, -1, 0, 1, 3, LARGEST - 1)

        def weights():
            return self.constant(np.ones([2, 2, pick([1, 2, 3])]), np.float32)

        def permuted_shape():
            return op("Gather", op("Shape", x), self.random.sample(range(rank), rank))

        return pick([
            lambda: op("Reshape", x, self.vector(pick([2, 3]), -1, -1, 0, 1, 2, of=x), **zeros),
            lambda: op("Reshape", x, permuted_shape(), **zeros),
            lambda: op("Reshape", op("Flatten", x, axis=axis), op("Shape", x), **zeros),
            lambda: op("Expand", x, self.vector(pick([1, 2, 3]), 1, 1, 2)),
            lambda: op("Add", x, other),
            lambda: op("Concat", x, x, axis=axis),
            lambda: op("Transpose", x, perm=self.random.sample(range(rank), rank)),
            lambda: op("Unsqueeze", x, [axis]),
            lambda: op("Squeeze", x, [axis]),
            lambda: op("Slice", x, term(*bounds), term(*bounds, of=x), [axis], [pick([1, 1, 2, -1, -2])]),
            lambda: op("Split", x, axis=axis, results=2, **parts),
            lambda: op("Tile", x, self.vector(rank, 1, 2)),
            lambda: op("Pad", x, [pick([0, 1]) for _ in range(2 * rank)]),
            lambda: op("ConstantOfShape", self.vector(2, 1, 2)),
            lambda: op("Cast", op("NonZero", x), to=1),
            lambda: op("Cast", op("Range", pick([0, 3]), op("Squeeze", self.size()), pick([1, 2, -2])), to=1),
            lambda: op("MatMul", x, op("ConstantOfShape", op("Gather", op("Shape", x), [-1, -1]))),
            lambda: op("Conv", "z", weights(), **window),
            # ONNX Runtime crashes on an empty signal here.
            lambda: op("ConvTranspose", op("Pad", "z", [0, 0, 0, 0, 0, 1]), weights(), **window),
            lambda: op("MaxPool", x, kernel_shape=[pick([2, 3])], **window),
            lambda: op("Resize", "z", "", self.constant([1, 1, pick([0.5, 1.5, 2])], np.float32)),
        ])()  # fmt: skip

    def model(self):
        """Each result is returned through an Identity, so that a rule fires and its type is written."""
        probes = [self.op("Range", -FLOOR, self.op("Squeeze", size), 1) for size in self.sizes]
        outputs = [self.op("Identity", self.op("Identity", each)) for each in self.tensors + probes]
        inputs = [helper.make_tensor_value_info(name, 1, shape) for name, shape in INPUTS.items()]
        return make_model(self.nodes, inputs, outputs, self.constants, self.opset)


def runs(model):
    """The sizes at which the model runs, with its results by name."""
    running = session(model)
    names = [output.name for output in model.graph.output]
    for sizes in SIZES:
        try:
            yield sizes, dict(zip(names, running.run(None, feed(sizes)), strict=True))
        except Exception:
            continue


def apply(rules, model, folder, *flags):
    onnx.save(model, folder / "in.onnx")
    subprocess.run(
        [RULEC, "--apply", rules, folder / "in.onnx", "-o", folder / "out.onnx", *flags], check=True
    )
    return onnx.load(folder / "out.onnx")


@pytest.fixture(scope="module", params=SEEDS)
def model(request):
    return RandomGraph(request.param).model()


def test_inferred_shapes_are_those_of_every_run(model, tmp_path):
    rules = tmp_path / "one.rules"
    rules.write_text("dialect onnx\nrule r {\nbefore y = Identity(Identity(x))\nafter y = Identity(x)\n}\n")
    inferred = apply(rules, model, tmp_path, "--trust-shapes")
    claims = {info.name: info.type.tensor_type.shape for info in inferred.graph.value_info}
    exposed = onnx.ModelProto()
    exposed.CopyFrom(model)
    exposed.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in claims)

    checked = 0
    for sizes, results in runs(exposed):
        scope = {"div": lambda a, b: a // b, **sizes}
        for name, shape in claims.items():
            for axis, size in enumerate(shape.dim):
                if size.ListFields():
                    claimed = eval(size.dim_param, scope) if size.dim_param else size.dim_value
                    assert results[name].shape[axis] == claimed, (name, axis, size, sizes)
                    checked += bool(size.dim_param)
    assert checked


@pytest.mark.parametrize("flags", [[], ["--trust-shapes"]], ids=["default", "trusting"])
def test_rewritten_model_agrees_wherever_the_original_runs(model, flags, tmp_path):
    optimized = apply(ROOT / "rules", model, tmp_path, *flags)
    running = session(optimized)
    for sizes, results in runs(model):
        for (name, expected), actual in zip(results.items(), running.run(None, feed(sizes)), strict=True):
            np.testing.assert_array_equal(actual, expected, f"{name} at {sizes}", strict=True)
    assert apply(ROOT / "rules", optimized, tmp_path, *flags) == optimized


@pytest.mark.parametrize("allowzero", [-1, 0, 2])
def test_only_an_allowzero_of_1_keeps_a_zero(allowzero, tmp_path):
    nodes = [
        helper.make_node("Reshape", ["x", "target"], ["reshaped"], allowzero=allowzero),
        helper.make_node("Shape", ["reshaped"], ["y"]),
    ]
    inputs = [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [2, 3])]
    model = make_model(nodes, inputs, ["y"], {"target": np.array([0, 3])}, 21)
    for each in (model, apply(ROOT / "rules", model, tmp_path)):
        assert session(each).run(None, {"x": np.zeros([2, 3], np.float32)})[0].tolist() == [2, 3]
