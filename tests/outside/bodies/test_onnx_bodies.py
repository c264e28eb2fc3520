"""The bodies of ONNX Runtime's own ops, judged by its kernels for the CPU, or else by its documents."""

import math

import ml_dtypes
import numpy as np
import onnx_runtime
from harness import Stack

stack = Stack(
    "onnx",
    runtime="ONNX Runtime",
    extension=".onnx",
    run_all=onnx_runtime.run_all,
    calls_in_ci=8,
    lowering="rule lower {\n  before *ys = _(*_, **_)\n  after *ys = expand(ys)\n}\n",
)
test_body, test_every_body_has_a_generator = stack.test_body, stack.test_every_body_has_a_generator

BYTES = [np.uint8, np.int8]


def microsoft(*ops):
    return stack.generator(*(f"com.microsoft.{op}" for op in ops))


def floats(call, *shape, dtype=np.float32):
    return call.input(call.array(shape, dtype))


def weights(call, *shape, dtype=np.float32):
    return call.operand(call.array(shape, dtype, -1, 1))


def row(call, size, dtype=np.float32):
    """A vector for the last axis, which is now and then too long."""
    return weights(call, size + call.breaks(0.05), dtype=dtype)


def maybe(call, make, probability=0.5):
    return make() if call.chance(probability) else None


def some(call, *values):
    """One of the values, or none."""
    return call.choice([None, *values])


def float_dtype(call):
    if call.chance(0.85):
        return np.float32
    call.tolerance = 0.02
    return np.float16


def add_results(call, count):
    for _ in range(count):
        call.result()


def gelu(x):
    return (x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2).astype(x.dtype)


@microsoft("Gelu", "QuickGelu")
def activation(call):
    alpha = some(call, 1.0, -0.5) if "Quick" in call.op else None
    call.apply(floats(call, *call.shape(), dtype=float_dtype(call)), alpha=alpha)


@microsoft("BiasGelu", "FastGelu")
def biased_activation(call):
    shape, dtype = call.shape(call.randint(1, 4)), float_dtype(call)
    bias = maybe(call, lambda: row(call, shape[-1], dtype), 1 if "Bias" in call.op else 0.5)
    call.apply(floats(call, *shape, dtype=dtype), bias)


@microsoft("BiasSplitGelu")
def gated_activation(call):
    x = call.array([*call.shape(2), 2 * call.randint(1, 4)])
    bias = call.array(x.shape[-1:])
    signal, gate = np.split(x + bias, 2, -1)
    call.documented = [signal * gelu(gate)]
    call.apply(call.input(x), call.operand(bias))


@microsoft("BiasAdd")
def bias_add(call):
    shape = call.shape(3)
    x, bias, skip = call.array(shape), call.array(shape[-1:]), call.array(shape)
    call.documented = [x + bias + skip]
    call.apply(call.input(x), call.operand(bias), call.input(skip))


@microsoft("BiasSoftmax")
def bias_softmax(call):
    shape, is_inner = call.shape(4), call.chance()
    axis = call.randint(1, 3)
    cut = call.randint(0, axis)
    stretched = range(cut, axis) if is_inner else range(cut)
    x, bias = call.array(shape), call.array([1 if i in stretched else n for i, n in enumerate(shape)])
    powers = np.exp(x + bias)
    call.documented = [powers / powers.sum(tuple(range(axis, 4)), keepdims=True)]
    call.apply(call.input(x), call.operand(bias), axis=axis, is_inner_broadcast=int(is_inner))


def window(call, rank, dilates=True):
    """The size of a kernel, and the attributes that slide it over an image of at least 5."""
    kernel = call.shape(rank, high=3)
    attributes = {"strides": some(call, call.shape(rank, high=2))}
    if call.chance(0.25):
        return kernel, attributes | {"auto_pad": call.choice(["VALID", "SAME_UPPER", "SAME_LOWER"])}
    dilations = some(call, call.shape(rank, high=2)) if dilates else None
    return kernel, attributes | {
        "pads": some(call, [call.randrange(n) for n in kernel * 2]),
        "dilations": dilations,
    }


