"""The bodies of MNN's ops, judged by MNN."""

import math
import re
from pathlib import Path

import batch
import mnn_weights
import numpy as np
from calls import Name
from harness import Stack, refused, rulec

from scripts.dev import venvs

NCHW, NHWC, NC4HW4 = FORMATS = [Name(layout) for layout in ("NCHW", "NHWC", "NC4HW4")]
PLAIN = [NCHW, NHWC]
PLANAR = [NCHW, NC4HW4]


def run_in_mnn(jobs):
    """A result whose format rulec has not inferred, or wrongly, counts as refused, and so as a difference."""

    def checked(model, outputs):
        graph = model.replace(".native.mnn", ".graph")
        inferred = dict(re.findall(r"^(\w+)\.format = (\w+)", rulec("--print", graph), re.MULTILINE))
        for name, (_, layout) in outputs.items():
            # A body that gives only types sets no format.
            if inferred.get(name, layout if "Random" in Path(model).name else None) != layout:
                return RuntimeError(f"{name} is in {layout}, not {inferred.get(name)}")
        return [array for array, _ in outputs.values()]

    outcomes = batch.run(venvs.mnn(), "mnn_runtime.run_with_formats", jobs, ["MNN", "scripts.mnn_library"])
    return [outputs if refused(outputs) else checked(job[0], outputs) for job, outputs in zip(jobs, outcomes)]


stack = Stack("mnn", runtime="MNN", extension=".mnn", run_all=run_in_mnn, calls_in_ci=4)
test_body, test_every_body_has_a_generator = stack.test_body, stack.test_every_body_has_a_generator
generator = stack.generator


def member(call, words):
    return Name(call.choice(words.split()))


def ints(call, numbers, layout=NCHW):
    return call.const(np.array(numbers, np.int32), format=layout)


def floats(call, count, low=-1, high=1):
    return call.array([count], low=low, high=high)


def data(call, shape, dtype=np.float32, formats=FORMATS, **bounds):
    """An input in one of the formats. Only a tensor with channels can be packed."""
    layout = call.choice([each for each in formats if len(shape) >= 2 or each != NC4HW4])
    return call.input(call.array(shape, dtype, **bounds), format=layout)


def some_data(call, least=1, most=4, dtypes=(np.float32, np.float32, np.int32), formats=FORMATS):
    shape = call.shape(call.randint(least, most), high=5)
    return data(call, shape, call.choice(dtypes), formats), shape


def image(call, channels, area, formats=FORMATS, count=None, **properties):
    layout, count = call.choice(formats), count or call.randint(1, 2)
    shape = [count, *area, channels] if layout == NHWC else [count, channels, *area]
    return call.input(call.array(shape), format=layout, **properties)


def axis_of(call, rank):
    return call.randrange(-rank, rank)


def broadcastable(call, shape):
    return [size if call.chance(0.7) else 1 for size in shape[call.randint(0, len(shape)) :]]


def steps(scale, zero=0):
    return {"scale": scale, "zero": float(zero), "quantizedType": Name("DT_INT8")}


def within_steps(call, scale, count=1):
    """Only for results whose magnitude is at least 1, of which the tolerance is a share."""
    call.tolerance = 1.01 * scale * count


# Element by element.

SHARED_FUNCTIONS = "ADD SUB MUL REALDIV POW MINIMUM MAXIMUM FLOORDIV SquaredDifference FLOORMOD MOD"
COMPARISONS = "GREATER GREATER_EQUAL LESS LESS_EQUAL EQUAL NOTEQUAL"
OF_FLOATS = f"{SHARED_FUNCTIONS} {COMPARISONS} ATAN2 MUL_SILU"
ON_BITS = "LOGICALOR LOGICALXOR BITWISE_AND BITWISE_OR BITWISE_XOR LEFTSHIFT RIGHTSHIFT"
OF_INTS = f"{SHARED_FUNCTIONS} {COMPARISONS} {ON_BITS}"


def binary(function, dtype):
    def generate(call):
        shapes = [shape := call.shape(), shape if call.chance() else broadcastable(call, shape)]
        call.shuffle(shapes)
        if call.breaks(0.05):
            shapes = [[2, 3], [2, 4]]
        formats = [call.choice(FORMATS)] if call.chance(0.7) and min(map(len, shapes)) >= 2 else FORMATS
        is_positive = function in ("POW", "LEFTSHIFT", "RIGHTSHIFT")
        a = data(call, shapes[0], dtype, formats, low=1 if function == "POW" else None)
        b = data(call, shapes[1], dtype, formats, **{"low": 0, "high": 3} if is_positive else {})
        if dtype == np.int32 and ("DIV" in function or "MOD" in function):
            call.operands[1].array[call.operands[1].array == 0] = 2
        call.is_invalid |= len(formats) > 1 and min(map(math.prod, shapes)) == 1 and "NC4HW4" in call.text()
        counts = sorted(map(math.prod, shapes))
        call.departs("order of negative floats", function == "LESS" and dtype == np.float32 and counts[1] > 3)
        call.departs("one factor for all", function == "MUL_SILU" and counts[0] == 1 < counts[1])
        call.apply(a, b, opType=Name(function), activationType=int(call.chance(0.2)))

    return generate


