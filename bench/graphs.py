"""Synthetic graphs of any size, and their ONNX files."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

import numpy as np
import onnx

from scripts.dev.paths import BUILD

Attribute = Union[int, float, tuple[int, ...]]
OPSET = 24
CUBE = (8, 8, 8)


@dataclass(frozen=True)
class Op:
    kind: str
    operands: tuple[str, ...]
    result: str
    attributes: dict[str, Attribute]


@dataclass
class Graph:
    """One input, `x`, and one output: the result of the last op."""

    input_shape: tuple[int | str, ...] = CUBE
    ops: list[Op] = field(default_factory=list)
    constants: dict[str, np.ndarray] = field(default_factory=dict)

    def op(self, kind: str, *operands: str, **attributes: Attribute) -> str:
        self.ops.append(Op(kind, operands, f"v{len(self.ops)}", attributes))
        return self.ops[-1].result

    def constant(self, value: np.ndarray | np.generic) -> str:
        name = f"c{len(self.constants)}"
        self.constants[name] = np.asarray(value)
        return name

    def node_count(self) -> int:
        """In rulec, as in MLIR, a constant is a node too."""
        return len(self.ops) + len(self.constants)

    @staticmethod
    def load(path: Path) -> Graph:
        """The ops alone, whose attributes must be integers or lists of them."""
        return Graph(
            ops=[
                Op(
                    n.op_type,
                    tuple(n.input),
                    n.output[0],
                    {a.name: tuple(a.ints) or a.i for a in n.attribute},
                )
                for n in onnx.load(path).graph.node
            ]
        )

    def fingerprint(self) -> tuple[int, int]:
        """Equal for graphs that differ only in names and in the order of their ops."""
        hashes: dict[str, int] = {}
        for op in self.ops:
            hashes[op.result] = hash(
                (op.kind, *op.attributes.values(), *(hashes.get(x, 0) for x in op.operands))
            )
        return len(self.ops), sum(hashes.values())

    def save(self, path: Path) -> None:
        model = onnx.ModelProto(ir_version=12, opset_import=[onnx.helper.make_opsetid("", OPSET)])
        graph = model.graph
        graph.name = path.stem
        for op in self.ops:
            node = graph.node.add(op_type=op.kind, input=op.operands, output=[op.result])
            node.attribute.extend(onnx.helper.make_attribute(*pair) for pair in op.attributes.items())
        graph.initializer.extend(onnx.numpy_helper.from_array(v, k) for k, v in self.constants.items())
        for values, name in ((graph.input, "x"), (graph.output, self.ops[-1].result)):
            values.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, self.input_shape))
        onnx.save(model, path)


def chain(nodes: int) -> Graph:
    """One long path, of which three quarters cancel."""
    g, x = Graph(), "x"
    while g.node_count() < nodes:
        x = g.op("Transpose", g.op("Tanh", g.op("Transpose", x, perm=(1, 2, 0))), perm=(2, 0, 1))
        x = g.op("Relu", g.op("Relu", g.op("Identity", g.op("Neg", g.op("Neg", x)))))
    return g


def fan_out(nodes: int) -> Graph:
    """One value that a quarter of all nodes read, directly or once an Identity has gone."""
    g = Graph()
    x = hub = g.op("Tanh", "x")
    while g.node_count() < nodes:
        x = g.op("Add", g.op("Neg", g.op("Mul", g.op("Identity", hub), x)), x)
    return g


def plain_layers(nodes: int) -> Graph:
    """Attention and a gated feed-forward block without weights or reshapes: all values have one type."""
    g, x = Graph(), "x"
    while g.node_count() < nodes:
        query, key, value = (g.op("MatMul", g.op(kind, x), x) for kind in ("Sin", "Cos", "Erf"))
        key = g.op("Transpose", g.op("Transpose", key, perm=(1, 0, 2)), perm=(1, 2, 0))
        weights = g.op("Exp", g.op("MatMul", query, key))
        weights = g.op("Mul", weights, g.op("Reciprocal", g.op("Sqrt", g.op("Abs", weights))))
        x = g.op("Add", x, g.op("Identity", g.op("MatMul", weights, value)))
        hidden = g.op("MatMul", x, query)
        x = g.op("Add", x, g.op("MatMul", g.op("Mul", hidden, g.op("Sigmoid", hidden)), value))
    return g


def transformer(nodes: int) -> Graph:
    """Encoder layers as PyTorch exports them: sizes computed at run time, and norms and Gelu spelled out."""
    width, heads = 4, 2
    g, x = Graph(("batch", "length", width)), "x"
    random = np.random.default_rng(0)

    def weight(*shape: int) -> str:
        return g.constant(random.standard_normal(shape, dtype=np.float32))

    def linear(x: str) -> str:
        return g.op("Add", g.op("MatMul", x, weight(width, width)), weight(width))

    def reshape(x: str, *tail: int) -> str:
        sizes = [g.op("Gather", g.op("Shape", x), g.constant(np.int64(axis))) for axis in (0, 1)]
        sizes = [g.op("Unsqueeze", size, g.constant(np.array([0], np.int64))) for size in sizes]
        return g.op("Reshape", x, g.op("Concat", *sizes, g.constant(np.array(tail, np.int64)), axis=0))

    def mean(x: str) -> str:
        return g.op("ReduceMean", x, g.constant(np.array([-1], np.int64)))

    def norm(x: str) -> str:
        centered = g.op("Sub", x, mean(x))
        variance = mean(g.op("Pow", centered, g.constant(np.float32(2))))
        normal = g.op("Div", centered, g.op("Sqrt", g.op("Add", variance, g.constant(np.float32(1e-5)))))
        return g.op("Add", g.op("Mul", normal, weight(width)), weight(width))

    def gelu(x: str) -> str:
        gate = g.op(
            "Add", g.op("Erf", g.op("Div", x, g.constant(np.float32(2**0.5)))), g.constant(np.float32(1))
        )
        return g.op("Mul", g.op("Mul", x, gate), g.constant(np.float32(0.5)))

    while g.node_count() < nodes:
        query, key, value = (
            g.op("Transpose", reshape(linear(x), heads, width // heads), perm=(0, 2, 1, 3)) for _ in range(3)
        )
        scores = g.op("MatMul", query, g.op("Transpose", key, perm=(0, 1, 3, 2)))
        mixed = g.op("MatMul", g.op("Softmax", scores), value)
        x = norm(g.op("Add", x, linear(reshape(g.op("Transpose", mixed, perm=(0, 2, 1, 3)), width))))
        x = norm(g.op("Add", x, linear(gelu(linear(x)))))
    return g


def typed_layers(nodes: int) -> Graph:
    """Layers of eight widths in two dtypes, with open sizes. Each rule of typed.rules fires, and most also
    come near to a match that a guard refuses."""
    widths = [16 * factor for factor in range(1, 9)]
    g, x = Graph(("batch", "length", widths[0])), "x"
    weights: dict[tuple[type, tuple[int, ...]], str] = {}

    def weight(dtype: type, *shape: int) -> str:
        if (dtype, shape) not in weights:
            weights[dtype, shape] = g.constant(np.full(shape, 0.125, dtype))
        return weights[dtype, shape]

    def ints(*numbers: int) -> str:
        return g.constant(np.array(numbers, np.int64))

    def cast(x: str, dtype: type) -> str:
        return g.op("Cast", x, to=onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def layer(x: str, dtype: type, width: int, next_width: int) -> str:
        def number(value: float) -> str:
            return g.constant(np.array(value, dtype))

        x = g.op("Mul", g.op("Relu", cast(x, dtype)), number(1))
        variance = g.op("ReduceMean", g.op("Pow", x, number(2)), ints(-1))
        x = g.op("Div", x, g.op("Sqrt", g.op("Add", variance, number(0.5))))
        heads = g.op("Reshape", x, ints(0, 0, 2, width // 2))
        powers = g.op("Exp", g.op("Div", heads, number(4)))
        mixed = g.op("Div", powers, g.op("ReduceSum", powers, ints(3)))
        x = g.op("Add", g.op("Reshape", heads, ints(0, 0, width)), g.op("Reshape", mixed, ints(0, 0, width)))
        pooled = g.op("ReduceMean", x, ints(1), keepdims=0)
        gate = g.op("Add", g.op("MatMul", pooled, weight(dtype, width, width)), weight(dtype, width))
        x = g.op("Mul", x, g.op("Unsqueeze", g.op("Sigmoid", gate), ints(1)))
        x = g.op("Where", g.op("Not", g.op("Less", x, number(0))), g.op("Pow", x, number(3)), x)
        x = g.op("Tanh", g.op("Squeeze", g.op("Unsqueeze", x, ints(2)), ints(2)))
        x = cast(cast(g.op("Mul", x, number(1.5)), np.float32), dtype)
        return g.op("Add", g.op("MatMul", x, weight(dtype, width, next_width)), weight(dtype, next_width))

    while g.node_count() < nodes:
        for dtype in (np.float16, np.float32):
            for width, next_width in zip(widths, widths[1:] + widths[:1]):
                x = layer(x, dtype, width, next_width)
    return g


Family = Callable[[int], Graph]


def file_of(family: Family, nodes: int) -> Path:
    """Kept from run to run, since a million nodes take Python a while."""
    recipe = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    path = BUILD / "bench-graphs" / recipe / f"{family.__name__}_{nodes}.onnx"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        family(nodes).save(path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return path