@microsoft("FusedConv")
def fused_conv(call):
    rank, group = call.randint(1, 3), call.randint(1, 2)
    (kernel, attributes), size = window(call, rank), call.shape(rank, 5, 7)
    name, parameters = call.choice(
        [("Relu", None), ("Tanh", None), ("Sigmoid", None), ("LeakyRelu", [0.2]), ("Clip", [-0.5, 1.0]),
         ("HardSigmoid", [0.3, 0.4]), (None, None)]
    )  # fmt: skip
    has_summand = call.chance(0.3)
    x, w = floats(call, 2, 2 * group, *size), weights(call, 3 * group, 2, *kernel)
    call.apply(
        x,
        w,
        maybe(call, lambda: weights(call, 3 * group)),
        floats(call, 2, 3 * group, *size) if has_summand else None,
        activation="Swish" if call.breaks() else name,
        activation_params=parameters,
        group=group,
        kernel_shape=some(call, kernel),
        **({"auto_pad": "SAME_UPPER"} if has_summand else attributes),
    )


@microsoft("NhwcConv")
def nhwc_conv(call):
    kernel, stride, pad = call.shape(2, high=3), call.randint(1, 2), call.randint(0, 1)
    x, w, bias = call.array([2, *call.shape(2, 4, 6), 3]), call.array([4, *kernel, 3]), call.array([4])
    padded = np.pad(x, [(0, 0), (pad, pad), (pad, pad), (0, 0)])
    patches = np.lib.stride_tricks.sliding_window_view(padded, kernel, (1, 2))[:, ::stride, ::stride]
    call.documented = [np.einsum("nhwcij,mijc->nhwm", patches, w) + bias]
    call.apply(call.input(x), call.operand(w), call.operand(bias), strides=[stride] * 2, pads=[pad] * 4)


@microsoft("NhwcMaxPool")
def nhwc_max_pool(call):
    rank = call.randint(1, 2)
    kernel, attributes = window(call, rank)
    x = call.input(call.array([2, *call.shape(rank, 5, 7), 3], call.choice(BYTES)))
    call.departs("same-padding-below-0", pads_below_0(kernel, attributes))
    call.apply(x, kernel_shape=kernel, **attributes)


def pads_below_0(kernel, attributes):
    strides = attributes["strides"] or kernel
    return "SAME" in attributes.get("auto_pad", "") and any(s > k for s, k in zip(strides, kernel))


def matrix_shape(rows, columns, transposed):
    return [columns, rows] if transposed else [rows, columns]


@microsoft("FusedGemm")
def fused_gemm(call):
    (m, k, n), trans_a, trans_b = call.shape(3), call.randint(0, 1), call.randint(0, 1)
    parameters = {"LeakyRelu": ["alpha"], "Elu": ["alpha"], "ThresholdedRelu": ["alpha"]}
    parameters |= {"Selu": ["alpha", "gamma"], "HardSigmoid": ["alpha", "beta"]}
    name = call.choice([*parameters, "Relu", "Tanh", "Sigmoid", "Softplus", "Softsign"])
    call.apply(
        floats(call, *matrix_shape(m, k + call.breaks(), trans_a)),
        weights(call, *matrix_shape(k, n, trans_b)),
        maybe(call, lambda: weights(call, *call.choice([[n], [m, n], [1]]))),
        transA=trans_a,
        transB=trans_b,
        alpha=some(call, 0.5),
        beta=some(call, 2.0),
        activation=name,
        **{f"activation_{parameter}": call.uniform(0.1, 1) for parameter in parameters.get(name, [])},
    )


@microsoft("FusedMatMul", "TransposeMatMul")
def fused_matmul(call):
    (m, k, n), batch = call.shape(3), call.shape(call.randint(0, 2))
    moves = bool(batch) and "Fused" in call.op and call.chance()
    attributes = {"alpha": some(call, 0.25)}

    def factor(side, rows, columns):
        attributes[f"trans{side}"] = transposes = call.randint(0, 1)
        first, last = matrix_shape(rows, columns, transposes)
        if moves and call.chance(0.7):
            attributes[f"transBatch{side}"] = 1
            return floats(call, first, *batch, last)
        if not moves and call.chance(0.15):
            call.departs("transposed-times-vector", side == "B" and attributes["transA"])
            return floats(call, k)
        return floats(call, *batch[0 if moves else call.randint(0, 1) :], first, last)

    operands = factor("A", m, k), factor("B", k + call.breaks(), n)
    call.apply(*operands, **attributes)