for dtype, functions in ((np.float32, OF_FLOATS), (np.int32, OF_INTS)):
    for function in [*functions.split(), "DIV"]:
        generator("BinaryOp")(binary(function, dtype))


@generator("BinaryOp")
def binary_between_scales(call):
    shape = call.shape(4)
    a, b = (call.input(call.array(shape), format=NC4HW4, **steps(scale)) for scale in (0.02, 0.03))
    call.result(**steps(0.025))
    within_steps(call, 0.025)
    call.apply(a, b, opType=member(call, "ADD SUB MUL"))


@generator("Eltwise")
def eltwise(call):
    shape, formats = call.shape(call.randint(2, 4)), call.choice([PLAIN, [NC4HW4]])
    operands = [data(call, shape, formats=formats) for _ in range(call.randint(2, 3))]
    coeff = [2.0, 1.0] if call.breaks() else [1.0, 0.0] if call.chance(0.1) else None
    call.apply(*operands, type=member(call, "PROD SUM MAXIMUM SUB"), coeff=coeff)


DOMAINS = {
    "ABS NEG SIGN SQUARE FLOOR CEIL ROUND HARDSWISH EXP EXPM1 BNLL SIGMOID SILU ERF ERFC": (-4, 4),
    "GELU GELU_STANDARD SIN COS ATAN SINH COSH TANH ASINH": (-4, 4),
    "SQRT RSQRT RECIPROCAL LOG LOG1P ACOSH": (1, 9),
    "TAN ASIN ACOS ATANH": (-0.9, 0.9),
}


def unary(function, low, high, dtype=np.float32):
    def generate(call):
        x = data(call, call.shape(), dtype, low=low, high=high)
        if function == "ROUND":
            call.operands[0].array.flat[0] = call.choice([-2.5, 0.5, 2.5])
        call.tolerance = 1e-3
        call.apply(x, opType=Name(function))

    return generate


for functions, bounds in DOMAINS.items():
    for function in functions.split():
        generator("UnaryOp")(unary(function, *bounds))
for function in ("ABS", "NEG", "SIGN", "SQUARE", "EXP"):
    generator("UnaryOp")(unary(function, -9, 9, np.int32))


@generator("ELU", "Identity", "ReLU", "ReLU6", "Selu", "Sigmoid", "TanH", "Threshold", "ZerosLike")
def activation(call):
    number = call.choice([0.25, 0.5, 1.5])
    attributes = {
        "ELU": {"alpha": number},
        "ReLU": {"slope": call.choice([0.0, number])},
        "ReLU6": call.choice([{}, {"minValue": -number, "maxValue": 1.0}]),
        "Selu": {"alpha": number, "scale": 1.25},
        "Threshold": {"alpha": number},
    }
    call.tolerance = 1e-3
    call.apply(data(call, call.shape(), low=-8, high=8), **attributes.get(call.op, {}))


@generator("Identity", "ReLU", "Sigmoid")
def with_a_scale(call):
    """The range of the steps is narrow, so that it shows whether MNN has used them."""
    x = call.input(call.array(call.shape(4)), format=call.choice(FORMATS), **steps(0.01))
    call.result(**(stated := call.choice([{}, steps(0.01), steps(0.005)])))
    call.departs("other steps", call.op != "Sigmoid" and stated == steps(0.005))
    call.departs("negative ReLU", call.op == "ReLU" and not stated)
    within_steps(call, 0.01)
    call.apply(x)


@generator("PReLU", "Scale")
def per_channel(call):
    shape = call.shape(call.randint(2, 4), high=6)
    x, count = data(call, shape, formats=[NC4HW4]), shape[1]
    if call.op == "PReLU":
        count = call.choice([1, count])
        call.apply(x, slopeCount=count, slope=floats(call, count))
    else:
        bias = floats(call, count) if call.chance(0.8) else None
        call.apply(x, channels=count, scaleData=floats(call, count), biasData=bias)


@generator("Cast")
def cast(call):
    x = data(call, call.shape(), call.choice([np.float32, np.int32, np.uint8]), PLAIN, low=0, high=9)
    call.apply(x, dstT=member(call, "DT_FLOAT DT_DOUBLE DT_INT32 DT_INT64 DT_BOOL DT_INT8 DT_UINT8"))


@generator("CastLike")
def cast_like(call):
    call.apply(some_data(call)[0], some_data(call)[0])


@generator("Select")
def select(call):
    shape, dtype = call.shape(), call.choice([np.float32, np.int32])
    condition = data(call, broadcastable(call, shape), np.int32, PLAIN, low=-1, high=1)
    call.apply(condition, data(call, shape, dtype, PLAIN), data(call, call.choice([shape, []]), dtype, PLAIN))


