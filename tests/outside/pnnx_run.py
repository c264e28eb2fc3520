"""Runs PNNX files in PyTorch, an op at a time: pnnx_run.py BEFORE AFTER [BEFORE AFTER]...

Fails unless each pair computes the same. BEFORE may also be a .io file, with inputs and their outputs.
"""

import functools
import operator
import re
import sys
from pathlib import Path

import pnnx_file
import torch

DTYPES = {
    "f16": torch.float16,
    "f32": torch.float32,
    "f64": torch.float64,
    "bool": torch.bool,
    "u8": torch.uint8,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
}
SPACES = {"nn": torch.nn, "F": torch.nn.functional, "torch": torch, "Tensor": torch.Tensor}
OPEN = 2**31 - 1


def shape_and_dtype(text):
    shape, dtype = text[1:].split(")")
    return [int(size) for size in shape.split(",")], DTYPES[dtype]


def function_in_expression(name):
    """As in the traced model, where a size is a tensor of rank 0 as soon as it meets a function."""
    if name in ("size", "int"):
        return {"size": torch.Tensor.size, "int": int}[name]
    if name.startswith("torch."):
        return lambda x: torch.as_tensor(x).to(argument_of(name))
    operators = {"and": "and_", "or": "or_", "div": "truediv", "floor_divide": "floordiv", "remainder": "mod"}
    if name in (*operators, "add", "sub", "mul", "pow", "xor", "lshift", "rshift"):
        return getattr(operator, operators.get(name, name))
    return lambda *operands: getattr(torch, name)(*map(torch.as_tensor, operands))


def evaluate(text, operands):
    code = re.sub(r"([a-z][\w.]*)\(", r"function('\1')(", re.sub(r"@(\d+)", r"operands[\1]", text))
    return eval(code, {"operands": operands, "function": function_in_expression, "inf": torch.inf})


def argument_of(text):
    if text.startswith("torch."):
        return getattr(torch, text.removeprefix("torch."))
    return {"()": (), "inf": torch.inf, "-inf": -torch.inf}.get(text, pnnx_file.value_of(text))


def subscripts(x, **arguments):
    def listed(name, default):
        return arguments.get(f"{name}s") or [arguments.get(name, default)] * len(dims)

    dims = arguments.get("dims") or [arguments["dim"]]
    found = [slice(None)] * x.dim()
    assert len({dim % x.dim() for dim in dims}) == len(dims)
    parts = listed("start", 0), listed("end", None), listed("step", 1), listed("select", OPEN)
    for dim, start, end, step, select in zip(dims, *parts, strict=True):
        found[dim] = slice(start, end, step) if select == OPEN else select
    return tuple(found)


def slice_copy(x, source, **arguments):
    y = x.clone()
    y[subscripts(x, **arguments)].copy_(source)
    return y


def index(x, expr):
    return x[tuple(slice(None) if each is None else each for each in expr)]


def index_put(x, indices_expr, values, accumulate):
    indices = [torch.as_tensor(each) for each in indices_expr]
    return x.index_put(indices, values if torch.is_tensor(values) else x.new_tensor(values), accumulate)


def extreme(function, x, other=None, **arguments):
    return function(x, **arguments) if other is None else function(x, other)


def with_positional(function, *names):
    def call_it(*operands, **arguments):
        return function(*operands, *(arguments.pop(name) for name in names if name in arguments), **arguments)

    return call_it


# The ops that are not simply PyTorch's function of that name, with the same keywords.
SPECIAL = {
    "prim::TupleConstruct": lambda *elements: elements,
    "prim::ListConstruct": lambda *elements: list(elements),
    "prim::TupleUnpack": tuple,
    "prim::ListUnpack": tuple,
    "Tensor.copy": lambda x, src: x.clone().copy_(src),
    "Tensor.expand": with_positional(torch.Tensor.expand, "shape", "sizes"),
    "Tensor.fill": lambda x, value: x.clone().fill_(value),
    "Tensor.index": index,
    "Tensor.index_put": index_put,
    "Tensor.repeat": with_positional(torch.Tensor.repeat, "sizes"),
    "Tensor.slice": lambda x, **arguments: x[subscripts(x, **arguments)],
    "Tensor.slice_copy": lambda x, src, **arguments: slice_copy(x, src, **arguments),
    "Tensor.to": lambda x, dtype=None, **arguments: x.to(dtype or x.dtype, **arguments),
    "Tensor.view": lambda x, shape: x.contiguous().view(shape),
    "torch.arange": lambda end, start=0, step=1, **arguments: torch.arange(start, end, step, **arguments),
    "torch.cat": lambda *tensors, **arguments: torch.cat(tensors, **arguments),
    "torch.einsum": lambda *operands, equation: torch.einsum(equation, *operands),
    "torch.max": functools.partial(extreme, torch.max),
    "torch.min": functools.partial(extreme, torch.min),
    "torch.stack": lambda *tensors, **arguments: torch.stack(tensors, **arguments),
    "torch.where": with_positional(torch.where, "input", "other"),
}