@microsoft("GemmFastGelu")
def gemm_fast_gelu(call):
    x, w, bias = call.array([*call.shape(2), 3]), call.array([3, 4]), call.array([4])
    y = x @ w + bias
    call.documented = [y * (1 + np.tanh(math.sqrt(2 / math.pi) * (y + 0.044715 * y**3))) / 2]
    call.apply(call.input(x), call.operand(w), call.operand(bias))


@stack.generator("SimplifiedLayerNormalization")
def rms_norm(call):
    shape, dtype = call.shape(call.randint(1, 4), 2), float_dtype(call)
    axis = call.randrange(-len(shape), len(shape))
    add_results(call, call.randint(1, 2))
    x, gain = floats(call, *shape, dtype=dtype), weights(call, *shape[axis:], dtype=dtype)
    call.apply(x, gain, axis=len(shape) if call.breaks() else axis, epsilon=some(call, 0.1))


@microsoft("SkipLayerNormalization", "SkipSimplifiedLayerNormalization")
def skip_norm(call):
    shape, dtype = [*call.shape(call.randint(1, 2)), call.randint(4, 8)], float_dtype(call)
    skip = call.choice([shape, shape, [1, *shape[1:]], shape[1:]]) if len(shape) == 3 else shape
    vectors = [
        maybe(call, lambda: row(call, shape[-1], dtype)) for _ in range(1 if "Simpl" in call.op else 2)
    ]
    call.result()
    if call.chance():
        call.omit_result()
        call.omit_result()
        call.result()
    x, gain = floats(call, *shape, dtype=dtype), row(call, shape[-1], dtype)
    call.apply(x, floats(call, *skip, dtype=dtype), gain, *vectors, epsilon=some(call, 0.1))


@microsoft("GroupNorm", "SkipGroupNorm")
def group_norm(call):
    (n, h, w), groups, activation = call.shape(3, 2), call.randint(1, 3), call.randint(0, 1)
    c, has_skip = 2 * groups, "Skip" in call.op
    x, gain, shift, bias = call.array([n, h, w, c]), call.array([c]), call.array([c]), call.array([c])
    skip = call.array(call.choice([x.shape, [n, 1, 1, c], [n, c]]))
    total = x + (skip if skip.ndim == 4 else skip[:, None, None]) + bias if has_skip else x
    grouped = total.reshape(n, -1, groups, 2)
    spread = np.sqrt(grouped.var((1, 3), keepdims=True) + 0.01)
    y = ((grouped - grouped.mean((1, 3), keepdims=True)) / spread).reshape(x.shape) * gain + shift
    y = y / (1 + np.exp(-y)) if activation else y
    is_last = has_skip or call.chance()
    x, y = (x, y) if is_last else (np.moveaxis(x, 3, 1), np.moveaxis(y, 3, 1))
    call.documented = [y, total][: call.randint(1, 1 + has_skip)]
    add_results(call, len(call.documented))
    operands = [call.input(x), *map(call.operand, [gain, shift, skip, bias][: 4 if has_skip else 2])]
    call.apply(*operands, groups=groups, activation=activation, channels_last=int(is_last), epsilon=0.01)


def integers(call, shape, low, high, dtype=np.int32):
    return call.input(call.array(shape, dtype, low, high))


def padding_mask(call, batch, length):
    return call.input((np.arange(length) < call.array([batch, 1], np.int32, 1, length)).astype(np.int32))


def scale(call, *shape):
    return call.const(call.array(shape, low=0.01, high=0.05))


def zero(call, dtype, *shape):
    return call.const(call.array(shape, dtype, *((100, 150) if dtype == np.uint8 else (-20, 20))))


