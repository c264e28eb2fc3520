"""The bodies of TFLite's ops against LiteRT, and those of Circle's own against onert."""

import math

import batch
import numpy as np
from calls import Name
from harness import Stack, ops_with_bodies
from tflite_data import KINDS, REAL, Data, activation, axis_of, broadcasting, ints, padding, some_shape

from scripts.dev import venvs


def run_in_litert(jobs):
    preload = ["ai_edge_litert.interpreter", "ai_edge_litert.schema_py_generated"]
    return batch.run(venvs.litert(), "litert_calls.run", jobs, preload)


def run_in_onert(jobs):
    return batch.run(venvs.litert(), "litert.run_here", jobs)


stack = Stack("tflite", runtime="LiteRT", extension=".tflite", run_all=run_in_litert, calls_in_ci=4)
circle = Stack("circle", runtime="onert", extension=".circle", run_all=run_in_onert)
test_body, test_body_of_circle = stack.test_body, circle.test_body


def test_every_body_has_a_generator():
    assert {*stack.generators, *circle.generators} == ops_with_bodies("tflite")


MOVABLE = "f32 bool i8 qi8 qu8 i16 qi16 i32 i64"
NUMBERS = "f32 i8 qi8 qu8 i16 qi16 i32 i64"


def approximates_in_16_bits(call, data):
    """These kernels interpolate in a table. They are held to a hundredth of the range."""
    if data.kind == "qi16":
        call.steps = 655


# Elements

#: The kinds, the bounds of the operand, and those of the result.
UNARY = {
    "ABS": ("f32 qi8 i16 qi16 i32", (-3, 3), (0, 3)),
    "ELU": ("f32 qi8", (-3, 3), (-1, 3)),
    "EXP": ("f32 qi8 qi16", (-3, 2), (0, 8)),
    "HARD_SWISH": ("f32 qi8 qu8", (-4, 4), (-1, 4)),
    "LOG": ("f32 qi8 qi16", (0.2, 4), (-2, 2)),
    "LOGICAL_NOT": ("bool", (0, 1), (0, 1)),
    "NEG": ("f32 i8 qi8 i16 qi16 i32 i64", (-3, 3), (-3, 3)),
    "RELU": (REAL, (-3, 3), (0, 3)),
    "RELU6": (REAL, (-8, 8), (0, 6)),
    "RELU_0_TO_1": ("f32 qi8 qu8", (-2, 2), (0, 1)),
    "RELU_N1_TO_1": ("f32 qi8 qu8", (-2, 2), (-1, 1)),
    "RSQRT": ("f32 qi8 qi16", (0.5, 4), (0, 2)),
    "SIGN": ("f32 f64 i32", (-3, 3), (-1, 1)),
    "SQRT": ("f32 qi8 qi16", (0.2, 4), (0, 2)),
    "ZEROS_LIKE": ("f32 i32 i64", (-3, 3), (0, 1)),
} | dict.fromkeys(["CEIL", "COS", "FLOOR", "ROUND", "SIN", "SQUARE"], ("f32", (-3, 3), (-9, 9)))


@stack.generator(*UNARY)
def unary(call):
    kinds, operand, result = UNARY[call.op]
    data = Data(call, kinds)
    data.scaled_result(*result)
    if call.op in ("EXP", "LOG", "RSQRT"):
        approximates_in_16_bits(call, data)
    call.apply(data.scaled_input(call.shape(), *operand))


@stack.generator("ROUND")
def halves(call):
    call.apply(call.input(call.array(call.shape(), np.int32).astype(np.float32) / 2))


@stack.generator("GELU", "LEAKY_RELU")
def activation_with_option(call):
    data = Data(call, REAL)
    data.scaled_result(-3, 3)
    if call.op == "GELU":
        approximates_in_16_bits(call, data)
    option = {"approximate": call.chance()} if call.op == "GELU" else {"alpha": call.uniform(0.1, 1.5)}
    call.apply(data.scaled_input(call.shape()), **option)


@stack.generator("LOGISTIC", "TANH", "SOFTMAX", "LOG_SOFTMAX", "L2_NORMALIZATION")
def on_a_given_grid(call):
    data = Data(call, "f32 qi8 qu8" if call.op in ("LOG_SOFTMAX", "L2_NORMALIZATION") else REAL)
    scale, zero = {"TANH": (1 / 128, 0), "L2_NORMALIZATION": (1 / 128, 0), "LOG_SOFTMAX": (1 / 16, 127)}.get(
        call.op, (1 / 256, -128)
    )
    scale, zero = {"qi16": (1 / 32768, 0), "qu8": (scale, zero + 128)}.get(data.kind, (scale, zero))
    is_wrong = data.is_quantized and call.op != "TANH" and call.breaks()
    data.scaled_result(0, 1, data.exact_grid(scale * (3 if is_wrong else 1), zero))
    approximates_in_16_bits(call, data)
    options = {"beta": call.choice([1.0, 0.5, 2.0])} if call.op == "SOFTMAX" else {}
    call.apply(data.scaled_input(some_shape(call, 1)), **options)


@stack.generator("LOCAL_RESPONSE_NORMALIZATION")
def local_response(call):
    x = Data(call, "f32").input(call.shape(3 if call.breaks() else 4))
    numbers = {name: call.uniform(0.2, 1.5) for name in ("bias", "alpha", "beta")}
    call.apply(x, radius=call.randint(0, 3), **numbers)