@generator("SpatialProduct")
def spatial_product(call):
    area, count = call.shape(2), call.randint(1, 2)
    call.apply(*(image(call, channels, area, PLANAR, count) for channels in (call.randint(1, 5), 1)))


@generator("MatrixBandPart")
def band(call):
    x, _ = some_data(call, 2, dtypes=[np.float32], formats=PLAIN)
    call.apply(x, ints(call, call.randint(-1, 2)), ints(call, call.randint(-1, 2)))


# Shapes, orders and formats.


def conversion(rank):
    def generate(call):
        call.apply(data(call, call.shape(rank)), source=call.choice(FORMATS), dest=call.choice(FORMATS))

    return generate


for rank in (4, 2, 3, 4, 5, 4):
    generator("ConvertTensor")(conversion(rank))


@generator("Reshape", "Reshape", "Reshape")
def reshape(call):
    shape, layout, order = call.shape(call.randint(2, 4)), call.choice(FORMATS), call.choice(PLAIN)
    is_operand = call.chance()
    is_permuted = is_operand and (layout, order) == (NC4HW4, NHWC)
    target = [1] * (4 if is_permuted else call.randint(2, 4))
    for size in shape:
        target[call.randrange(len(target))] *= size
    if call.breaks():
        target[0] += 1
    elif call.chance():
        target[call.randrange(len(target))] = -1
    own_format = call.choice(PLAIN)
    if target[0] == shape[0] and call.chance() and not (is_operand and own_format == NHWC):
        target[0] = 0
    x = data(call, shape, formats=[layout])
    if is_operand:
        call.apply(x, ints(call, target, own_format), dimType=order)
    else:
        call.apply(x, dims=target, dimType=order)


@generator("Flatten")
def flatten(call):
    x, shape = some_data(call, 2)
    call.apply(x, axis=axis_of(call, len(shape)), endAxis=call.choice([0, -1]))


def with_axes(call, x, axes):
    if call.chance():
        call.apply(x, ints(call, axes))
    else:
        call.apply(x, squeezeDims=axes)


@generator("Squeeze")
def squeeze(call):
    shape = call.shape(2, low=2)
    shape.insert(axis := call.randint(0, 2), 2 if call.breaks() else 1)
    x = data(call, shape)
    if call.chance(0.3):
        call.apply(x)
    else:
        with_axes(call, x, [axis - call.choice([0, 3])])


@generator("Unsqueeze")
def unsqueeze(call):
    x, shape = some_data(call, 0, 3)
    rank = len(shape) + call.randint(1, 2)
    axes = [axis - call.choice([0, rank]) for axis in call.sample(range(rank), rank - len(shape))]
    with_axes(call, x, [rank] if call.breaks() else axes)


@generator("ExpandDims")
def expand_dims(call):
    x, shape = some_data(call, 0, 3)
    axis = axis_of(call, len(shape) + 1)
    call.apply(x, *[ints(call, axis)] if call.chance() else [], axis=axis)


@generator("Permute", "Transpose")
def transpose(call):
    x, shape = some_data(call, 1, 5)
    order = call.sample(range(len(shape)), len(shape))
    if call.op == "Permute":
        call.apply(x, dims=order if call.chance(0.9) else None)
    else:
        call.apply(x, ints(call, [-1, *order[1:]] if call.breaks() else order))


@generator("Reverse")
def reverse(call):
    x, shape = some_data(call)
    call.apply(x, ints(call, [call.randrange(len(shape))]))


@generator("DepthToSpace", "SpaceToDepth")
def depth_and_space(call):
    block, channels, area = call.randint(1, 3), call.randint(1, 3), call.shape(2, high=3)
    if call.op == "DepthToSpace":
        channels *= block**2
    else:
        area = [size * block + call.breaks(0.05) for size in area]
    call.apply(image(call, channels, area), blockSize=block, mode=member(call, "DCR CRD"))


@generator("BatchToSpaceND", "SpaceToBatchND")
def batch_and_space(call):
    block, counts = call.shape(2, high=3), call.shape(2, low=2, high=3)
    shifts = call.number % 4 == 3
    pads = [[call.randrange(size) * shifts, call.randrange(size)] for size in block]
    call.departs("padding before blocks", any(before for before, _ in pads))
    if call.op == "BatchToSpaceND":
        x = image(call, call.randint(1, 5), counts, count=math.prod(block) * call.randint(1, 2))
    else:
        x = image(
            call, call.randint(1, 5), [n * size - sum(pair) for n, size, pair in zip(counts, block, pads)]
        )
    whole = len(call.feeds[x]) // (math.prod(block) if call.op == "BatchToSpaceND" else 1)
    call.departs("blocks of a batch", whole > 1 and "NHWC" in call.text())
    if call.chance():
        call.apply(x, ints(call, block), ints(call, pads))
    else:
        blobs = {"blockShape": np.array(block, np.int32), "padding": np.array(pads, np.int32)}
        call.apply(
            x,
            **{f"{name}.dims": list(blob.shape) for name, blob in blobs.items()},
            **{f"{name}.int32s": blob.ravel() for name, blob in blobs.items()},
        )