@microsoft("EmbedLayerNormalization", "QEmbedLayerNormalization")
def embedding(call):
    shape, has_segments, dtype = call.shape(2), call.chance(), call.choice(BYTES)
    indices = [integers(call, shape, 0, 5), integers(call, shape, 0, 1) if has_segments else None]
    sizes = [[6, 8], [5, 8], [2, 8] if has_segments else None, [8], [8]]
    mask = maybe(call, lambda: padding_mask(call, *shape))
    if "QEmbed" in call.op:
        add_results(call, 2)
        tables = [size and call.const(call.array(size, dtype)) for size in sizes]
        scales, zeros = (
            [size and scale(call) for size in sizes],
            [size and zero(call, dtype) for size in sizes],
        )
        call.apply(*indices, *tables, mask, *scales, *zeros, epsilon=some(call, 0.1))
    else:
        add_results(call, call.randint(2, 3))
        positions = maybe(call, lambda: integers(call, call.choice([shape, [1, shape[1]]]), 0, 4))
        tables = [size and weights(call, *size) for size in sizes]
        call.apply(*indices, *tables, mask, positions, epsilon=some(call, 0.1))


@microsoft("QuantizeLinear", "DequantizeLinear")
def quantization(call):
    shape, dtype = call.shape(call.randint(2, 3)), call.choice([*BYTES, np.int16, np.uint16])
    axis = some(call, 0, -1)
    sizes = [] if axis is None else [shape[axis]]
    x = floats(call, *shape) if ".Quantize" in call.op else call.input(call.array(shape, dtype))
    call.apply(
        x, scale(call, *sizes), maybe(call, lambda: call.const(call.array(sizes, dtype)), 0.8), axis=axis
    )


def quantization_of(call, dtype, optional=False):
    call.steps = 1
    sizes = [2] if call.breaks(0.03) else []
    return [scale(call, *sizes), maybe(call, lambda: zero(call, dtype), 0.8 if optional else 1)]


def quantized(call, shape, dtype):
    return [call.input(call.array(shape, dtype)), *quantization_of(call, dtype)]


@microsoft("QLinearAdd", "QLinearMul", "QLinearWhere")
def quantized_pair(call):
    shape, dtype, optional = call.shape(), call.choice(BYTES), "Where" not in call.op
    other = [call.choice([1, n]) for n in shape[call.randint(0, 1) :]]
    condition = [] if optional else [call.input(call.array(shape, bool))]
    pair = [*quantized(call, shape, dtype), *quantized(call, other, dtype)]
    call.apply(*condition, *pair, *quantization_of(call, dtype, optional))


@microsoft("QLinearSigmoid", "QLinearLeakyRelu")
def quantized_activation(call):
    dtype, alpha = call.choice(BYTES), some(call, 0.3) if "Leaky" in call.op else None
    call.apply(*quantized(call, call.shape(), dtype), *quantization_of(call, dtype), alpha=alpha)


@microsoft("QLinearSoftmax")
def quantized_softmax(call):
    shape, dtype = call.shape(call.randint(1, 4)), call.choice(BYTES)
    result = call.const(np.float32(1 / 256)), call.const(dtype(np.iinfo(dtype).min))
    axis = call.randrange(-len(shape), len(shape))
    x = call.input(call.array(shape, dtype)), call.const(np.float32(0.02)), zero(call, dtype)
    call.steps = 1
    call.departs("softmax-of-1", dtype == np.int8 and shape[axis] == 1)
    call.apply(*x, *result, axis=axis, opset=call.choice([11, 13]))


@microsoft("QLinearConcat")
def quantized_concat(call):
    shape, dtype = call.shape(3), call.choice(BYTES)
    axis, parts = call.randrange(-3, 3), []
    for _ in range(call.randint(1, 3)):
        shape[axis] = call.randint(1, 3)
        parts += quantized(call, shape, dtype)
    call.apply(*quantization_of(call, dtype), *parts, axis=axis)


def image_shape(size, channels, is_last):
    return [2, *size, channels] if is_last else [2, channels, *size]


