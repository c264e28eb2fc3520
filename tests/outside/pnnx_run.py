"""Runs PNNX files in PyTorch, an op at a time: pnnx_run.py BEFORE AFTER [BEFORE AFTER]...

Fails unless each pair computes the same. BEFORE may also be a .io file, with inputs and their outputs.
"""

import functools
import re
import sys
from pathlib import Path

import pnnx_file
import torch

DTYPES = {"f32": torch.float32, "i64": torch.int64, "bool": torch.bool}
SPACES = {"nn": torch.nn, "F": torch.nn.functional, "torch": torch, "Tensor": torch.Tensor}
FUNCTIONS = {"add": torch.add, "mul": torch.mul, "div": torch.div}


def shape_and_dtype(text):
    shape, dtype = text[1:].split(")")
    return [int(size) for size in shape.split(",")], DTYPES[dtype]


def evaluate(text, operands):
    return eval(re.sub(r"@(\d+)", r"operands[\1]", text), {"operands": operands, **FUNCTIONS})


def call(op, values):
    operands = [values[name] for name in op.inputs]
    weights = {}
    for key, (type_text, data) in op.weights.items():
        shape, dtype = shape_and_dtype(type_text)
        weights[key] = torch.frombuffer(bytearray(data), dtype=dtype).reshape(shape)
    arguments = {key: pnnx_file.value_of(text) for key, text in op.parameters.items()}
    if op.type == "pnnx.Attribute":
        return weights["data"]
    if op.type == "pnnx.Expression":
        return evaluate(op.parameters["expr"], operands)
    if op.type == "prim::TupleConstruct":
        return tuple(operands)
    if op.type == "Tensor.index":
        indices = operands[1] if len(operands) == 2 else evaluate(op.parameters["expr"], [])
        return operands[0][tuple(slice(None) if index is None else index for index in indices)]

    space, *path = op.type.split(".")
    function = functools.reduce(getattr, path, SPACES[space])
    if space == "nn":
        module = function(**arguments).eval()
        module.load_state_dict(weights)
        return module(*operands)
    arguments.update({role: values[name] for role, name in op.roles.items()})
    return function(arguments.pop("input"), **arguments)


def run(ops, inputs):
    values, inputs, outputs = {}, iter(inputs), []
    for op in ops:
        if op.type == "pnnx.Output":
            value = values[op.inputs[0]]
            outputs.extend(value if isinstance(value, tuple) else [value])
        else:
            values[op.outputs[0]] = next(inputs) if op.type == "pnnx.Input" else call(op, values)
        for name, text in op.types.items():
            assert (list(values[name].shape), values[name].dtype) == shape_and_dtype(text), op.name
    return outputs


def compare(before, after):
    if before.suffix == ".io":
        inputs, expected = torch.load(before)
    else:
        ops = pnnx_file.load(before)
        types = [op.types[op.outputs[0]] for op in ops if op.type == "pnnx.Input"]
        inputs = [torch.randn(shape_and_dtype(text)[0]) for text in types]
        expected = run(ops, inputs)
    torch.testing.assert_close(
        run(pnnx_file.load(after), inputs), list(expected), msg=lambda text: f"{after}: {text}"
    )


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    for pair in zip(sys.argv[1::2], sys.argv[2::2]):
        compare(*map(Path, pair))
