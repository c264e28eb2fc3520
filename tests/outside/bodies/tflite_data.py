"""Random operands and results for TFLite's ops, plain or quantized."""

import numpy as np
from calls import Name

DTYPES = {
    "bool": np.bool_,
    **{f"{kind[0]}{bits}": f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
}
#: A kind is the name of a dtype, after a `q` if it is quantized.
KINDS = "f16 f32 f64 bool i8 qi8 u8 qu8 i16 qi16 u16 i32 u32 i64"
REAL = "f32 f32 qi8 qu8 qi16"


class Data:
    """Makes values of one kind. Unless the call breaks, that is one of `kinds`."""

    def __init__(self, call, kinds):
        others = sorted(set(KINDS.split()) - set(kinds.split()))
        self.call = call
        self.kind = call.choice(others if others and call.breaks(0.06) else kinds.split())
        call.departs("f16", self.kind == "f16" and "f16" not in kinds)
        call.tolerance = 1e-3 if self.kind == "f16" else call.tolerance
        self.dtype = np.dtype(DTYPES[self.kind.removeprefix("q")])
        self.is_quantized = self.kind.startswith("q")
        #: For all values of an op that cannot rescale.
        self.common = self.grid(-3, 3)

    def grid(self, low, high):
        """The properties of a value whose numbers lie about between the bounds."""
        if not self.is_quantized:
            return {}
        low, high = min(low, 0) * self.call.uniform(1, 1.3), high * self.call.uniform(1, 1.3)
        if self.dtype == np.int16:
            return self.exact_grid(max(-low, high) / 32767, 0)
        scale = (high - low) / 255
        return self.exact_grid(scale, int(np.iinfo(self.dtype).min - round(low / scale)))

    def exact_grid(self, scale, zero_point):
        return {"scale": [float(np.float32(scale))], "zero_point": [zero_point]} if self.is_quantized else {}

    def array(self, shape, low=None, high=None, grid=None):
        if not self.is_quantized:
            unsigned = self.dtype.kind in "ub" and low is not None
            return self.call.array(shape, self.dtype, max(low, 0) if unsigned else low, high)
        grid, limits = grid or self.common, np.iinfo(self.dtype)
        stored = (
            np.rint(self.call.array(shape, np.float64, low, high) / grid["scale"][0]) + grid["zero_point"][0]
        )
        return np.clip(stored, limits.min, limits.max).astype(self.dtype)

    def input(self, shape, low=None, high=None):
        return self.call.input(self.array(shape, low, high), **self.common)

    def operand(self, shape):
        return self.call.operand(self.array(shape), **self.common)

    def scaled_input(self, shape, low=-3, high=3):
        """With a scale of its own."""
        grid = self.grid(low, high)
        return self.call.input(self.array(shape, low, high, grid), **grid)

    def result(self):
        self.call.result(**self.common)

    def scaled_result(self, low, high, grid=None):
        self.call.steps = int(self.is_quantized)
        self.call.result(**(grid or self.grid(low, high)))


def ints(call, numbers, dtype=np.int32, may_vary=False):
    """Sizes or indices. If they may vary, they are at times an input."""
    is_input = may_vary and not call.is_invalid and call.chance(0.3)
    return (call.input if is_input else call.const)(np.array(numbers, dtype))


def axis_of(call, rank):
    return call.choice([rank, -rank - 1]) if call.breaks(0.05) else call.randrange(-rank, rank)


def some_shape(call, least_rank=0):
    return call.shape(call.randint(least_rank, 4))


def broadcasting(call):
    shape = call.shape()
    pair = [[n if call.chance(0.7) else 1 for n in shape[call.choice([0, 0, 1, 2]) :]] for _ in range(2)]
    return [[*pair[0], 2], [*pair[1], 3]] if call.breaks(0.05) else pair


def activation(call):
    return Name(call.choice(["NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1"]))


def padding(call):
    return Name(call.choice(["SAME", "VALID"]))