@microsoft("QLinearAveragePool", "QLinearGlobalAveragePool")
def quantized_pool(call):
    rank, dtype, is_last, is_global = (
        call.randint(1, 3),
        call.choice(BYTES),
        call.chance(),
        "Global" in call.op,
    )
    kernel, attributes = window(call, rank, dilates=False)
    attributes |= {"kernel_shape": kernel, "count_include_pad": some(call, 1), "ceil_mode": some(call, 0, 1)}
    call.departs("same-padding-below-0", not is_global and pads_below_0(kernel, attributes))
    call.apply(
        *quantized(call, image_shape(call.shape(rank, 5, 7), 3, is_last), dtype),
        *quantization_of(call, dtype, not is_global),
        channels_last=int(is_last),
        **({} if is_global else attributes),
    )


def small_weights(call, shape, dtype, columns=()):
    """With their scale and zero point. Some processors saturate a sum of two larger products."""
    w = call.operand(call.array(shape, dtype, *((100, 150) if dtype == np.uint8 else (-40, 40))))
    return w, scale(call, *columns), zero(call, dtype, *columns)


def factor_dtypes(call):
    return call.choice([(np.uint8, np.uint8), (np.uint8, np.int8), (np.int8, np.int8)])


@microsoft("QLinearConv")
def quantized_conv(call):
    rank, is_last, (dtype, w_dtype) = call.randint(1, 2), call.chance(), factor_dtypes(call)
    kernel, attributes = window(call, rank)
    call.apply(
        *quantized(call, image_shape(call.shape(rank, 5, 7), 2, is_last), dtype),
        *small_weights(call, [3, 2, *kernel], w_dtype),
        *quantization_of(call, dtype),
        maybe(call, lambda: call.const(call.array([3], np.int32, -999, 999))),
        channels_last=int(is_last),
        **attributes,
    )


@microsoft("QGemm")
def quantized_gemm(call):
    (m, k, n), trans_a, trans_b = call.shape(3), call.randint(0, 1), call.randint(0, 1)
    dtype, w_dtype = factor_dtypes(call)
    call.apply(
        *quantized(call, matrix_shape(m, k, trans_a), dtype),
        *small_weights(call, matrix_shape(k + call.breaks(), n, trans_b), w_dtype, call.choice([[], [n]])),
        maybe(call, lambda: call.const(call.array(call.choice([[n], [m, n]]), np.int32, -999, 999))),
        *(quantization_of(call, dtype) if call.chance() else []),
        transA=trans_a,
        transB=trans_b,
        alpha=some(call, 0.5),
    )


@microsoft("MatMulIntegerToFloat", "DynamicQuantizeMatMul")
def quantized_matmul(call):
    shape, n, (dtype, w_dtype) = call.shape(call.randint(1, 3)), call.randint(1, 4), factor_dtypes(call)
    w, w_scale, w_zero = small_weights(call, [shape[-1] + call.breaks(), n], w_dtype, call.choice([[], [n]]))
    rest = some(call, w_zero), maybe(call, lambda: weights(call, n))
    if "Dynamic" in call.op:
        call.apply(floats(call, *shape), w, w_scale, *rest)
    else:
        x = call.input(call.array(shape, dtype))
        call.apply(x, w, scale(call), w_scale, maybe(call, lambda: zero(call, dtype)), *rest)