# Cutting, joining and picking.


@generator("Concat", "Pack")
def join(call):
    shape, dtype = call.shape(call.randint(2, 4)), call.choice([np.float32, np.int32])
    axis, pieces = axis_of(call, len(shape) + (call.op == "Pack")), []
    for _ in range(call.randint(1, 3)):
        if call.op == "Concat":
            shape[axis] = call.randint(1, 5)
            shape[axis + 1 if axis < 0 else axis - 1] += bool(pieces) and call.breaks()
        pieces.append(data(call, shape, dtype))
    call.apply(*pieces, axis=axis)


def add_results(call, count):
    for _ in range(count):
        call.result()


@generator("Unpack")
def unpack(call):
    x, shape = some_data(call, 3)
    axis = axis_of(call, len(shape))
    add_results(call, shape[axis] + 1 if call.breaks() else call.randint(1, shape[axis]))
    call.apply(x, axis=axis)


def cutting(source, kind):
    def generate(call):
        shape, count = call.shape(call.randint(1, 4)), call.randint(2, 3)
        sizes = call.shape(count) if kind in ("places", "sizes", "operand") else call.shape(1) * count
        shape[axis := axis_of(call, len(shape))] = sum(sizes)
        points = {
            "places": np.cumsum(sizes)[:-1].tolist(),
            "size": sizes[:1],
            "count": [count],
            "sizes": sizes,
        }
        if kind in ("sizes", "operand") and call.chance():
            sizes[call.randrange(count)] = -1
        x = data(call, shape)
        add_results(call, count)
        given = ints(call, sizes) if kind == "operand" else None
        call.apply(x, given, axis=axis, slicePoints=points.get(kind), sourceType=Name(source))

    return generate


generator("Slice")(cutting("CAFFE", "places"))
generator("Slice")(cutting("TENSORFLOW", "count"))
generator("Slice")(cutting("TENSORFLOW", "sizes"))
generator("Slice")(cutting("TORCH", "size"))
generator("Slice")(cutting("ONNX", "operand"))
generator("Slice")(cutting("ONNX", "evenly"))


@generator("SliceTf")
def slice_tf(call):
    x, shape = some_data(call)
    starts = [call.randrange(size) for size in shape]
    sizes = [call.choice([-1, call.randint(1, size - start)]) for size, start in zip(shape, starts)]
    if call.breaks():
        sizes[0] = shape[0] + 1
    starts = [start - call.choice([0, 0, size]) for size, start in zip(shape, starts)]
    call.apply(x, ints(call, starts), ints(call, sizes))


def slice_of(call, size, counts_back=True):
    """A start, an end and a step that select something."""
    first, last = sorted(call.randrange(size) for _ in range(2))
    step = call.choice([1, 1, 2, -1, -2])
    start, end = (first, last + 1) if step > 0 else (last, first - 1)
    start -= size * call.chance(0.3)
    if step > 0 and end == size:
        return start, end + call.choice([0, 100]), step
    wraps = (step > 0 or counts_back) and (end < 0 or call.chance(0.3))
    return start, end - size * wraps, step


@generator("StridedSlice")
def slice_as_in_onnx(call):
    x, shape = some_data(call)
    axes = [
        axis - call.choice([0, len(shape)])
        for axis in call.sample(range(len(shape)), call.randint(1, len(shape)))
    ]
    starts, ends, paces = zip(*(slice_of(call, shape[axis]) for axis in axes))
    call.departs("backward rows", any(step < 0 for step, a in zip(paces, axes) if a in (-1, len(shape) - 1)))
    call.apply(x, *(ints(call, numbers) for numbers in (starts, ends, axes, paces)), fromType=1)


@generator("StridedSlice", "StridedSlice")
def slice_as_in_tensorflow(call):
    x, shape = some_data(call, 2, formats=PLAIN)
    entries = [slice_of(call, size, counts_back=False) for size in shape]
    masks = {
        f"{name}Mask": call.getrandbits(4) & call.getrandbits(4) for name in ("begin", "end", "shrinkAxis")
    }
    if special := call.choice(["ellipsisMask", "newAxisMask", None]):
        place = call.randrange(len(shape))
        entries[place : place + (call.randint(1, 2) if special == "ellipsisMask" else 0)] = [(0, 0, 1)]
        masks = {name: mask & ~(1 << place) for name, mask in masks.items()} | {special: 1 << place}
    else:
        entries = entries[: call.randint(1, len(entries))]
    call.departs("backward rows", entries[-1][2] < 0 and (bool(special) or len(entries) == len(shape)))
    call.apply(x, *(ints(call, numbers) for numbers in zip(*entries)), **masks)