#: The kinds, the bounds of the second operand, and the greatest magnitude of the result.
BINARY = {
    "ADD": (f"{REAL} i16 i32 i64", (-3, 3), 6),
    "SUB": (f"{REAL} i32 i64", (-3, 3), 6),
    "MUL": (f"{REAL} i32 u32 i64", (-3, 3), 9),
    "DIV": (f"{REAL} i32", (1, 3), 3),
    "POW": ("f32 i32", (0, 3), 27),
    "PRELU": ("f32 qi8 qu8", (-1, 1), 3),
    "SQUARED_DIFFERENCE": ("f32 qi8 i32", (-3, 3), 36),
}


@stack.generator(*BINARY)
def binary(call):
    kinds, bounds, most = BINARY[call.op]
    data, shapes = Data(call, kinds), broadcasting(call)
    data.scaled_result(-most, most)
    options = (
        {"fused_activation_function": activation(call)} if len(call.op) == 3 and call.op != "POW" else {}
    )
    if call.op in ("ADD", "SUB"):
        options["pot_scale_int16"] = False
    if call.op == "PRELU":
        shapes[0] = np.broadcast_shapes(*shapes) if not call.is_invalid else shapes[0]
    call.apply(data.scaled_input(shapes[0]), data.scaled_input(shapes[1], *bounds), **options)


@stack.generator("FLOOR_DIV", "FLOOR_MOD")
def floor_division(call):
    data = Data(call, "f32 i8 i16 i32" + " i64" * (call.op == "FLOOR_MOD"))
    left, right = broadcasting(call)
    divisor = (call.array(right, np.int32, 1, 4) * call.choice([-1, 1])).astype(data.dtype)
    is_zero = data.dtype.kind == "i" and call.breaks()
    call.apply(
        data.input(left, -9, 9), call.const(np.zeros_like(divisor)) if is_zero else call.operand(divisor)
    )


@stack.generator("MAXIMUM", "MINIMUM", "LOGICAL_AND", "LOGICAL_OR", "BITWISE_XOR", "RIGHT_SHIFT")
def on_stored_numbers(call):
    kinds = {"MA": NUMBERS, "MI": NUMBERS, "LO": "bool"}.get(call.op[:2], "i8 u8 i16 u16 i32 u32")
    data = Data(call, kinds)
    data.result()
    call.apply(*map(data.input, broadcasting(call)))