@microsoft("MatMulNBits")
def matmul_n_bits(call):
    bits, block, k, n = (
        call.choice([2, 4, 4, 8]),
        call.choice([16, 32]),
        call.randint(8, 80),
        call.randint(1, 5),
    )
    blocks, dtype, level = math.ceil(k / block), float_dtype(call), some(call, 0, 1, 4)
    packed = call.array([n, math.ceil(blocks * bits / 8)], np.uint8)
    zeros = call.choice(
        [None, packed, packed.ravel(), call.array([n, blocks], dtype, 0, 15) if bits == 4 else None]
    )
    if level == 4:
        call.tolerance = 0.03
    bias = maybe(call, lambda: weights(call, n, dtype=dtype))
    call.departs("n-bits-in-f16", dtype == np.float16 and (bits == 2 or bias in call.feeds))
    call.apply(
        floats(call, *call.shape(call.randint(0, 2)), k + call.breaks(), dtype=dtype),
        call.const(call.array([n, blocks, block * bits // 8], np.uint8)),
        call.const(call.array(call.choice([[n, blocks], [n * blocks]]), dtype, -0.1, 0.1)),
        None if zeros is None else call.const(zeros),
        None,
        bias,
        K=k,
        N=n,
        bits=bits,
        block_size=block,
        accuracy_level=level,
    )


@microsoft("MatMulBnb4")
def matmul_bnb4(call):
    block, k, n = call.choice([16, 32]), call.randint(8, 40), call.randint(1, 5)
    call.apply(
        floats(call, *call.shape(call.randint(1, 2)), k),
        call.const(call.array([math.ceil(n * k / 2)], np.uint8)),
        call.const(call.array([math.ceil(n * k / block)])),
        K=k,
        N=n,
        block_size=block,
        quant_type=call.randint(0, 1),
    )


@microsoft("GatherBlockQuantized")
def gather_blocks(call):
    dtype = call.choice([np.uint8, ml_dtypes.int4, ml_dtypes.uint4])
    is_packed, shape = dtype == np.uint8, call.shape(call.randint(2, 3))
    bits = call.choice([4, 8]) if is_packed else 4
    gather_axis, axis = (0, -1) if is_packed else (call.randrange(len(shape)), call.randrange(len(shape)))
    blocks = list(shape)
    blocks[axis] = call.choice([2, 4])
    shape[axis] = 16 * blocks[axis] * (bits if is_packed else 8) // 8
    zeros = [*blocks[:-1], blocks[-1] * bits // 8] if is_packed else blocks
    call.apply(
        call.const(call.array(shape, dtype)),
        integers(call, call.shape(call.randint(1, 2)), -shape[gather_axis], shape[gather_axis] - 1, np.int64),
        call.const(call.array(blocks, float_dtype(call), -1, 1)),
        maybe(call, lambda: call.const(call.array(zeros, dtype))),
        bits=bits,
        block_size=12 if call.breaks() else 16,
        gather_axis=gather_axis,
        quantize_axis=axis,
    )


def attention_mask(call, batch, queries, keys, with_starts=True):
    ends = call.array([batch], np.int32, 1, keys)
    masks = [
        ends,
        call.array([batch, keys], np.int32, 0, 1),
        call.array([batch, queries, keys], np.int32, 0, 1),
    ]
    masks += [np.concatenate([ends, ends // 2])] * with_starts
    # A row that is masked throughout loses digits to the filler.
    call.tolerance = 2e-3
    return call.input(call.choice(masks))


def score_bias(call, batch, heads, queries, keys):
    return floats(call, call.choice([1, batch]), call.choice([1, heads]), queries, keys)


def attention_options(call, heads):
    options = {
        "scale": some(call, 0.3),
        "unidirectional": some(call, 1),
        "mask_filter_value": some(call, -2.0),
    }
    return options | {"num_heads": heads}


@microsoft("Attention", "QAttention")
def attention(call):
    batch, length, heads, size = call.shape(4, high=3)
    width, before = heads * size, some(call, 0, 2)
    keys, is_quantized = length + (before or 0), "QAtt" in call.op
    sizes = None if is_quantized or before is not None else some(call, [width, width, 2 * width])
    columns = sum(sizes) if sizes else 3 * width
    add_results(call, 1 if sizes else 2 if before is not None else call.randint(1, 2))
    mask = maybe(call, lambda: attention_mask(call, batch, length, keys), 0.7)
    past = None if before is None else floats(call, 2, batch, heads, before, size)
    bias, options = row(call, columns), attention_options(call, heads)
    if is_quantized:
        x = call.input(call.array([batch, length, 5], np.uint8))
        w, w_scale, w_zero = small_weights(
            call, [5, columns], call.choice(BYTES), call.choice([[], [columns]])
        )
        call.apply(x, w, bias, scale(call), w_scale, mask, zero(call, np.uint8), w_zero, past, **options)
    else:
        added = maybe(call, lambda: score_bias(call, batch, heads, length, keys)) if past is None else None
        x, w = floats(call, batch, length, 5), weights(call, 5, columns)
        call.apply(x, w, bias, mask, past, added, qkv_hidden_sizes=sizes, **options)


@microsoft("MultiHeadAttention")
def multi_head_attention(call):
    batch, length, new, heads, size = call.shape(5, high=3)
    are_heads, options = call.chance(0.25), attention_options(call, heads)
    before, v_size = None if are_heads else some(call, 0, 2), size
    if before is None and not are_heads:
        v_size = call.randint(1, 3)
    new = length if options["unidirectional"] else new
    keys = new + (before or 0)
    add_results(call, 3 if before is not None else 1 if are_heads else call.choice([1, 3]))
    shapes = [[batch, heads, new, n] if are_heads else [batch, new, heads * n] for n in (size, v_size)]
    call.apply(
        floats(call, batch, length, heads * size),
        *(floats(call, *shape) for shape in shapes),
        maybe(call, lambda: row(call, heads * (2 * size + v_size))),
        maybe(call, lambda: attention_mask(call, batch, length, keys, with_starts=False)),
        maybe(call, lambda: score_bias(call, batch, heads, length, keys)),
        *(floats(call, batch, heads, before, size) for _ in range(0 if before is None else 2)),
        **options,
    )


@microsoft("MultiHeadAttention")
def packed_attention(call):
    batch, length, heads, size = call.shape(4, high=3)
    qkv = call.array([batch, length, heads, 3, size])
    q, k, v = np.moveaxis(qkv, 3, 0)
    powers = np.exp(np.einsum("bshd,bthd->bhst", q, k) / math.sqrt(size))
    y = np.einsum("bhst,bthd->bshd", powers / powers.sum(-1, keepdims=True), v)
    call.documented = [y.reshape(batch, length, -1)]
    operands = [qkv] if call.chance() else [q.reshape(batch, length, -1), qkv[:, :, :, 1:]]
    call.apply(*map(call.input, operands), num_heads=heads)


@microsoft("RotaryEmbedding")
def rotary_embedding(call):
    (batch, length, heads, pairs), rest, dtype = (
        call.shape(4, high=3),
        call.choice([0, 0, 2]),
        float_dtype(call),
    )
    size = 2 * pairs + rest
    call.apply(
        floats(
            call, *call.choice([[batch, length, heads * size], [batch, heads, length, size]]), dtype=dtype
        ),
        integers(call, call.choice([[1], [batch, length]]), 0, 4, np.int64),
        *(call.const(call.array([8, pairs], dtype, -1, 1)) for _ in range(2)),
        interleaved=some(call, 1),
        **({"num_heads": heads, "rotary_embedding_dim": 2 * pairs} if rest else {}),
    )


@microsoft("GroupQueryAttention")
def group_query_attention(call):
    kv_heads, size, dtype = call.randint(1, 2), call.choice([16, 32]), float_dtype(call)
    heads = kv_heads * call.randint(1, 2) + (kv_heads > 1 and call.breaks())
    # A prompt, one more token for sequences of different lengths, or several more for one sequence.
    batch, length, before = call.choice(
        [(2, 3, [0, 0]), (1, 1, [0]), (2, 1, [3, 1]), (1, 1, [4]), (1, 3, [2])]
    )
    total, rotates = length + max(before), call.chance()
    buffer = call.choice([max(before), total + 2])
    counts = call.choice([[heads, kv_heads, kv_heads], [heads + 2 * kv_heads, None, None]])
    add_results(call, 3)
    call.apply(
        *(count and floats(call, batch, length, count * size, dtype=dtype) for count in counts),
        *(floats(call, batch, kv_heads, buffer, size, dtype=dtype) for _ in range(2)),
        call.input(np.array(before, np.int32) + length - 1),
        call.input(np.array(total, np.int32)),
        *(call.const(call.array([12, 8], dtype, -1, 1)) if rotates else None for _ in range(2)),
        maybe(call, lambda: integers(call, [batch, length], 0, 6, np.int64), 0.3 * rotates),
        maybe(call, lambda: floats(call, batch, call.choice([1, heads]), length, total, dtype=dtype), 0.3),
        maybe(call, lambda: weights(call, heads, dtype=dtype), 0.3),
        num_heads=heads,
        kv_num_heads=kv_heads,
        scale=some(call, 0.1),
        do_rotary=int(rotates),
        rotary_interleaved=some(call, 1),
        local_window_size=some(call, -1, 2),
        smooth_softmax=some(call, 0, 1),
        softcap=some(call, 2.0),
    )