@generator("StridedSlice")
def slice_up_to_a_size(call):
    shape = call.shape(call.randint(1, 3))
    x, model = data(call, [size + 1 for size in shape]), data(call, shape, formats=PLAIN)
    call.lines.append(f"ends = Shape({model})")
    masks = {"beginMask": call.getrandbits(3), "endMask": call.getrandbits(3)}
    call.apply(
        x, ints(call, [size - 1 for size in shape]), Name("ends"), ints(call, [1] * len(shape)), **masks
    )


@generator("Crop")
def crop(call):
    shape, axis = call.shape(4), call.randint(1, 3)
    offsets = call.shape(call.choice([1, 4 - axis]), low=0, high=2)
    x = data(call, [size + 2 for size in shape], formats=PLANAR)
    call.apply(x, data(call, shape, formats=PLANAR), axis=axis, offset=offsets)


def padding(mode):
    def generate(call):
        shape, dtype = call.shape(call.randint(1, 4), low=3, high=5), call.choice([np.float32, np.int32])
        pads = [
            call.shape(2, low=0, high=2) if axis >= len(shape) - 2 else [0, 0] for axis in range(len(shape))
        ]
        x = data(call, shape, dtype)
        filler = (
            call.const(call.array([], dtype), format=NCHW) if mode == "CONSTANT" and call.chance() else None
        )
        call.apply(x, ints(call, pads), filler, mode=Name(mode))

    return generate


for mode in ("CONSTANT", "REFLECT", "SYMMETRIC", "EDGE", "CONSTANT"):
    generator("Padding")(padding(mode))


@generator("Tile")
def tile(call):
    x, shape = some_data(call)
    call.apply(x, ints(call, call.shape(len(shape), high=3)))


@generator("BroadcastTo")
def broadcast_to(call):
    shape = call.shape(call.randint(1, 4))
    x = data(call, [*shape[:-1], 7] if call.breaks() else broadcastable(call, shape), formats=PLAIN)
    call.apply(x, ints(call, shape))


def indices_into(call, size, shape):
    return call.operand(call.array(shape, np.int32, 0, size - 1), format=call.choice(PLAIN))


@generator("Gather", "GatherV2")
def gather(call):
    x, shape = some_data(call, formats=PLAIN)
    axis = -len(shape) if call.breaks() else call.randrange(1 - len(shape), len(shape))
    indices = indices_into(call, shape[axis], call.shape(call.randint(0, 2)))
    if call.op == "Gather":
        call.apply(x, indices, ints(call, axis) if axis else None)
    else:
        call.apply(x, indices, axis=axis)


@generator("GatherND")
def gather_nd(call):
    x, shape = some_data(call, formats=PLAIN)
    depth = call.randint(1, len(shape))
    call.apply(x, indices_into(call, min(shape), [*call.shape(call.randint(1, 2)), depth]))


@generator("GatherElements")
def gather_elements(call):
    x, shape = some_data(call, formats=PLAIN)
    axis = axis_of(call, len(shape))
    call.apply(
        x, indices_into(call, shape[axis], [call.randint(1, size) for size in shape]), ints(call, axis)
    )


@generator("OneHot")
def one_hot(call):
    shape, dtype = call.shape(call.randint(1, 3)), call.choice([np.float32, np.int32])
    indices = data(call, shape, np.int32, PLAIN, low=-1, high=4)
    depth = ints(call, -1 if call.breaks() else call.randint(1, 4))
    on, off = (call.const(call.array([], dtype), format=NCHW) for _ in range(2))
    call.apply(indices, depth, on, off, axis=axis_of(call, len(shape) + 1))


# Measuring and generating.


@generator("Rank", "Shape", "Size")
def measure(call):
    bounds = {
        "hasStart": call.chance(),
        "start": call.randint(-3, 1),
        "hasEnd": call.chance(),
        "end": call.choice([-1, 3, 9]),
    }
    x = data(call, call.shape(4))
    call.apply(x, defaultDimentionFormat=call.choice(PLAIN), **bounds if call.op == "Shape" else {})


@generator("Const")
def constant_of_halves(call):
    halves = call.array(call.shape(call.randint(1, 3)), np.float16)
    halves.flat[0] = call.choice([1e-6, -0.0, 6e4])
    call.apply(
        dims=list(halves.shape),
        dataType=Name("DT_HALF"),
        dataFormat=NCHW,
        uint8s=halves.ravel().view(np.uint8),
    )
    # MNN runs no model without an input.
    call.lines.append(f"product = BinaryOp(y0, {data(call, [], formats=[NCHW])}, opType = MUL)")
    call.results = [Name("product")]


@generator("Fill")
def fill(call):
    filler = data(call, [], call.choice([np.float32, np.int32]))
    call.apply(ints(call, call.shape(call.randint(1, 4))), filler)


