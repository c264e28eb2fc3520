"""Writes the two models of this folder into the folder given, with the makers' own bindings.

It needs the packages of `LITERT` in scripts/dev/versions.py.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as tflite
from circle_schema.v0_10 import circle


class Chain:
    """A model in which each op reads the result of the one before it, and otherwise constants."""

    def __init__(self, suffix: str, sizes: list[int]) -> None:
        self.is_circle = suffix == ".circle"
        self.graph = self.table("SubGraph", name="main", tensors=[], operators=[], inputs=[0])
        self.model = self.table(
            "Model",
            version=0 if self.is_circle else 3,
            subgraphs=[self.graph],
            operatorCodes=[],
            buffers=[self.table("Buffer")],
        )
        self.graph.outputs = [self.tensor("x", sizes)]

    def lookup(self, module: str, name: str) -> Any:
        return getattr(getattr(circle, module) if self.is_circle else tflite, name)

    def number(self, enum: str, member: str) -> int:
        return int(getattr(self.lookup(enum, enum), member))

    def table(self, kind: str, **fields: Any) -> Any:
        table = self.lookup(kind, f"{kind}T")()
        vars(table).update(fields)
        return table

    def buffer(self, data: bytes) -> int:
        self.model.buffers.append(self.table("Buffer", data=np.frombuffer(data, np.uint8)))
        return len(self.model.buffers) - 1

    def tensor(self, name: str, sizes: list[int], **fields: Any) -> int:
        signature = sizes if -1 in sizes else None
        shape = [abs(size) for size in sizes]
        self.graph.tensors.append(
            self.table("Tensor", name=name, shape=shape, shapeSignature=signature, **fields)
        )
        return len(self.graph.tensors) - 1

    def constant(self, name: str, elements: Any) -> int:
        array = np.asarray(elements)
        dtype = "float32" if array.dtype.kind == "f" else "int32"
        buffer = self.buffer(array.astype(dtype).tobytes())
        return self.tensor(
            name, list(array.shape), type=self.number("TensorType", dtype.upper()), buffer=buffer
        )

    def add(self, op: str, sizes: list[int], options: Any = None, **constants: Any) -> None:
        code = self.number("BuiltinOperator", op)
        self.model.operatorCodes.append(
            self.table("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code)
        )
        operands = [self.constant(name, elements) for name, elements in constants.items()]
        operator = self.table(
            "Operator",
            opcodeIndex=len(self.model.operatorCodes) - 1,
            inputs=self.graph.outputs + operands,
            outputs=[self.tensor(op.lower(), sizes)],
        )
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = self.number("BuiltinOptions", type(options).__name__[:-1])
        self.graph.operators.append(operator)
        self.graph.outputs = operator.outputs

    def save(self, path: Path) -> None:
        self.model.signatureDefs = [
            self.table(
                "SignatureDef",
                signatureKey="serving_default",
                inputs=[self.table("TensorMap", name="x", tensorIndex=0)],
                outputs=[self.table("TensorMap", name="y", tensorIndex=self.graph.outputs[0])],
            )
        ]
        self.model.metadata = [
            self.table("Metadata", name="about", buffer=self.buffer(b"An example of rulec"))
        ]
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"CIR0" if self.is_circle else b"TFL3")
        path.write_bytes(builder.Output())


def ramp(*shape: int) -> Any:
    return (np.arange(np.prod(shape)).reshape(shape) % 7 - 3) / 4


def transpose(path: Path) -> None:
    """Rows of pixels become grey images with their one channel first, and the convolution wants it last."""
    chain = Chain(path.suffix, [-1, 64])
    chain.add("RESHAPE", [-1, 1, 8, 8], shape=[-1, 1, 8, 8])
    chain.add("TRANSPOSE", [-1, 8, 8, 1], perm=[0, 2, 3, 1])
    options = chain.table("Conv2DOptions", strideH=1, strideW=1)
    chain.add("CONV_2D", [-1, 8, 8, 4], options, filter=ramp(4, 3, 3, 1), bias=ramp(4))
    chain.add("RELU", [-1, 8, 8, 4])
    chain.save(path)


def strided_slice(path: Path) -> None:
    """`x[0]` takes the only sequence of a batch, and a dense layer follows."""
    chain = Chain(path.suffix, [40])
    chain.add("RESHAPE", [1, 5, 8], shape=[1, 5, 8])
    options = chain.table("StridedSliceOptions", shrinkAxisMask=1)
    chain.add("STRIDED_SLICE", [5, 8], options, begin=[0, 0, 0], end=[1, 5, 8], strides=[1, 1, 1])
    chain.add(
        "FULLY_CONNECTED", [5, 3], chain.table("FullyConnectedOptions"), weights=ramp(3, 8), bias=ramp(3)
    )
    chain.save(path)


if __name__ == "__main__":
    transpose(Path(sys.argv[1]) / "transpose.tflite")
    strided_slice(Path(sys.argv[1]) / "strided_slice.circle")