@stack.generator("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
def comparison(call):
    data = Data(call, f"{REAL} i16 i32 i64" + " bool" * (call.op in ("EQUAL", "NOT_EQUAL")))
    arrays = [call.array(shape, np.int32, 0, 2).astype(data.dtype) for shape in broadcasting(call)]
    scales = [0.25, 0.25 if data.kind == "qi16" and not call.breaks() else call.choice([0.25, 0.5])]
    call.apply(*(call.input(array, **data.exact_grid(scale, 0)) for array, scale in zip(arrays, scales)))


@stack.generator("ATAN2", "ADD_N")
def of_one_shape(call):
    data, shape = Data(call, "f32" if call.op == "ATAN2" else "f32 i32"), call.shape()
    count = 2 if call.op == "ATAN2" else 1 if call.breaks() else call.randint(2, 4)
    arrays = [data.array(shape) for _ in range(count)]
    call.apply(
        *(call.input(np.rint(array).astype(data.dtype) if call.chance() else array) for array in arrays)
    )


@stack.generator("SELECT", "SELECT_V2")
def selection(call):
    data, shapes = Data(call, KINDS), broadcasting(call)
    if call.op == "SELECT":
        shapes = [shape := call.shape(), [2, *shape] if call.breaks() else shape]
    condition = call.input(
        call.array(call.choice([shapes[0], shapes[0][: call.op == "SELECT"], []]), np.bool_)
    )
    data.result()
    call.apply(condition, *map(data.operand, shapes))


# Conversions


@stack.generator("CAST")
def cast(call):
    source, target = (Data(call, "f32 f16 f64 bool i8 u8 i16 u16 i32 u32 i64") for _ in range(2))
    x = source.input(call.shape(), 0 if target.dtype.kind == "u" else None)
    call.result(target.dtype)
    call.tolerance = 1e-3
    call.apply(x)


@stack.generator("CAST")
def cast_by_options(call):
    x = call.input(call.array(call.shape()))
    call.apply(x, in_data_type=Name("FLOAT32"), out_data_type=Name(call.choice(["INT32", "INT64", "BOOL"])))


def scales_along(call, shape, axis, scale):
    scales = (call.array([shape[axis]], np.float32, 0.7, 1) * np.float32(scale)).tolist()
    return {"scale": scales, "zero_point": [0] * len(scales), "quantized_dimension": axis}


@stack.generator("QUANTIZE")
def quantize(call):
    source, shape = Data(call, REAL), some_shape(call, 1)
    target = Data(call, "qi8 qi16" if source.kind == "qi16" else "qi8 qu8 qi16")
    is_per_axis = source.kind == "f32" and target.is_quantized and call.chance()
    grid = scales_along(call, shape, call.randrange(len(shape)), 0.03) if is_per_axis else target.grid(-2, 2)
    call.result(target.dtype, **grid)
    call.steps = 1
    call.apply(source.input(shape))


@stack.generator("DEQUANTIZE")
def dequantize(call):
    data, shape = Data(call, "f16 qi8 qu8 qi16"), some_shape(call, 1)
    is_per_axis = data.kind in ("qi8", "qu8") and call.chance()
    grid = scales_along(call, shape, call.randrange(len(shape)), 0.03) if is_per_axis else data.common
    call.apply(call.operand(data.array(shape), **grid))


def four_bits(call, shape, **grid):
    elements = call.array(shape, np.int8, -7, 7).ravel().tolist()
    name = Name("nibbles")
    call.lines.append(f"const {name}: i4{list(shape)} = {elements}")
    call.lines += [f"{name}.{key} = {value}" for key, value in grid.items()]
    return name


@stack.generator("DEQUANTIZE")
def dequantize_four_bits(call):
    call.apply(four_bits(call, some_shape(call, 1), scale=[0.25], zero_point=[0]))


@stack.generator("DENSIFY")
def densify(call):
    shape = call.shape(2)
    call.apply(
        call.const(call.array(shape, call.choice([np.float32, np.int8])) * call.array(shape, np.bool_))
    )


@stack.generator("FAKE_QUANT")
def fake_quant(call):
    bounds = {"min": call.uniform(-2, -0.1), "max": call.uniform(0.1, 2)}
    x = call.input(call.array(call.shape()))
    call.apply(x, **bounds, num_bits=call.choice([4, 8]), narrow_range=call.breaks())


# Layers


def layer(call, kinds, input_shape, weight_shape, channel_axis):
    """The input, the weights and the bias. The weights of floats are at times integers."""
    data = Data(call, kinds)
    channels = weight_shape[channel_axis] + call.breaks(0.04)
    has_bias = call.is_invalid or call.number == 0 or call.chance(0.8)
    if not data.is_quantized and (data.kind != "f32" or "qi8" not in kinds or call.chance(0.6)):
        bias = data.operand([channels]) if has_bias else None
        return data.input(input_shape), data.operand(weight_shape), bias

    if data.kind == "qu8":
        grid = data.grid(-1, 1)
    elif call.chance():
        grid = scales_along(call, weight_shape, channel_axis, 1 / 128)
    else:
        grid = {"scale": [1 / 128], "zero_point": [0]}
    if data.kind in ("qi8", "qi16") and call.op != "TRANSPOSE_CONV" and call.chance(0.3):
        grid["scale"] = [16 * scale for scale in grid["scale"]]
        weights = four_bits(call, weight_shape, **grid)
    else:
        stored = data.array(weight_shape) if data.kind == "qu8" else call.array(weight_shape, np.int8, -127)
        weights = call.const(stored, **grid)
    if not data.is_quantized:
        # LiteRT rounds the input of a hybrid layer to 8 bits.
        call.tolerance = 0.03
        return data.input(input_shape), weights, call.const(data.array([channels])) if has_bias else None

    data.scaled_result(-8, 8)
    scales = (np.float32(grid["scale"]) * np.float32(data.common["scale"])).tolist()
    properties = {"scale": scales, "zero_point": [0] * len(scales)} if not call.is_invalid else {}
    stored = call.array([channels], np.int64 if data.kind == "qi16" else np.int32, -5000, 5000)
    return data.input(input_shape), weights, call.const(stored, **properties) if has_bias else None


def windows(call, axes, dilates=True):
    """The sizes of a kernel and of an input that it fits, and the options."""
    kernel, strides = call.shape(len(axes), high=3), call.shape(len(axes), high=3)
    dilations = call.shape(len(axes), high=2 if dilates and call.chance() else 1)
    sizes = [(k - 1) * d + call.randint(1, 5) for k, d in zip(kernel, dilations)]
    options = {"padding": padding(call), "fused_activation_function": activation(call)}
    options |= {f"stride_{axis}": stride for axis, stride in zip(axes, strides)}
    options |= {f"dilation_{axis}_factor": d for axis, d in zip(axes, dilations) if dilates}
    return kernel, sizes, options


@stack.generator("CONV_2D")
def convolution(call):
    kernel, sizes, options = windows(call, "hw")
    batch_size, depth, channels = call.shape(3, high=3)
    groups = call.choice([1, 1, 2])
    shapes = [batch_size, *sizes, depth * groups], [channels * groups, *kernel, depth + 7 * call.breaks(0.05)]
    x, w, b = layer(call, REAL, *shapes, 0)
    # The harness opens sizes in every second call.
    call.departs("open_groups", groups > 1 and call.number % 2 == 1)
    call.departs("no_bias", b is None)
    call.apply(x, w, b, **options)


@stack.generator("DEPTHWISE_CONV_2D")
def depthwise_convolution(call):
    kernel, sizes, options = windows(call, "hw")
    batch_size, depth, multiplier = call.shape(3, high=3)
    shapes = [batch_size, *sizes, depth], [1 + call.breaks(0.05), *kernel, depth * multiplier]
    x, w, b = layer(call, REAL, *shapes, 3)
    call.departs("no_bias", b is None)
    call.apply(x, w, b, depth_multiplier=multiplier, **options)


@stack.generator("CONV_3D")
def convolution_in_space(call):
    kernel, sizes, options = windows(call, "dhw")
    batch_size, depth, channels = call.shape(3, high=2)
    call.apply(*layer(call, "f32", [batch_size, *sizes, depth], [*kernel, depth, channels], 4), **options)


@stack.generator("TRANSPOSE_CONV", "CONV_3D_TRANSPOSE")
def transposed_convolution(call):
    is_flat = call.op == "TRANSPOSE_CONV"
    axes = "hw" if is_flat else "dhw"
    kernel, sizes, options = windows(call, axes, dilates=not is_flat)
    batch_size, depth, channels = call.shape(3, high=3)

    def size_before(axis, k, size):
        reach = 0 if options["padding"] == "SAME" else (k - 1) * options.get(f"dilation_{axis}_factor", 1)
        return math.ceil((size - reach) / options[f"stride_{axis}"])

    image = [batch_size, *map(size_before, axes, kernel, sizes), depth]
    weights = ([channels, *kernel, depth], 0) if is_flat else ([*kernel, channels, depth], 3)
    x, w, b = layer(call, REAL if is_flat else "f32", image, *weights)
    call.apply(ints(call, [batch_size, *sizes, channels], may_vary=True), w, x, b, **options)


@stack.generator("FULLY_CONNECTED")
def fully_connected(call):
    shape, keeps = some_shape(call, 1), call.chance()
    depth = math.prod(shape[-call.choice([1, 1 if keeps else 2]) :]) + 300 * call.breaks(0.05)
    operands = layer(call, REAL, shape, [call.randint(1, 4), depth], 0)
    options = {"keep_num_dims": keeps, "asymmetric_quantize_inputs": call.chance()}
    call.apply(*operands, fused_activation_function=activation(call), **options)


@stack.generator("BATCH_MATMUL")
def batch_matmul(call):
    data = Data(call, "f32 qi8 qi16")
    (rows, depth, columns), (left, right) = call.shape(3), (shape[-3:] for shape in broadcasting(call))
    adj_x, adj_y = call.chance(), call.chance()
    left += [rows, depth][:: -1 if adj_x else 1]
    right += [depth + call.breaks(0.05), columns][:: -1 if adj_y else 1]
    data.scaled_result(-12, 12)
    call.apply(data.scaled_input(left), data.scaled_input(right), adj_x=adj_x, adj_y=adj_y)


@stack.generator("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D")
def pool(call):
    data = Data(call, "f32" if call.op == "L2_POOL_2D" else REAL)
    (height, width), sizes, options = windows(call, "hw", dilates=False)
    if call.breaks(0.05):
        options["stride_w"] = 0
    data.scaled_result(-3, 3, data.common)
    x = data.input([call.randint(1, 2), *sizes, call.randint(1, 3)])
    call.apply(x, filter_height=height, filter_width=width, **options)


@stack.generator("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
def resize(call):
    data = Data(call, REAL if call.op == "RESIZE_BILINEAR" else f"{REAL} bool i32")
    mode = call.choice([(False, False), (True, False), (False, True)])
    corners, centers = (True, True) if call.breaks() else mode
    data.scaled_result(-3, 3, data.common)
    approximates_in_16_bits(call, data)
    call.steps *= call.op == "RESIZE_BILINEAR"
    size = ints(call, call.shape(2, high=9), may_vary=True)
    call.apply(data.input(call.shape(4, high=5)), size, align_corners=corners, half_pixel_centers=centers)


# Reductions


@stack.generator("SUM", "MEAN", "REDUCE_PROD", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_ANY", "REDUCE_ALL")
def reduction(call):
    adds = call.op in ("SUM", "MEAN")
    kinds = {"REDUCE_PROD": "f32 i32 i64", "REDUCE_ANY": "bool", "REDUCE_ALL": "bool"}
    data = Data(call, f"{REAL} i32 i64" if adds else kinds.get(call.op, NUMBERS))
    shape = call.shape(call.randint(1, 4), high=2 if call.op == "REDUCE_PROD" else 4)
    axes = [axis_of(call, len(shape)) for _ in range(call.choice([0, 1, 1, 2, 3]))]
    if adds:
        data.scaled_result(-6, 6)
    else:
        data.result()
    x = data.input(shape, -2, 2) if call.op == "REDUCE_PROD" else data.input(shape)
    listed = axes[0] if len(axes) == 1 and call.chance() else axes
    call.apply(x, ints(call, listed, may_vary=len(axes) == 1), keep_dims=call.chance())


@stack.generator("ARG_MAX", "ARG_MIN")
def place_of_extreme(call):
    data, shape = Data(call, "f32 bool qi8 qu8 i8 u8 i32"), some_shape(call, 1)
    output_type = Name("FLOAT32" if call.breaks(0.05) else call.choice(["INT32", "INT64"]))
    if call.is_invalid:
        call.result(np.int64 if output_type == "INT64" else np.int32)
    call.apply(data.input(shape), ints(call, axis_of(call, len(shape))), output_type=output_type)


@stack.generator("CUMSUM")
def cumsum(call):
    data, shape = Data(call, "f32 i32 i64"), some_shape(call, 1)
    axis = ints(call, axis_of(call, len(shape)), may_vary=True)
    call.apply(data.input(shape), axis, exclusive=call.chance(), reverse=call.chance())


@stack.generator("SEGMENT_SUM")
def segment_sum(call):
    data, shape = Data(call, "f32 i32"), some_shape(call, 1)
    ids = np.cumsum([call.breaks(), *call.array([shape[0] - 1], np.int32, 0, 1)])
    call.apply(data.input(shape), ints(call, ids, may_vary=True))


@stack.generator(*(f"UNSORTED_SEGMENT_{name}" for name in ("SUM", "PROD", "MIN", "MAX")))
def unsorted_segments(call):
    data, shape, count = Data(call, "f32 i32"), some_shape(call, 1), call.randint(1, 4)
    ids = call.array(shape[: call.randint(1, min(2, len(shape)))], np.int32, -1, count - 1 + call.breaks())
    call.apply(data.input(shape, -2, 2), ints(call, ids, may_vary=True), ints(call, count, may_vary=True))


# Shapes


def moved(call, kinds, shape):
    """The operand of an op that only moves data."""
    data = Data(call, kinds)
    data.result()
    return data.input(shape)


@stack.generator("SHAPE", "RANK")
def measure(call):
    options = {"out_type": Name(call.choice(["INT32", "INT64"]))} if call.op == "SHAPE" else {}
    call.apply(Data(call, KINDS).input(some_shape(call, 1)), **options)


@stack.generator("BROADCAST_ARGS")
def broadcast_args(call):
    dtype = call.choice([np.int32, np.int64])
    call.apply(*(ints(call, shape or [1], dtype, may_vary=True) for shape in broadcasting(call)))


@stack.generator("FILL")
def fill(call):
    sizes = [-1] if call.breaks() else call.shape()
    value = moved(call, "f32 f64 bool i8 u8 i16 i32 i64", [1] if call.breaks() else [])
    call.apply(ints(call, sizes, np.int32, may_vary=bool(sizes)), value)


@stack.generator("RANGE")
def steps(call):
    dtype = call.choice([np.float32, np.int32, np.int64])
    start, delta = call.randint(-5, 5), call.choice([-2, -1, 1, 3]) / (2 if dtype == np.float32 else 1)
    limit = start + call.randint(1, 7) * np.sign(delta) * (-1 if call.breaks() else 1)
    call.apply(*(ints(call, number, dtype, may_vary=True) for number in (start, limit, delta)))


@stack.generator("BROADCAST_TO")
def broadcast_to(call):
    target = some_shape(call, 1)
    shape = [call.choice([1, n]) for n in target[call.randint(0, 2) :]]
    x = moved(call, KINDS, [*shape[:-1], 5] if call.breaks() else shape)
    call.apply(x, ints(call, target, may_vary=True))


@stack.generator("TILE")
def tile(call):
    shape = some_shape(call, 1)
    multiples = call.shape(len(shape) + call.breaks(), high=3)
    call.apply(moved(call, KINDS, shape), ints(call, multiples, may_vary=True))


@stack.generator("RESHAPE")
def reshape(call):
    shape = call.shape()
    target = [math.prod(shape[:1]), 1, math.prod(shape[1:]) + call.breaks()]
    call.shuffle(target)
    if call.chance():
        target[call.randrange(3)] = -1
    x = moved(call, KINDS, shape)
    if call.chance(0.3):
        call.apply(x, new_shape=[0] if math.prod(shape) == 1 else target)
    else:
        call.apply(x, ints(call, target, may_vary=True), new_shape=call.choice([None, [7]]))


@stack.generator("SQUEEZE")
def squeeze(call):
    shape = call.shape(call.randint(1, 4), high=2)
    axes = [a - call.choice([0, len(shape)]) for a, n in enumerate(shape) if n == 1 or call.breaks()]
    call.apply(moved(call, KINDS, shape), squeeze_dims=call.sample(axes, call.randint(0, len(axes))) or None)


@stack.generator("EXPAND_DIMS")
def expand_dims(call):
    shape = call.shape()
    call.apply(moved(call, KINDS, shape), ints(call, axis_of(call, len(shape) + 1)))


@stack.generator("TRANSPOSE")
def transpose(call):
    shape = some_shape(call, 1)
    perm = [axis - call.choice([0, 0, len(shape)]) for axis in call.sample(range(len(shape)), len(shape))]
    call.apply(moved(call, KINDS, shape), ints(call, [*perm[1:], 9] if call.breaks() else perm))


@stack.generator("DEPTH_TO_SPACE", "SPACE_TO_DEPTH")
def blocks_and_depth(call):
    b = call.randint(1, 3)
    factors = [1, 1, 1, b * b] if call.op == "DEPTH_TO_SPACE" else [1, b, b, 1]
    shape = [n * factor + call.breaks(0.03) for n, factor in zip(call.shape(4, high=2), factors)]
    call.apply(moved(call, "f32 i8 qi8 u8 qu8 i32 i64", shape), block_size=b)


# Padding


@stack.generator("PAD", "PADV2")
def pad(call):
    data, shape = Data(call, MOVABLE), some_shape(call, 1)
    amounts = ints(call, call.array([len(shape), 2], np.int32, -1 if call.breaks() else 0, 2), may_vary=True)
    data.result()
    call.apply(
        data.input(shape), amounts, data.operand(call.choice([[], [1]])) if call.op == "PADV2" else None
    )


@stack.generator("MIRROR_PAD")
def mirror_pad(call):
    shape, mode = some_shape(call, 1), call.choice(["REFLECT", "SYMMETRIC"])
    amounts = [[call.randint(0, n - (mode == "REFLECT")) for _ in range(2)] for n in shape]
    amounts = ints(call, amounts + [[0, 0]] * call.breaks(), may_vary=mode == "REFLECT")
    call.apply(moved(call, KINDS, shape), amounts, mode=Name(mode))


@stack.generator("SPACE_TO_BATCH_ND", "BATCH_TO_SPACE_ND")
def blocks_and_batch(call):
    block = call.shape(call.randint(1, 2), high=3)
    amounts = call.array([len(block), 2], np.int32, 0, 1)
    batch_size, *sizes, depth = call.shape(len(block) + 2, low=3)
    if call.op == "SPACE_TO_BATCH_ND":
        sizes = [n * b - int(sum(ends)) + call.breaks(0.05) for n, b, ends in zip(sizes, block, amounts)]
    else:
        batch_size = batch_size * math.prod(block) + call.breaks()
    x = moved(call, KINDS, [batch_size, *sizes, depth])
    call.apply(x, ints(call, block), ints(call, amounts, may_vary=True))


# Slices


@stack.generator("SLICE")
def slice_by_sizes(call):
    shape = some_shape(call, 1)
    begin = [call.randrange(n) for n in shape]
    size = [
        n + 1 if call.breaks(0.03) else call.choice([-1, call.randint(1, n - i)])
        for n, i in zip(shape, begin)
    ]
    call.apply(moved(call, KINDS, shape), ints(call, begin, may_vary=True), ints(call, size, may_vary=True))


@stack.generator("STRIDED_SLICE")
def strided_slice(call):
    shape = call.shape(call.randint(1, 3), low=2)
    count = call.randint(1, len(shape))
    roles = [call.choice(["range", "range", "range", "shrink_axis"]) for _ in range(count)]
    for role in ("new_axis", "ellipsis"):
        if call.chance(0.25):
            roles.insert(call.randint(0, len(roles)), role)
    call.is_invalid |= "ellipsis" in roles[:-1] and count == len(shape)
    begin = [call.randint(-2, 1) if role == "shrink_axis" else call.randint(-6, 5) for role in roles]
    end = [call.randint(-6, 6) for _ in roles]
    strides = [
        0 if call.breaks(0.02) else call.choice([1, 1, 2, -1, -2]) if r == "range" else 1 for r in roles
    ]
    masks = {f"{name}_mask": sum(1 << i for i, role in enumerate(roles) if role == name) for name in roles}
    masks.pop("range_mask", None)
    masks |= {name: call.getrandbits(len(roles)) for name in ("begin_mask", "end_mask")}
    bounds = ints(call, begin, may_vary=True), ints(call, end, may_vary=True)
    call.apply(moved(call, KINDS, shape), *bounds, ints(call, strides), **masks)


@stack.generator("STRIDED_SLICE")
def strided_slice_by_lengths(call):
    shape = some_shape(call, 1)
    begin = [call.randrange(-n, n) for n in shape]
    lengths = [call.randint(1, n - i % n) for n, i in zip(shape, begin)]
    operands = (ints(call, numbers) for numbers in (begin, lengths, call.shape(len(shape), high=2)))
    call.apply(moved(call, "f32 i32", shape), *operands, offset=True)


@stack.generator("REVERSE_V2")
def reverse(call):
    shape = some_shape(call, 1)
    first = call.randrange(len(shape))
    axes = [0, 2] if call.breaks() else range(first, call.randint(first + 1, len(shape)))
    call.apply(moved(call, MOVABLE, shape), ints(call, [a - call.choice([0, len(shape)]) for a in axes]))


@stack.generator("REVERSE_SEQUENCE")
def reverse_sequence(call):
    shape = some_shape(call, 2)
    seq_dim, batch_dim = call.sample(range(len(shape)), 2)
    lengths = call.array([shape[batch_dim]], np.int32, 0, shape[seq_dim] + call.breaks())
    x = moved(call, "f32 u8 qu8 i16 qi16 i32 i64", shape)
    call.apply(x, ints(call, lengths, may_vary=True), seq_dim=seq_dim, batch_dim=batch_dim)


@stack.generator("SPLIT", "SPLIT_V", "UNPACK")
def split(call):
    data = Data(call, "f32 bool i8 qi8 u8 qu8 i16 qi16 i32" if call.op == "UNPACK" else NUMBERS)
    shape, count = some_shape(call, 1), call.randint(1, 3)
    axis = call.randrange(-len(shape), len(shape))
    sizes = {"SPLIT": [shape[axis]] * count, "SPLIT_V": call.shape(count), "UNPACK": [1] * count}[call.op]
    shape[axis] = sum(sizes) + call.breaks()
    for _ in sizes:
        data.result()
    x = data.input(shape)
    if call.op == "UNPACK":
        call.apply(x, num=count, axis=axis)
    elif call.op == "SPLIT":
        call.apply(ints(call, axis), x, num_splits=count)
    else:
        if call.chance():
            sizes[call.randrange(count)] = -1
        call.apply(x, ints(call, sizes, may_vary=True), ints(call, axis), num_splits=count)


@stack.generator("PACK")
def pack(call):
    data, shape, count = Data(call, f"{NUMBERS} u32"), call.shape(), call.randint(1, 3)
    data.result()
    operands = [data.operand([*shape, 2] if call.breaks(0.03) else shape) for _ in range(count)]
    call.apply(*operands, values_count=count + call.breaks(0.05), axis=axis_of(call, len(shape) + 1))


@stack.generator("CONCATENATION")
def concatenation(call):
    data, shape = Data(call, f"{MOVABLE} u32"), some_shape(call, 1)
    axis = axis_of(call, len(shape))
    rescales = data.kind == "qu8" or (data.is_quantized and call.breaks())
    data.scaled_result(-3, 3, data.common)
    shapes = [
        [call.randint(1, 3) if a == axis % len(shape) else n + call.breaks(0.02) for a, n in enumerate(shape)]
        for _ in range(call.randint(1, 3))
    ]
    call.apply(*map(data.scaled_input if rescales else data.operand, shapes), axis=axis)


# Indices


def places(call, shape, sizes, dtype=np.int32):
    """Indices below `sizes`, which broadcasts against `shape`."""
    at = call.array(shape, np.int32, 0, 99) % sizes
    return ints(call, at + call.choice([-9, 9]) * call.breaks(), dtype, may_vary=True)


@stack.generator("GATHER")
def gather(call):
    shape = some_shape(call, 1)
    axis = call.randrange(len(shape))
    batch_dims = call.choice([0, call.randint(0, axis)])
    x = moved(call, MOVABLE, shape)
    at = places(call, shape[:batch_dims] + call.shape(call.randint(0, 2)), shape[axis], call.choice("hiq"))
    call.apply(x, at, axis=axis - call.choice([0, len(shape)]), batch_dims=batch_dims)


@stack.generator("GATHER_ND")
def gather_nd(call):
    shape = some_shape(call, 1)
    sizes = shape[: call.randint(1, len(shape))]
    x = moved(call, MOVABLE, shape)
    call.apply(x, places(call, [*call.shape(call.randint(0, 2)), len(sizes)], sizes, call.choice("iq")))


@stack.generator("EMBEDDING_LOOKUP")
def embedding_lookup(call):
    shape = some_shape(call, 2)
    grid = call.choice([{}, {"scale": [0.5], "zero_point": [0]}, scales_along(call, shape, 0, 0.1)])
    table = call.const(call.array(shape, np.int8 if grid else np.float32), **grid)
    call.result(np.float32)
    call.apply(places(call, call.shape(1), shape[0]), table)


@stack.generator("SCATTER_ND")
def scatter_nd(call):
    shape, count = some_shape(call, 1), call.shape(1)
    depth = call.randint(1, len(shape))
    updates = moved(call, "f32 bool i8 u8 i32 i64", count + shape[depth:])
    call.apply(places(call, [*count, depth], shape[:depth]), updates, ints(call, shape))


@stack.generator("SPARSE_TO_DENSE")
def sparse_to_dense(call):
    data, shape = Data(call, "f32 i8 u8 i32 i64"), some_shape(call, 1)
    at = call.sample(list(np.ndindex(*shape)), call.randint(1, min(3, math.prod(shape))))
    values = data.input(call.choice([[], [len(at) + call.breaks()]]))
    at = np.ravel(at) if len(shape) == 1 and call.chance() else at
    call.apply(ints(call, at, may_vary=True), ints(call, shape), values, data.operand([]))


@stack.generator("DYNAMIC_UPDATE_SLICE")
def dynamic_update_slice(call):
    data, shape = Data(call, KINDS), some_shape(call, 1)
    update = data.input([n + 1 if call.breaks(0.03) else call.randint(1, n) for n in shape])
    data.result()
    call.apply(
        data.input(shape), update, ints(call, call.array([len(shape)], np.int32, -1, 4), may_vary=True)
    )


@stack.generator("ONE_HOT")
def one_hot(call):
    data, shape = Data(call, "f32 bool i8 u8 i32 i64"), call.shape(call.randint(0, 3))
    at = call.input(call.array(shape, call.choice([np.int32, np.int64]), -1, 4))
    depth = ints(call, -1 if call.breaks() else call.randint(1, 4), may_vary=True)
    call.apply(at, depth, data.operand([]), data.operand([]), axis=call.randint(-1, len(shape)))


@stack.generator("MATRIX_DIAG", "MATRIX_SET_DIAG")
def diagonal(call):
    data, shape = Data(call, "f32 i8 u8 i16 i32 i64"), some_shape(call, 2)
    matrix = [data.input(shape)] if call.op == "MATRIX_SET_DIAG" else []
    call.apply(*matrix, data.input([*shape[:-2], min(shape[-2:])]))


@stack.generator("WHERE")
def where(call):
    data = Data(call, "f32 bool i8 u8 i32 u32 i64")
    call.apply(call.input(call.array(some_shape(call, 1), np.bool_).astype(data.dtype)))


@stack.generator("TOPK_V2", "UNIQUE")
def values_and_places(call):
    data = Data(call, NUMBERS)
    shape = some_shape(call, 1) if call.op == "TOPK_V2" else call.shape(1 + call.breaks(), high=12)
    data.result()
    call.result(call.choice([np.int16, np.int32]) if call.op == "TOPK_V2" else None)
    if call.op == "UNIQUE":
        call.apply(data.input(shape, 0, 3), idx_out_type=Name(call.choice(["INT32", "INT64"])))
    else:
        k = shape[-1] + 1 if call.breaks() else call.randint(1, shape[-1])
        call.apply(data.input(shape), ints(call, k, may_vary=True))


@stack.generator("BUCKETIZE")
def bucketize(call):
    boundaries = sorted(map(float, call.sample(range(-3, 4), 3)), reverse=call.breaks())
    call.apply(Data(call, "f32 f64 i32 i64").input(call.shape()), boundaries=boundaries)


# Subgraphs


def function(name, *lines):
    return "\n".join([f'function("{name}", body = {{', *lines, "})"])


@stack.generator("IF", "STABLEHLO_COMPOSITE", "CALL")
def calls_a_graph(call):
    shape = call.shape()
    a, b = call.array(shape), call.array(shape)
    operands = [call.input(a), *([] if call.breaks() else [call.operand(b)])]
    call.result(np.float32, shape)
    if call.op == "IF":
        condition = call.input(call.array(call.choice([[], [1]]), np.bool_))
        call.apply(condition, *operands, then_subgraph_index=1, else_subgraph_index=2)
    elif call.op == "CALL":
        call.documented = RuntimeError("an operand is missing") if call.is_invalid else [np.asarray(a - b)]
        call.apply(*operands, subgraph=1)
    else:
        call.apply(*operands, name="example.difference", decomposition_subgraph_index=1)
    inputs = f"input a: f32{shape}", f"input b: f32{shape}"
    call.lines += [function(op.lower(), *inputs, f"c = {op}(a, b)") for op in ("SUB", "MUL")]


@stack.generator("WHILE")
def loop(call):
    shape, grows = some_shape(call, 1), call.chance()
    call.result(np.int32, [])
    call.result(np.float32, ["_"] * len(shape))
    call.apply(
        call.input(np.int32(0)), call.input(call.array(shape)), cond_subgraph_index=1, body_subgraph_index=2
    )
    inputs = "input i: i32[]", f"input x: f32{shape}"
    step = "CONCATENATION(x, TANH(x), axis = -1)" if grows else "ADD(x, MEAN(x, [0], keep_dims = true))"
    call.lines += [
        function("goes_on", *inputs, f"c = LESS(i, {call.randint(0, 3)})", "output c"),
        function("step", *inputs, "j = ADD(i, 1)", f"y = {step}", "output j, y"),
    ]


# Types only


@stack.generator("RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL")
def draw(call):
    call.types_only = True
    if call.op == "MULTINOMIAL":
        call.result(call.choice([np.int32, np.int64]))
        call.apply(call.input(call.array(call.shape(2))), ints(call, call.randint(1, 4)), seed=1)
    else:
        call.apply(ints(call, some_shape(call, 1), may_vary=True), seed=1)


@stack.generator("RNN", "UNIDIRECTIONAL_SEQUENCE_RNN", "SVDF", "UNIDIRECTIONAL_SEQUENCE_LSTM")
def recurrent(call):
    call.types_only = True
    batch_size, length, depth, units = call.shape(4)

    def stored(*shape, count=1):
        return [call.const(call.array(shape)) for _ in range(count)]

    x = call.input(call.array([batch_size, length, depth] if "SEQUENCE" in call.op else [batch_size, depth]))
    if call.op == "SVDF":
        weights = stored(2 * units, depth) + stored(2 * units, length) + stored(units)
        call.apply(x, *weights, *stored(batch_size, 2 * units * length), rank=2)
    elif call.op.endswith("RNN"):
        call.apply(
            x, *stored(units, depth), *stored(units, units), *stored(units), *stored(batch_size, units)
        )
    else:
        weights = stored(units, depth, count=4) + stored(units, units, count=4) + [None] * 3
        call.apply(x, *weights, *stored(units, count=4), None, None, *stored(batch_size, units, count=2))


# Circle


@circle.generator("INSTANCE_NORM")
def instance_norm(call):
    """onert has no kernel for a CPU, so NumPy stands in."""
    x = call.array(call.shape(4, low=2))
    gamma, beta = call.array(call.choice([[1], x.shape[3:]])), call.array([x.shape[3] + call.breaks()])
    if call.is_invalid:
        call.documented = RuntimeError("beta has another length")
    else:
        deviation = np.sqrt(x.var((1, 2), keepdims=True) + np.float32(0.125))
        call.documented = [np.maximum((x - x.mean((1, 2), keepdims=True)) / deviation * gamma + beta, 0)]
    operands = call.input(x), call.const(gamma), call.const(beta)
    call.apply(*operands, epsilon=0.125, fused_activation_function=Name("RELU"))


@circle.generator("RMS_NORM")
def rms_norm(call):
    shape = call.shape(2 if call.breaks() else call.randint(3, 4))
    gamma = call.const(call.array(call.choice([[1], shape[-1:]])))
    call.apply(call.input(call.array(shape)), gamma, epsilon=call.uniform(0, 0.5))


@circle.generator("ROPE")
def rope(call):
    length = 2 * call.randint(1, 3) + call.breaks()
    tables = (call.const(call.array([1, 1, 1, length])) for _ in range(2))
    call.apply(call.input(call.array([*call.shape(3), length])), *tables)


@circle.generator("BATCH_MATMUL")
def batch_matmul_by_other_names(call):
    rows, depth, columns = call.shape(3)
    left, right = (call.input(call.array([2, *shape])) for shape in ([depth, rows], [columns, depth]))
    call.apply(left, right, adjoint_lhs=True, adjoint_rhs=True)