def call_module(kind, op, operands, named, arguments, weights):
    if kind is torch.nn.LayerNorm:
        arguments["bias"] = "bias" in weights
    if "Adaptive" in op.type and isinstance(arguments["output_size"], tuple):
        arguments["output_size"] = tuple(size or None for size in arguments["output_size"])
    if "UpsamplingBilinear" in op.type:
        assert arguments.pop("align_corners", True)
    module = kind(**arguments).eval()
    module.load_state_dict(weights, assign=True)
    if kind is torch.nn.MultiheadAttention:
        key = named.pop("key", operands[0])
        return module(operands[0], key, named.pop("value", key), **named)
    states = (*operands[1:], *named.values())
    if kind is torch.nn.LSTM:
        output, last = module(operands[0], states or None)
        return output, *last
    return module(operands[0], *states)


def call(op, values):
    weights = {}
    for key, (type_text, data) in op.weights.items():
        shape, dtype = shape_and_dtype(type_text)
        weights[key] = torch.frombuffer(bytearray(data) or bytearray(8), dtype=dtype)[: len(data)].reshape(
            shape
        )
    operands = [values[name] for name in op.inputs]
    if op.type == "pnnx.Attribute":
        return weights["data"]
    if op.type == "pnnx.Expression":
        return evaluate(op.parameters["expr"], operands)
    if op.type == "pnnx.SliceIndexes":
        return evaluate(f"[{op.parameters['indexes'][1:-1]}]", operands)

    unnamed = list(op.inputs)
    for name in reversed(op.roles.values()):
        del unnamed[len(unnamed) - 1 - unnamed[::-1].index(name)]
    operands, named = [values[name] for name in unnamed], {role: values[n] for role, n in op.roles.items()}
    first = next(iter(named), None)
    if not operands and first in ("input", "self", "tensor", "condition"):
        operands = [named.pop(first)]
    arguments = {key: argument_of(text) for key, text in op.parameters.items() if text != "None"}
    named = {role: value for role, value in named.items() if value is not None}
    if op.type in SPECIAL:
        return SPECIAL[op.type](*operands, **arguments, **named)
    space, *path = op.type.split(".")
    function = functools.reduce(getattr, path, SPACES[space])
    if space == "nn":
        return call_module(function, op, operands, named, arguments, weights)
    return function(*operands, **arguments, **named)


def values_of(ops, inputs):
    values, inputs = {}, iter(inputs)
    for op in ops:
        if op.type == "pnnx.Output":
            continue
        result = next(inputs) if op.type == "pnnx.Input" else call(op, values)
        has_several = isinstance(result, tuple) and op.type not in ("prim::TupleConstruct", "Tensor.size")
        # A file leaves out a last result that nothing reads, but never a part.
        is_cut = re.search("split|chunk|unbind|Unpack", op.type)
        values.update(zip(op.outputs, result if has_several else [result], strict=bool(is_cut)))
    return values


def flattened(value):
    is_nested = isinstance(value, (tuple, list)) and not all(isinstance(each, int) for each in value)
    return [part for each in value for part in flattened(each)] if is_nested else [value]


def outputs_of(ops, values):
    names = [name for op in ops if op.type == "pnnx.Output" for name in op.inputs]
    return [part for name in names for part in flattened(values[name])]


def run(ops, inputs):
    values = values_of(ops, inputs)
    for op in ops:
        for name, text in op.types.items():
            assert (list(values[name].shape), values[name].dtype) == shape_and_dtype(text), op.name
    return outputs_of(ops, values)


def as_array(value):
    is_list = isinstance(value, (tuple, list))
    return torch.as_tensor(value, dtype=torch.int64 if is_list else None).contiguous().numpy()


@torch.no_grad()
def trace(param, feeds):
    """The outputs as arrays, and the shape of each tensor by its name."""
    ops = pnnx_file.load(Path(param))
    values = values_of(ops, [torch.from_numpy(feeds[op.outputs[0]]) for op in ops if op.type == "pnnx.Input"])
    shapes = {name: list(value.shape) for name, value in values.items() if torch.is_tensor(value)}
    return list(map(as_array, outputs_of(ops, values))), shapes


def run_on_arrays(param, feeds):
    return trace(param, feeds)[0]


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
