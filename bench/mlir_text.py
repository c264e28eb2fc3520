"""The benchmarks' graphs in MLIR's generic syntax."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
import onnx

from .graphs import Attribute, Graph, Op

_ELEMENT_TYPES = {
    onnx.TensorProto.BOOL: "i1",
    onnx.TensorProto.INT64: "i64",
    onnx.TensorProto.FLOAT16: "f16",
    onnx.TensorProto.FLOAT: "f32",
}


def of_onnx(path: Path) -> str:
    """MLIR infers no types, so each value states the one that ONNX infers."""
    graph = onnx.shape_inference.infer_shapes(onnx.load(path), strict_mode=True).graph
    types = {value.name: _type_of(value) for value in (*graph.input, *graph.value_info, *graph.output)}
    types |= {tensor.name: _tensor_type(list(tensor.dims), tensor.data_type) for tensor in graph.initializer}
    unplaced = {tensor.name: tensor for tensor in graph.initializer}

    lines = [f'"host.graph"() ({{\n^entry(%x: {types["x"]}):']
    ops = Graph.load(path).ops
    for op in ops:
        lines += [_constant(unplaced.pop(name), types[name]) for name in op.operands if name in unplaced]
        operands = ", ".join(f"%{name}" for name in op.operands)
        attributes = ", ".join(f"{name} = {_attribute(value)}" for name, value in op.attributes.items())
        signature = f"({', '.join(types[name] for name in op.operands)}) -> {types[op.result]}"
        lines.append(f'%{op.result} = "net.{op.kind}"({operands}) {{{attributes}}} : {signature}')
    lines.append(f'"host.return"(%{ops[-1].result}) : ({types[ops[-1].result]}) -> ()\n}}) : () -> ()')
    return "\n".join(lines)


def parse(text: str) -> Graph:
    """The ops alone, as `Graph.load` gives them."""
    found = re.findall(r'(%\w+) = "net\.(\w+)"\((.*?)\)(?: \{(.*?)\})?', text)
    return Graph(
        ops=[
            Op(kind, tuple(operands.split(", ")), result, _parse_attributes(attributes))
            for result, kind, operands, attributes in found
            if kind != "Constant"
        ]
    )


def _tensor_type(sizes: list[int | str], dtype: int) -> str:
    return f"tensor<{'x'.join([*map(str, sizes), _ELEMENT_TYPES[dtype]])}>"  # type: ignore[index]


def _type_of(value: onnx.ValueInfoProto) -> str:
    tensor = value.type.tensor_type
    return _tensor_type([dim.dim_value or "?" for dim in tensor.shape.dim], tensor.elem_type)


def _constant(tensor: onnx.TensorProto, mlir_type: str) -> str:
    elements = onnx.numpy_helper.to_array(tensor)
    literal = elements.flat[0].item() if np.unique(elements).size == 1 else elements.tolist()
    return f'%{tensor.name} = "net.Constant"() {{value = dense<{literal}> : {mlir_type}}} : () -> {mlir_type}'


def _attribute(value: Attribute) -> str:
    return f"array<i64: {', '.join(map(str, value))}>" if isinstance(value, tuple) else f"{value} : i64"


def _parse_attributes(text: str) -> dict[str, Attribute]:
    found = re.findall(r"(\w+) = (?:array<i64: (.*?)>|(-?\d+))", text)
    return {name: tuple(map(int, many.split(","))) if many else int(one) for name, many, one in found}
