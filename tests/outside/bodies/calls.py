"""One random call of an op, which a generator describes and which is then written as graph text."""

import base64
import json
import random
import zlib
from dataclasses import dataclass

import numpy as np

DTYPES = {"bool": "bool", "bfloat16": "bf16", "complex64": "c64", "complex128": "c128"} | {
    f"{kind}{bits}": f"{kind[0]}{bits}" for kind in ("int", "uint", "float") for bits in (4, 8, 16, 32, 64)
}


class Name(str):
    """Text that is written without quotes: a value, a member of an enumeration, or any other graph text."""


def dtype_name(dtype):
    return Name(DTYPES[np.dtype(dtype).name])


def type_text(dtype, shape):
    sizes = "" if shape is None else f"[{', '.join(map(str, shape))}]"
    return f"{'_' if dtype is None else dtype_name(dtype)}{sizes}"


def elements_text(array):
    data = array.tobytes()
    if dtype_name(array.dtype) in ("i4", "u4"):
        nibbles = np.frombuffer(data + bytes(len(data) % 2), np.uint8) & 15
        data = (nibbles[::2] | nibbles[1::2] << 4).tobytes()
    return f'base64("{base64.b64encode(data).decode()}")'


def literal(value):
    if isinstance(value, Name):
        return value
    if isinstance(value, np.ndarray):
        return f"{elements_text(value)}: {type_text(value.dtype, value.shape)}"
    if isinstance(value, np.generic):
        return literal(value.item())
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, (bool, str)):
        return json.dumps(value)
    return "none" if value is None else repr(value)


@dataclass
class Operand:
    name: Name
    array: np.ndarray
    is_input: bool


class Call(random.Random):
    """A source of random choices, and the graph that a generator builds from them.

    The keyword arguments of `input`, `const`, `operand` and `result` are the value's properties.
    """

    def __init__(self, op, number):
        seed = zlib.crc32(f"{op} {number}".encode())
        super().__init__(seed)
        self.numpy = np.random.default_rng(seed)
        self.op, self.number = op, number
        self.operands, self.results, self.lines = [], [], []
        self._assigned, self._properties = [], []
        #: Floats may differ by this share of the largest expected magnitude, or of 1 if that is more.
        self.tolerance = 1e-4
        #: Integers may differ by this much: 1 for a result that is quantized.
        self.steps = 0
        #: For an op whose body gives no more than types.
        self.types_only = False
        #: The body may decline such a call even if the runtime lets it pass.
        self.is_invalid = False
        #: For a call that the runtime has no kernel for: the outputs by its documents, or a `RuntimeError`.
        self.documented = None
        #: The row of docs/departures.md that excuses any difference.
        self.departure = None

    def chance(self, probability=0.5):
        return self.random() < probability

    def breaks(self, probability=0.1):
        """Whether to make a mistake here, in which case the call counts as invalid. The first never does."""
        broken = self.chance(probability) and self.number > 0
        self.is_invalid |= broken
        return broken

    def departs(self, departure, when=True):
        self.departure = departure if when else self.departure

    def shape(self, rank=None, low=1, high=4):
        return [self.randint(low, high) for _ in range(self.randint(0, 4) if rank is None else rank)]

    def array(self, shape, dtype=np.float32, low=None, high=None):
        """Random elements between the bounds, both included. By default, 8-bit integers take any value."""
        name = dtype_name(dtype)
        bounds = {"bool": (0, 1), "i4": (-8, 7), "u4": (0, 15), "i8": (-128, 127), "u8": (0, 255)}
        least, most = bounds.get(name, {"i": (-9, 9), "u": (0, 9)}.get(name[0], (-3, 3)))
        low, high = least if low is None else low, most if high is None else high
        if name[0] in "iu" or name == "bool":
            return np.asarray(self.numpy.integers(low, high, shape, endpoint=True)).astype(dtype)
        return np.asarray(self.numpy.uniform(low, high, shape)).astype(dtype)

    def input(self, array, **properties):
        return self._add(array, True, properties)

    def const(self, array, **properties):
        return self._add(array, False, properties)

    def operand(self, array, **properties):
        """An input or a constant, by chance."""
        return self._add(array, self.chance(), properties)

    def result(self, dtype=None, shape=None, **properties):
        """Adds a result, with what the graph states of it. Without any, the op has one plain result."""
        name = Name(f"y{len(self.results)}")
        self.results.append(name)
        is_plain = dtype is None and shape is None
        self._assigned.append(name if is_plain else f"{name}: {type_text(dtype, shape)}")
        self._describe(name, properties)
        return name

    def omit_result(self):
        self._assigned.append("_")

    def apply(self, /, *operands, **attributes):
        """Calls the op, after the `lines` of any ops that make its operands. A None is left out."""
        if not self.results:
            self.result()
        operands = list(operands)
        while operands and operands[-1] is None:
            operands.pop()
        named = [f"{name} = {literal(value)}" for name, value in attributes.items() if value is not None]
        results = ", ".join(self._assigned)
        op = f"`{self.op}`" if ":" in self.op else self.op
        self.lines.append(f"{results} = {op}({', '.join([*map(literal, operands), *named])})")

    @property
    def feeds(self):
        return {str(operand.name): operand.array for operand in self.operands if operand.is_input}

    def some_sizes(self):
        """About half of the inputs' sizes, by the symbols that can stand for them."""
        return {
            f"{name}_{axis}": size
            for name, array in self.feeds.items()
            for axis, size in enumerate(array.shape)
            if self.chance()
        }

    def text(self, symbols=(), constant=False):
        """The statements of the graph, with `symbols` for those sizes, or with constants for all inputs."""

        def declaration(operand):
            name, array = operand.name, operand.array
            if constant or not operand.is_input:
                return f"const {name}: {type_text(array.dtype, array.shape)} = {elements_text(array)}"
            sizes = [s if (s := f"{name}_{axis}") in symbols else n for axis, n in enumerate(array.shape)]
            return f"input {name}: {type_text(array.dtype, sizes)}"

        lines = [*map(declaration, self.operands), *self.lines, *self._properties]
        return "\n".join([*lines, f"output {', '.join(self.results)}", ""])

    def _add(self, array, is_input, properties):
        name = Name(f"x{len(self.operands)}")
        self.operands.append(Operand(name, np.asarray(array, order="C"), is_input))
        self._describe(name, properties)
        return name

    def _describe(self, name, properties):
        self._properties += [f"{name}.{key} = {literal(value)}" for key, value in properties.items()]
