"""Small random networks of the ops that the shipped rules are about."""

import numpy as np
import onnx
from growing_graph import GrowingGraph, InvalidError, make_model
from onnx import helper

FLOAT, INT32, DOUBLE = onnx.TensorProto.FLOAT, onnx.TensorProto.INT32, onnx.TensorProto.DOUBLE
# The first opset in which the op takes its list as an operand.
LIST_IS_OPERAND = {
    "Squeeze": 13,
    "Unsqueeze": 13,
    "Split": 13,
    "ReduceSum": 13,
    "ReduceMean": 18,
    "ReduceMax": 18,
}


class RandomNetwork(GrowingGraph):
    """Either rounds or has ops with jumps, never both: a jump would turn a last digit into a failure."""

    def __init__(self, seed):
        super().__init__(seed, opsets=[11, 12, 13, 14, 17, 18, 20, 21])
        self.numbers = np.random.default_rng(seed)
        self.rounds = self.random.random() < 0.6
        shape = self.random.choices([1, 2, 2, 3, 4, 6], k=self.random.choice([1, 2, 3, 3, 4, 4]))
        self.inputs = {"x": self.data(shape), "z": self.data(shape)}
        self.values.update(self.inputs)
        self.tensors = ["z", "x"]
        self.grow(self.random.randint(3, 14))

    def data(self, shape):
        return np.asarray(self.numbers.integers(-8, 9, shape) / 4, np.float32)

    def weight(self, *shape, least=-np.inf):
        filled = self.random.choice([None, None, None, 0, 1, -1, 2, 0.5])
        values = self.data(shape) if filled is None else np.full(shape, filled)
        return self.constant(np.maximum(values, least), np.float32)

    def with_list(self, kind, x, name, numbers, **attributes):
        if self.opset >= LIST_IS_OPERAND[kind]:
            return self.op(kind, x, numbers, **attributes)
        return self.op(kind, x, **{name: numbers}, **attributes)

    def step(self):
        x = self.tensors[-1] if self.random.random() < 0.8 else self.random.choice(self.tensors)
        if self.values[x].ndim == 0:
            self.tensors.append(self.with_list("Unsqueeze", x, "axes", [0]))
            return
        steps = self.movements(x) + 2 * (self.arithmetic(x) if self.rounds else self.selections(x))
        y = self.random.choice(steps)()
        if self.values[y].size == 0 or not np.abs(self.values[y]).max() < 1000:
            raise InvalidError
        self.tensors.append(y)

    def operand_for(self, x, least=-np.inf):
        """Mostly a constant that broadcasts."""
        shape, axis = self.values[x].shape, self.axis(x)
        channel = [size if at == axis % len(shape) else 1 for at, size in enumerate(shape)]
        if least < 0 and self.random.random() < 0.25:
            return self.random.choice(self.tensors)
        return self.weight(
            *self.random.choice([[], [], [1], shape[-1:], channel, channel[1:], shape]), least=least
        )

    def movements(self, x):
        op, pick, shape, axis = self.op, self.random.choice, list(self.values[x].shape), self.axis(x)
        rank, size = len(shape), shape[axis]
        merged = [*shape[: axis % rank], -1, *shape[axis % rank + 2 :]]
        halved = [*[0] * (axis % rank), 2, -1, *shape[axis % rank + 1 :]]
        pads = [pick([0, 0, 1]) * (at % rank > 1) for at in range(2 * rank)]
        return [
            lambda: op("Identity", x),
            lambda: op("Transpose", x, perm=self.random.sample(range(rank), rank)),
            lambda: op("Transpose", x, perm=[*range(rank - 2), rank - 1, rank - 2]),
            lambda: op("Reshape", x, pick([merged, halved, shape, [-1, shape[-1]]])),
            lambda: op("Reshape", x, op("Shape", pick(self.tensors))),
            lambda: op("Flatten", x, axis=axis),
            lambda: self.with_list("Unsqueeze", x, "axes", [axis]),
            lambda: self.with_list("Squeeze", x, "axes", [axis]),
            lambda: op("Expand", x, [pick([1, 2]) if each == 1 else pick([1, each]) for each in shape]),
            lambda: op(
                "Slice", x, [pick([0, 0, 1, -1])], [pick([1, size, 99, -99])], [axis], [pick([1, 1, 2, -1])]
            ),
            lambda: op("Gather", x, pick([0, -1, [0], list(range(size))]), axis=axis),
            lambda: op("Concat", *self.random.choices(self.tensors[-3:], k=pick([1, 2, 3])), axis=axis),
            lambda: self.with_list("Split", x, "split", [1, size - 1], axis=axis, results=2),
            lambda: op("Pad", x, pads, mode=pick(["constant", "constant", "edge"])),
            lambda: op("Tile", x, [pick([1, 1, 2]) for _ in shape]),
            lambda: op("Cast", op("Cast", x, to=pick([FLOAT, DOUBLE])), to=FLOAT),
            lambda: op(pick(["Relu", "Neg", "Abs", "Dropout"]), x),
            lambda: op("Clip", x, self.weight(), pick(["", self.weight(least=2)])),
            lambda: op(
                pick(["Min", "Max", "Add", "Sub", "Mul"]), *self.random.sample([x, self.operand_for(x)], 2)
            ),
        ]

    def selections(self, x):
        op, pick, other = self.op, self.random.choice, self.operand_for
        return [
            lambda: op(pick(["Floor", "Ceil", "Sign", "Round"]), x),
            lambda: op("Cast", op("Cast", x, to=pick([INT32, onnx.TensorProto.BOOL])), to=FLOAT),
            lambda: op("Where", op("Not", op(pick(["Less", "Greater", "Equal"]), x, other(x))), x, other(x)),
            lambda: self.with_list("ReduceMax", x, "axes", [self.axis(x)], keepdims=pick([0, 1])),
        ]

    def arithmetic(self, x):
        op, pick, weight, shape = self.op, self.random.choice, self.weight, self.values[x].shape
        channels, axes, filters = shape[min(1, len(shape) - 1)], max(len(shape) - 2, 1), pick([1, 2, 4])
        group, kernel = pick([1, 1, channels]), [pick([1, 2])] * axes
        window = {"strides": [pick([1, 2])] * axes, "pads": [pick([0, kernel[0] - 1])] * 2 * axes}

        def bias(size):
            return pick([[], [weight(size)]])

        def batch_norm():
            return op("BatchNormalization", x, *(weight(channels, least=low) for low in (-9, -9, -9, 0.25)))

        def conv():
            return op("Conv", x, weight(filters * group, channels // group, *kernel), *bias(filters * group),
                      group=group, **window)  # fmt: skip

        return [
            lambda: op(pick(["Sigmoid", "Tanh", "Erf", "LeakyRelu", "HardSigmoid"]), x),
            lambda: op("Div", x, self.operand_for(x, least=0.25)),
            lambda: op("Pow", x, self.constant(pick([1, 2, 3]), np.float32)),
            lambda: op("Softmax", x, axis=self.axis(x)),
            lambda: op("MatMul", x, weight(shape[-1], filters)),
            lambda: op(
                "Gemm", x, weight(filters, shape[-1]), *bias(filters), transB=1, alpha=pick([1.0, 0.5])
            ),
            lambda: op("ConvTranspose", x, weight(channels, filters, *kernel), *bias(filters), **window),
            lambda: op(pick(["MaxPool", "AveragePool"]), x, kernel_shape=kernel, **window),
            lambda: self.with_list(
                pick(["ReduceSum", "ReduceMean"]), x, "axes", [self.axis(x)], keepdims=pick([0, 1])
            ),
            conv,
            batch_norm,
        ]

    def model(self):
        """With the inputs to run it on."""
        read = {name for node in self.nodes for name in node.input}
        outputs = [name for name in self.tensors[2:] if name not in read or self.random.random() < 0.1]
        shape = [
            size if self.random.random() < 0.8 else f"n{at}" for at, size in enumerate(self.inputs["x"].shape)
        ]
        inputs = [helper.make_tensor_value_info(name, FLOAT, shape) for name in self.inputs]
        constants = {name: value for name, value in self.constants.items() if name in read}
        model = make_model(self.nodes, inputs, outputs, constants, self.opset)
        for output in model.graph.output:
            output.type.CopyFrom(helper.make_tensor_type_proto(FLOAT, [None] * self.values[output.name].ndim))
        return model, self.inputs