@generator("Range")
def number_range(call):
    dtype, step = call.choice([np.float32, np.int32]), call.choice([1, 2, -1, -3])
    start = call.input(np.array(first := call.randint(-4, 4), dtype), format=call.choice(PLAIN))
    limit = first + step * call.randint(1, 4) + call.choice([0, step // abs(step)])
    call.apply(start, *(call.const(np.array(number, dtype), format=NCHW) for number in (limit, step)))


@generator("LinSpace")
def lin_space(call):
    call.apply(data(call, []), data(call, []), ints(call, call.randint(1, 6)))


@generator("RandomNormal", "RandomUniform")
def random_numbers(call):
    call.types_only = True
    call.lines.append(f"sizes = Shape({data(call, call.shape(2), formats=PLAIN)})")
    call.apply(Name("sizes"))


# Along axes.


def reduction(function):
    def generate(call):
        dtypes = [np.int32] if function in ("ANY", "ALL") else [np.float32, np.float32, np.int32]
        shape = call.shape(call.randint(1, 4), high=3)
        axes = call.sample(range(len(shape)), call.randint(1, len(shape)))
        axes, keeps = [axis - call.choice([0, len(shape)]) for axis in axes], call.chance()
        x = data(call, shape, call.choice(dtypes), FORMATS if keeps else PLAIN, low=-1, high=1)
        form = call.choice(["dim", "dim", "operand", "all"])
        given = ints(call, axes) if form == "operand" else None
        call.apply(x, given, operation=Name(function), dim=axes if form == "dim" else None, keepDims=keeps)

    return generate


for function in ("SUM", "MEAN", "MAXIMUM", "MINIMUM", "PROD", "ANY", "ALL", "ASUM"):
    generator("Reduction")(reduction(function))


@generator("ArgMax", "ArgMin")
def arg_extreme(call):
    x, shape = some_data(call, dtypes=[np.float32], formats=PLAIN)
    call.apply(x, axis=axis_of(call, len(shape)))


@generator("Softmax")
def softmax(call):
    x, shape = some_data(call, dtypes=[np.float32])
    call.apply(x, axis=axis_of(call, len(shape)))


@generator("TopKV2")
def top_k(call):
    x, shape = some_data(call, dtypes=[np.float32], formats=PLAIN)
    axis = axis_of(call, len(shape)) if call.chance() else None
    k = ints(call, call.randint(1, shape[-1 if axis is None else axis]), call.choice(PLAIN))
    add_results(call, 2)
    call.apply(x, k, None if axis is None else ints(call, axis), largest=call.chance(0.7))


@generator("CumSum")
def cum_sum(call):
    x, shape = some_data(call, formats=PLAIN)
    call.apply(x, ints(call, axis_of(call, len(shape))), exclusive=call.chance(), reverse=call.chance())


@generator("LayerNorm")
def layer_norm(call):
    shape, group = call.shape(call.randint(2, 4), low=2), call.choice([1, 1, 2])
    shape[1] *= group
    count = call.randint(1, len(shape) - 1)
    size = math.prod(shape[1:]) // group if group > 1 else math.prod(shape[-count:])
    weights = {"gamma": floats(call, size), "beta": floats(call, size)} if call.chance(0.7) else {}
    x = data(call, shape, formats=PLAIN)
    call.apply(
        x, axis=list(range(-count, 0)), epsilon=0.01, group=group, useRMSNorm=call.chance(0.3), **weights
    )


@generator("LRN")
def local_response(call):
    x = image(call, call.randint(1, 6), call.shape(2), PLANAR)
    call.apply(
        x, regionType=call.randint(0, 1), localSize=call.choice([1, 3, 5]), alpha=0.5, beta=0.75, bias=2.0
    )


@generator("Normalize")
def normalize(call):
    x = image(call, channels := call.randint(1, 6), call.shape(2), PLANAR)
    call.apply(x, acrossSpatial=call.randint(0, 1), eps=0.01, scale=floats(call, channels + call.breaks()))


# Layers.


@generator("BatchMatMul", "MatMul")
def matrix_product(call):
    (rows, inner, columns), outer = call.shape(3, high=5), call.shape(call.randint(0, 2))
    swaps = call.chance(), call.chance()
    left, right = [rows, inner], [inner + call.breaks(), columns]
    a = data(call, outer + left[:: -1 if swaps[0] else 1], formats=PLAIN)
    b = data(call, broadcastable(call, outer) + right[:: -1 if swaps[1] else 1], formats=PLAIN)
    if call.op == "BatchMatMul":
        call.apply(a, b, adjX=swaps[0], adjY=swaps[1])
    else:
        call.apply(
            a,
            b,
            data(call, [columns]) if call.chance(0.3) else None,
            transposeA=swaps[0],
            transposeB=swaps[1],
        )


@generator("InnerProduct")
def inner_product(call):
    inner, count = call.shape(2, high=6)
    x = data(call, [1, inner + call.breaks()])
    call.apply(x, outputCount=count, biasTerm=1, weight=floats(call, inner * count), bias=floats(call, count))


def for_both_axes(**pairs):
    return {f"{name}{axis}": number for name, pair in pairs.items() for axis, number in zip("YX", pair)}


class Layer:
    """The geometry of a convolution, and the fields of `common` that state it."""

    def __init__(self, call, has_groups=False):
        is_depthwise = "Depthwise" in call.op
        groups = call.randint(1, 6) if is_depthwise else call.choice([1, 1, 2]) if has_groups else 1
        each, outputs = (1, 1) if is_depthwise else call.shape(2, high=5)
        self.channels, self.count, self.kernel = groups * each, groups * outputs, call.shape(2, high=3)
        self.weights_shape = [self.count, each, *self.kernel]
        self.size = math.prod(self.weights_shape)
        self.strides, dilations = call.shape(2, high=3), call.shape(2, high=call.choice([1, 2]))
        self.area = [(size - 1) * step + call.randint(1, 5) for size, step in zip(self.kernel, dilations)]
        self.common = for_both_axes(kernel=self.kernel, stride=self.strides, dilate=dilations) | {
            "group": groups,
            "inputCount": call.choice([self.channels, each]) if has_groups else self.channels,
            "outputCount": self.count,
            "padMode": member(call, "CAFFE CAFFE VALID SAME"),
            "relu": call.chance(0.3),
            "relu6": call.chance(0.2),
        }
        if self.common["padMode"] == "CAFFE":
            pads = [call.randint(0, size // 2) for size in self.kernel * 2]
            self.common |= {"pads": pads} if call.chance() else for_both_axes(pad=pads)

    @property
    def fields(self):
        return {f"common.{name}": value for name, value in self.common.items()}


@generator("Convolution", "ConvolutionDepthwise", "Convolution", "ConvolutionDepthwise")
def convolution(call):
    layer = Layer(call, has_groups=call.op == "Convolution")
    x = image(call, layer.channels + 7 * (call.op == "Convolution" and call.breaks()), layer.area)
    call.apply(x, **layer.fields, weight=floats(call, layer.size), bias=floats(call, layer.count, -4, 4))


@generator("Convolution", "ConvolutionDepthwise")
def convolution_by_operands(call):
    layer = Layer(call)
    x = image(call, layer.channels, layer.area)
    weights, bias = (data(call, shape, formats=[NCHW]) for shape in (layer.weights_shape, [layer.count]))
    call.apply(x, weights, bias if call.number < 12 or call.chance() else None, **layer.fields)


def with_packed_weights(pack):
    def generate(call):
        layer = Layer(call)
        packed = {
            f"quanParameter.{name}": value for name, value in pack(call, layer.count, layer.size).items()
        }
        call.apply(
            image(call, layer.channels, layer.area), **layer.fields, **packed, bias=floats(call, layer.count)
        )

    return generate


for pack in mnn_weights.PACKINGS:
    generator("Convolution")(with_packed_weights(pack))
generator("ConvolutionDepthwise", "Deconvolution")(with_packed_weights(mnn_weights.by_table))


@generator("Convolution", "ConvolutionDepthwise")
def convolution_between_scales(call):
    layer = Layer(call)
    packed = mnn_weights.for_integers(call, layer.count, layer.size) | {"scaleIn": 0.02, "scaleOut": 0.03}
    x = image(call, layer.channels, layer.area, [NC4HW4], **steps(0.02))
    call.result(**steps(0.03))
    within_steps(call, 0.03)
    weights = {f"quanParameter.{name}": value for name, value in packed.items()}
    call.apply(x, **layer.fields, **weights, **{"symmetricQuan.nbits": 8}, bias=floats(call, layer.count))


@generator("Deconvolution", "DeconvolutionDepthwise")
def deconvolution(call):
    layer = Layer(call)
    x, shape = image(call, layer.channels, layer.area), None
    if call.op == "Deconvolution" and call.chance(0.3):
        layer.common["hasOutputShape"] = True
        area = [
            (size - 1) * stride + call.randint(1, stride) for size, stride in zip(layer.area, layer.strides)
        ]
        shape = ints(call, [1, *area, layer.count])
    elif call.chance(0.3):
        layer.common["outPads"] = [call.randrange(stride) for stride in layer.strides]
    call.apply(x, shape, **layer.fields, weight=floats(call, layer.size), bias=floats(call, layer.count))


@generator("Pooling", "Pooling", "Pooling", "Pooling", "Pooling", "Pooling", "Pooling", "Pooling")
def pooling(call):
    kernel, mode = call.shape(2, high=4), member(call, "CAFFE CAFFE VALID SAME")
    fields = for_both_axes(kernel=kernel, stride=call.shape(2, high=3))
    pads = [call.randrange(size) for size in kernel * 2]
    if mode == "CAFFE":
        fields |= {"pads": pads} if call.chance() else for_both_axes(pad=pads)
    elif call.breaks():
        fields["padX"] = 1
    call.apply(
        image(call, call.randint(1, 5), [size + call.randint(0, 4) for size in kernel]),
        type=member(call, "MAXPOOL AVEPOOL"),
        padType=mode,
        isGlobal=call.chance(0.1),
        ceilModel=call.chance(),
        countType=member(call, "DEFAULT DEFAULT INCLUDE_PADDING EXCLUDE_PADDING"),
        **fields,
    )


@generator("Interp", "Interp", "Interp", "Interp")
def interpolation(call):
    channels, area, wanted = call.randint(1, 5), call.shape(2, low=2, high=5), call.shape(2, high=8)
    form = call.choice(["sizes", "factors", "area", "shape", "operand of factors"])
    x = image(call, channels, area, PLANAR if form in ("shape", "operand of factors") else FORMATS, count=1)
    requests = {
        "area": np.int32(wanted),
        "shape": np.int32([1, channels, *wanted]),
        "operand of factors": np.float32([1, 1, 2, 3]),
    }
    fields = {
        "sizes": {"outputHeight": wanted[0], "outputWidth": wanted[1]},
        "factors": {"heightScale": 2.0, "widthScale": 1.5},
    }
    call.apply(
        x,
        call.const(requests[form], format=NCHW) if form in requests else None,
        resizeType=call.choice([1, 2, 2, 4]),
        ctm=member(call, "NotSet NotSet AlignCorners HalfPixels PytorchHalfPixels Asymmetric"),
        alignCorners=form != "operand of factors" and call.chance(),
        halfPixelCenters=call.chance(),
        **fields.get(form, {}),
    )


@generator("Resize")
def resize(call):
    x = image(call, call.randint(1, 5), call.shape(2, low=2), PLANAR)
    call.apply(x, xScale=call.choice([0.5, 1.5, 2.0]), yScale=call.choice([1.0, 2.5]))


@generator("GridSample")
def grid_sample(call):
    x = image(call, call.randint(1, 5), call.shape(2, low=2), [NC4HW4], count=2)
    grid = data(call, [2 + call.breaks(), *call.shape(2), 2], formats=PLAIN, low=-1.2, high=1.2)
    call.apply(x, grid, paddingMode=member(call, "ZEROS CLAMP"), alignCorners=call.chance())


# Tensors of bytes. MNN keeps them in a form of its own, so they are passed as floats.


def to_bytes(call, x, factor=30.0):
    call.lines.append(f"bytes = FloatToInt8({x}, tensorScale = [{factor}]: f32[1])")
    return Name("bytes")


def from_bytes(call):
    call.lines.append(f"real = Int8ToFloat({call.results[0]}, tensorScale = [0.0078125]: f32[1])")
    call.results = [Name("real")]
    within_steps(call, 0.0078125)


@generator("FloatToInt8", "Int8ToFloat")
def change_of_dtype(call):
    x = image(call, channels := call.randint(1, 6), call.shape(2), [NC4HW4], count=1)
    fields = {
        "tensorScale": floats(call, call.choice([1, channels]), 10, 60),
        "zeroPoint": call.randint(-3, 3),
    }
    if call.op == "Int8ToFloat":
        call.apply(to_bytes(call, x), **fields)
    else:
        call.apply(x, **fields, clampMin=call.choice([-128, -100]))
        from_bytes(call)


@generator("ConvInt8", "DepthwiseConvInt8")
def convolution_of_bytes(call):
    layer = Layer(call)
    weights = {
        "symmetricQuan.weight": call.array([layer.size], np.int8, -60, 60),
        "symmetricQuan.bias": call.array([layer.count], np.int32, -999, 999),
        "symmetricQuan.scale": floats(call, layer.count, 0.002, 0.02),
    }
    call.apply(to_bytes(call, image(call, layer.channels, layer.area, [NC4HW4])), **layer.fields, **weights)
    from_bytes(call)


# The runtime has no kernel for these, so they are judged by NumPy.


@generator("EltwiseInt8")
def sum_of_bytes(call):
    shape = call.shape(4)
    a, b = (data(call, shape, np.int8, [NC4HW4]) for _ in range(2))
    scales = {name: floats(call, shape[1], 0.5, 1) for name in ("inputQuan0", "inputQuan1", "outputQuan")}
    first, second, last = (scale.reshape(-1, 1, 1) for scale in scales.values())
    total = (call.feeds[a] * first + call.feeds[b] * second) * last
    call.documented, call.steps = [np.clip(total, -127, 127).astype(np.int8)], 1
    call.apply(a, b, **{f"{name}.tensorScale": scale for name, scale in scales.items()})


@generator("Plugin")
def shuffle_channel(call):
    groups, each = call.shape(2, low=2)
    x = image(call, groups * each + call.breaks(), call.shape(2))
    axis = 3 if "NHWC" in call.text() else 1
    order = np.arange(groups * each).reshape(groups, each).T.ravel()
    refusal = RuntimeError("the groups do not divide the channels")
    call.documented = refusal if call.is_invalid else [np.take(call.feeds[x], order, axis)]
    call.apply(x, type="ShuffleChannel", **{"attr.tensor": [np.int32([groups])]})
