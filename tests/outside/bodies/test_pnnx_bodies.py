"""The bodies of PNNX's ops, beside PyTorch."""

import base64
import math

import batch
import numpy as np
from calls import Name, literal
from harness import Stack

from scripts.dev import venvs

F32, F64, I32, I64 = np.float32, np.float64, np.int32, np.int64
OPEN = 2**31 - 1
DTYPE_NAMES = ["torch.float", "torch.double", "torch.long", "torch.int"]


def run_in_pytorch(jobs):
    return batch.run(venvs.torch(), "pnnx_run.run_on_arrays", jobs)


stack = Stack("pnnx", runtime="PyTorch", extension=".pnnx.param", run_all=run_in_pytorch, calls_in_ci=1)
test_body, test_every_body_has_a_generator = stack.test_body, stack.test_every_body_has_a_generator


def ops(names):
    """Registers a generator. `#` stands for 1, 2 and 3, and `a|b` for `nn.a` and `F.b`."""
    words = [
        op
        for word in names.split()
        for op in (map(str.__add__, ["nn.", "F."], word.split("|")) if "|" in word else [word])
    ]
    return stack.generator(*dict.fromkeys(word.replace("#", n) for word in words for n in "123"))


def torch_ops(names):
    return ops(" ".join(f"torch.{name}" for name in names.split()))


def is_module(call):
    return call.op.startswith("nn.")


def spatial_rank(call):
    return int(call.op[-2])


def maybe(call, value):
    return value if call.chance() else None


def tensor(call, shape, dtype=F32, low=None, high=None):
    """A file cannot hold a constant of rank 0."""
    array = call.array(shape, dtype, low, high)
    return call.operand(array) if shape else call.input(array)


def data(call, least_rank=0, dtypes=(F32,), **bounds):
    shape = call.shape(call.randint(least_rank, 4))
    return call.input(call.array(shape, call.choice(dtypes), **bounds)), shape


def axis_of(call, rank):
    return rank + 1 if call.breaks(0.05) else call.randrange(-rank, rank)


def axes_of(call, rank):
    axes = [axis - rank * call.chance() for axis in call.sample(range(rank), call.randint(1, rank))]
    return axes + axes[:1] * call.breaks(0.05)


def off(call, number):
    """The number, or by mistake another."""
    return number + call.breaks(0.04)


def broadcastable(call, shape):
    return [size if call.chance(0.7) else 1 for size in shape[call.randint(0, len(shape)) :]]


def opaque(text):
    return Name(f'opaque("{base64.b64encode(str(text).encode()).decode()}")')


def expression(call, text, *operands):
    name = Name(f"e{len(call.lines)}")
    call.lines.append(f"{name} = pnnx.Expression({', '.join([*operands, f'expr = {literal(text)}'])})")
    return name


def computed(call, **parameters):
    """The parameters, of which expressions give some, as in a file that pnnx has not optimized."""
    found = {}
    for name, value in parameters.items():
        if is_module(call) or value is None or call.chance(0.7) or isinstance(value, str):
            found[name] = value
        else:
            found[f"{name}_operand"] = expression(call, str(value).replace(" ", ""))
    return found


def measured(call, **parameters):
    """Like `computed`, but some numbers are the sizes of inputs, which may be open."""

    def term(number):
        if number < 1 or call.chance():
            return str(number)
        holders.append(call.input(call.array([number])))
        return f"size(@{len(holders) - 1},0)"

    found = {}
    for name, value in parameters.items():
        holders = []
        if is_module(call) or value is None or call.chance():
            found[name] = value
        else:
            text = f"[{','.join(map(term, value))}]" if isinstance(value, list) else term(value)
            found[f"{name}_operand"] = expression(call, text, *holders)
    return found


def with_weights(call, x, weights, sizes, **parameters):
    """A module holds its weights and is told their sizes, and a function takes them as operands."""
    if is_module(call):
        call.apply(x, **weights, **sizes, **parameters)
    else:
        operands = [None if weight is None else call.operand(weight) for weight in weights.values()]
        call.apply(x, *operands, **parameters)


def results(call, count):
    for _ in range(count):
        call.result()


# Activations


@ops(
    "nn.Identity nn.Dropout nn.AlphaDropout Hardsigmoid|hardsigmoid Hardswish|hardswish "
    "LogSigmoid|logsigmoid Mish|mish SELU|selu SiLU|silu ReLU6|relu6 Tensor.contiguous torch.clone"
)
def plain_activation(call):
    call.apply(data(call, low=-8, high=8)[0])


@ops("ReLU|relu Sigmoid|sigmoid Softsign|softsign Tanh|tanh Tanhshrink|tanhshrink")
def activation_of_any_number(call):
    call.apply(data(call, dtypes=(F32, F32, I64))[0])


@ops("nn.Dropout#d")
def channel_dropout(call):
    call.apply(tensor(call, call.shape(spatial_rank(call) + 2)))


@ops("F.dropout F.dropout#d F.alpha_dropout F.feature_alpha_dropout")
def dropout(call):
    p, is_training = call.choice([0.0, 0.25, 1.0]), call.chance()
    call.types_only = is_training and p == 0.25
    rank = spatial_rank(call) + 2 if call.op.endswith("d") else 3
    call.apply(tensor(call, call.shape(rank)), **computed(call, p=p), training=is_training)


@ops(
    "ELU|elu CELU|celu LeakyReLU|leaky_relu Threshold|threshold GELU|gelu Hardshrink|hardshrink "
    "Softshrink|softshrink Hardtanh|hardtanh RReLU|rrelu Softplus|softplus"
)
def activation_with_parameters(call):
    a, b = sorted(call.sample([-1.5, -0.25, 0.125, 0.5, 2.0], 2))
    parameters = {
        "elu": {"alpha": maybe(call, a)},
        "celu": {"alpha": maybe(call, a)},
        "leakyrelu": {"negative_slope": maybe(call, a)},
        "threshold": {"threshold": a, "value": b},
        "gelu": {"approximate": maybe(call, "erf" if call.breaks() else "tanh")},
        "hardshrink": {"lambd": maybe(call, b)},
        "softshrink": {
            "lambd": -1.0 if call.op.endswith("shrink") and call.breaks() else maybe(call, abs(b))
        },
        "hardtanh": maybe(call, {"min_val": a, "max_val": b}) or {},
        "rrelu": maybe(call, {"lower": a, "upper": b}) or {},
        "softplus": {"beta": maybe(call, b), "threshold": maybe(call, 1.0)},
    }[call.op.split(".")[1].lower().replace("_", "")]
    call.apply(data(call)[0], **computed(call, **parameters))


@ops("Softmax|softmax Softmin|softmin LogSoftmax|log_softmax torch.unsqueeze")
def along_an_axis(call):
    x, shape = data(call)
    call.apply(x, **computed(call, dim=axis_of(call, max(len(shape), 1))))


@ops("nn.Softmax2d")
def softmax_2d(call):
    call.apply(tensor(call, call.shape(2 if call.breaks() else call.randint(3, 4))))


@ops("GLU|glu")
def gated(call):
    shape = [off(call, 2 * size) for size in call.shape(call.randint(1, 3))]
    call.apply(tensor(call, shape), dim=maybe(call, axis_of(call, len(shape))))


@ops("PReLU|prelu")
def prelu(call):
    x, shape = data(call)
    count = off(call, shape[1] if len(shape) > 1 and call.chance(0.7) else 1)
    with_weights(call, x, {"weight": call.array([count])}, {"num_parameters": count})


# Arithmetic

REAL = (
    "acos acosh asin asinh atan atanh cos cosh erf exp expm1 log log10 log1p reciprocal rsqrt "
    "sin sinh sqrt tan tanh"
)
WHOLE = "abs neg sign square ceil floor round trunc"


@torch_ops(f"{REAL} {WHOLE} positive")
def unary(call):
    call.apply(data(call, dtypes=(F32, F32, I64, I32))[0])


@torch_ops("bitwise_not logical_not")
def inverse(call):
    call.apply(data(call, dtypes=(F32,) if call.breaks() else (bool, I32, np.uint8))[0])


def two_operands(call, dtypes, numbers=(), name="other", low=None, high=None):
    # In a fold, a double of rank 0 would be the constant that stands for a Python number.
    x, shape = data(call, int(F64 in dtypes), dtypes)
    if numbers and call.chance(0.3):
        call.apply(x, **{name: call.choice(numbers)})
    else:
        other, dtype = [off(call, size) for size in broadcastable(call, shape)], call.choice(dtypes)
        call.apply(x, tensor(call, other or [1] * (dtype is F64), dtype, low, high))


@torch_ops("add sub mul div eq ne lt le gt ge")
def arithmetic(call):
    two_operands(call, (F32, F32, F64, I64, I32, np.uint8, bool), [2.5] if "div" in call.op else [2.5, 0.5])


@torch_ops("floor_divide remainder fmod")
def division(call):
    low, high = call.choice([(1, 4), (-4, -1)])
    two_operands(call, (F32, I64, I32), [1.5, -0.75], low=low, high=high)


@torch_ops("pow")
def power(call):
    two_operands(call, (F32, F32, I64), [0.5, 1.5], "exponent", low=0, high=3)


@torch_ops("maximum minimum max min logical_and logical_or logical_xor")
def of_two_tensors(call):
    two_operands(call, (F32, I64, I32, bool))


@torch_ops("atan2 logaddexp")
def of_two_floats(call):
    shape = call.shape()
    arrays = [call.array(shape), call.array(shape)]
    call.apply(*(call.input(np.round(array) if call.chance() else array) for array in arrays))


@torch_ops("bitwise_and bitwise_or bitwise_xor")
def bitwise(call):
    two_operands(call, (F32,) if call.breaks() else (I64, I32, np.uint8, bool))


@torch_ops("bitwise_left_shift bitwise_right_shift")
def shift(call):
    two_operands(call, (I64, I32), low=0, high=6)


@torch_ops("clamp")
def clamp(call):
    x, shape = data(call, dtypes=(F32, F32, I64))
    if call.chance(0.3):
        call.apply(x, maybe(call, tensor(call, broadcastable(call, shape))), tensor(call, shape))
    else:
        call.apply(x, **computed(call, min=call.choice([-1.5, 2.5]), max=maybe(call, 0.5)))


@torch_ops("where")
def where(call):
    condition, shape = data(call, dtypes=(bool,))
    x = tensor(call, broadcastable(call, shape), call.choice([F32, I64, bool]))
    if call.chance():
        call.apply(condition, x, other=1.5)
    else:
        call.apply(condition, x, tensor(call, shape, call.choice([F32, I32, bool])))


@ops("pnnx.Expression")
def arithmetic_expression(call):
    def term(depth):
        if depth == 0:
            return f"@{call.randrange(3)}"
        a, b = term(depth - 1), term(call.randrange(depth))
        number = call.choice(["2", "-3", "0.75", "1.500000e+00", "size(@0,-1)"])
        return call.choice(
            [
                f"{call.choice(['add', 'sub', 'mul', 'max', 'minimum'])}({a},{b})",
                f"{call.choice(['add', 'sub', 'mul', 'div'])}({a},{number})",
                f"{call.choice(['sub', 'mul'])}({number},{a})",
                f"{call.choice(['abs', 'neg', 'square', 'tanh', 'sin'])}({a})",
                f"pow({a},2)",
                f"sqrt(abs({a}))",
            ]
        )

    x, shape = data(call, 1)
    others = [tensor(call, broadcastable(call, shape), call.choice([F32, I64])) for _ in range(2)]
    call.apply(x, *others, expr=f"add({term(2)},{term(1)})")


@ops("pnnx.Expression")
def function_in_expression(call):
    name = call.choice([*REAL.split(), *WHOLE.split(), "torch.float", "torch.long", "torch.bool"])
    call.apply(data(call, dtypes=(F32, I64))[0], expr=f"{name}(@{off(call, 0)})")


@ops("pnnx.Expression")
def integers_in_expression(call):
    names = "and or xor lshift rshift floor_divide remainder fmod pow div"
    name = call.choice(names.split())
    x, shape = data(call, dtypes=(I64, I32))
    call.apply(x, tensor(call, shape, I64, 1, 3), expr=f"{name}(@0,@1)")


@ops("pnnx.Expression")
def sizes_in_expression(call):
    x, shape = data(call, 1)
    forms = [
        "{}",
        "-1",
        "int({})",
        "int(floor_divide({},2))",
        "remainder(sub(1,{}),3)",
        "int(div(mul({},3),2))",
    ]
    items = [call.choice(forms).format(f"size(@0,{axis_of(call, len(shape))})") for _ in range(3)]
    call.apply(x, expr=f"[{','.join(items)}]" if call.chance(0.7) else items[0])


@ops("pnnx.SliceIndexes")
def slice_indexes(call):
    call.apply(expression(call, "size(@0,0)", data(call, 1)[0]), indexes=["0", "@0", str(OPEN)])


# Layers


@torch_ops("matmul mm bmm mv addmm baddbmm")
def matrix_product(call):
    b, n, k, m = call.shape(4)
    left, right = {
        "mm": ([n, k], [off(call, k), m]),
        "bmm": ([b, n, k], [off(call, b), k, m]),
        "mv": ([n, k], [off(call, k)]),
        "matmul": (
            call.choice([[k], [n, k], [2, b, n, k]]),
            call.choice([[k], [off(call, k), m], [b, k, m]]),
        ),
    }[call.op.removeprefix("torch.").replace("add", "").replace("bbmm", "bmm")]
    if "add" in call.op:
        summand = tensor(call, broadcastable(call, [*left[:-1], m]))
        factors = {"alpha": maybe(call, 0.5), "beta": maybe(call, call.choice([0.0, -2.0]))}
        call.apply(summand, tensor(call, left), tensor(call, right), **factors)
    else:
        call.apply(tensor(call, left), tensor(call, right))


@torch_ops("einsum")
def einsum(call):
    equation = call.choice(["ij,jk->ik", "bij,bkj->bik", "ij->ji", "bi,bj->b", "i,j,k->kji"])
    sizes = dict(zip("bijk", call.shape(4)))
    terms = equation.split("->")[0].split(",")
    call.apply(*(tensor(call, [sizes[letter] for letter in term]) for term in terms), equation=equation)


@torch_ops("cross")
def cross(call):
    shape, axis = call.shape(3), call.randrange(-3, 3)
    shape[axis] = off(call, 3)
    call.apply(tensor(call, shape), tensor(call, shape), dim=maybe(call, axis))


@ops("Linear|linear")
def linear(call):
    (x, shape), count = data(call, 1), call.randint(1, 4)
    weights = {"weight": call.array([count, off(call, shape[-1])]), "bias": maybe(call, call.array([count]))}
    with_weights(call, x, weights, {"in_features": shape[-1], "out_features": count})


@ops("Embedding|embedding")
def embedding(call):
    rows, columns = call.shape(2)
    x, _ = data(call, dtypes=(I64, I32), low=0, high=rows - 1)
    weights = {"weight": call.array([rows, columns])}
    with_weights(call, x, weights, {"num_embeddings": off(call, rows), "embedding_dim": columns})


def image(call, n, channels=None, low=3, high=7):
    shape = [
        *call.shape(int(call.chance(0.8)), 1, 2),
        channels or call.randint(1, 3),
        *call.shape(n, low, high),
    ]
    return tensor(call, [1, 1, *shape] if call.breaks(0.04) else shape)


def window(call, n):
    return {
        "stride": maybe(call, call.shape(n, 1, 3)),
        "padding": maybe(call, call.shape(n, 0, 2)),
        "dilation": maybe(call, call.shape(n, 1, 2)),
    }


@ops("Conv#d|conv#d ConvTranspose#d|conv_transpose#d")
def convolution(call):
    n, (groups, ins, outs) = spatial_rank(call), call.shape(3, 1, 2)
    kernel, parameters = call.shape(n, 1, 3), window(call, n)
    shape = [outs * groups, ins, *kernel]
    if "ranspose" in call.op:
        shape[:2] = ins * groups, outs
        parameters["output_padding"] = [off(call, call.randrange(s)) for s in parameters["stride"] or [1] * n]
    else:
        if call.chance(0.3):
            parameters |= {"padding": opaque(call.choice(["same", "valid"])), "stride": [off(call, 1)] * n}
        if is_module(call):
            parameters["padding_mode"] = call.choice(["zeros", "reflect", "replicate", "circular"])
    weights = {"weight": call.array(shape), "bias": maybe(call, call.array([off(call, outs * groups)]))}
    sizes = {"in_channels": ins * groups, "out_channels": outs * groups, "kernel_size": kernel}
    x = image(call, n, off(call, ins * groups), low=5)
    with_weights(call, x, weights, sizes, groups=groups, **parameters)


@ops("F.scaled_dot_product_attention")
def attention(call):
    heads, queries, keys, size, out = call.shape(5)
    shares, is_causal = call.choice([1, 1, 2]), call.chance(0.3)
    shapes = [2, heads * shares, queries, size], [2, heads, keys, off(call, size)], [2, heads, keys, out]
    mask_shape = [*broadcastable(call, [2, heads * shares]), queries, keys]
    mask = None if is_causal else maybe(call, tensor(call, mask_shape, call.choice([F32, bool])))
    call.apply(
        *(tensor(call, shape) for shape in shapes),
        mask or maybe(call, expression(call, "None")),
        is_causal=is_causal,
        scale=maybe(call, 0.3),
        enable_gqa=shares > 1,
    )


@ops("nn.MultiheadAttention")
def multihead_attention(call):
    heads, samples, queries, keys = call.shape(4, 1, 3)
    size, count = heads * call.randint(1, 3), call.randint(1, 3)
    flags = {name: call.chance() for name in ("bias", "add_bias_kv", "add_zero_attn", "batch_first")}
    is_batched, keys = call.chance(0.8), queries if count == 1 else keys
    kdim, vdim = (size + 1, size + count - 1) if count > 1 and call.chance() else (size, size)

    def sequence(length, features):
        leading = (
            ([samples, length] if flags["batch_first"] else [length, samples]) if is_batched else [length]
        )
        return tensor(call, [*leading, features])

    def mask(shape):
        hidden = call.array(shape, bool)
        hidden[..., 0] = False
        return maybe(call, call.operand(hidden if call.chance() else call.array(shape)))

    shapes = {"out_proj.weight": [size, size]}
    if kdim == size:
        shapes["in_proj_weight"] = [3 * size, size]
    else:
        shapes |= {
            "q_proj_weight": [size, size],
            "k_proj_weight": [size, kdim],
            "v_proj_weight": [size, vdim],
        }
    if flags["bias"]:
        shapes |= {"in_proj_bias": [3 * size], "out_proj.bias": [size]}
    if flags["add_bias_kv"]:
        shapes |= {"bias_k": [1, 1, size], "bias_v": [1, 1, size]}
    results(call, call.randint(1, 2))
    call.apply(
        sequence(queries, off(call, size)),
        sequence(keys, kdim) if count > 1 else None,
        sequence(keys, vdim) if count > 2 else None,
        mask([*[(samples if is_batched else 1) * heads] * call.chance(), queries, keys]),
        mask([*[samples] * is_batched, keys]),
        **{name: call.array(shape, low=-1, high=1) for name, shape in shapes.items()},
        **{"embed_dim": size, "num_heads": heads, "kdim": kdim, "vdim": vdim, **flags},
    )


@ops("nn.RNN nn.GRU nn.LSTM")
def recurrent(call):
    steps, features, size, layers = call.shape(4, 1, 3)
    flags = {name: call.chance() for name in ("bias", "batch_first", "bidirectional")}
    suffixes, states = ["", "_reverse"][: 1 + flags["bidirectional"]], 1 + (call.op == "nn.LSTM")
    rows, weights = {"nn.RNN": 1, "nn.GRU": 3, "nn.LSTM": 4}[call.op] * size, {}
    for layer in range(layers):
        shapes = {"weight_ih": [rows, size * len(suffixes) if layer else features], "weight_hh": [rows, size]}
        shapes |= {"bias_ih": [rows], "bias_hh": [rows]} if flags["bias"] else {}
        for name, shape in shapes.items():
            weights |= {f"{name}_l{layer}{suffix}": call.array(shape, low=-1, high=1) for suffix in suffixes}
    samples = [2] * call.chance(0.8)
    x = tensor(
        call, [*([*samples, steps] if flags["batch_first"] else [steps, *samples]), off(call, features)]
    )
    initial = [tensor(call, [layers * len(suffixes), *samples, size]) for _ in range(states * call.chance())]
    results(call, call.randint(1, states + 1))
    nonlinearity = maybe(call, "relu") if call.op == "nn.RNN" else None
    sizes = {"input_size": features, "hidden_size": size, "num_layers": layers}
    call.apply(x, *initial, **weights, **sizes, **flags, nonlinearity=nonlinearity)


# Norms


def affine(call, shape):
    is_given = call.chance(0.7)
    return is_given, {name: call.array(shape) if is_given else None for name in ("weight", "bias")}


@ops("nn.BatchNorm#d nn.InstanceNorm#d F.batch_norm F.instance_norm")
def channel_norm(call):
    n, channels = spatial_rank(call) if is_module(call) else call.randint(1, 3), call.randint(1, 3)
    is_affine, weights = affine(call, [channels])
    is_instance, sizes = "nstance" in call.op, {"num_features": channels, "affine": is_affine}
    is_tracked = not is_instance or (is_module(call) and call.chance())
    statistics = {"running_mean": call.array([channels]), "running_var": call.array([channels], low=0.1)}
    weights = (statistics if is_tracked else dict.fromkeys(statistics)) | weights
    if is_instance:
        sizes["track_running_stats"] = is_tracked
    x = tensor(call, [2, off(call, channels), *call.shape(off(call, n), 2, 4)])
    with_weights(call, x, weights, sizes, eps=maybe(call, 0.25))


@ops("GroupNorm|group_norm")
def group_norm(call):
    groups, channels = (count := call.randint(1, 3)), count * call.randint(2, 3)
    is_affine, weights = affine(call, [channels])
    x = tensor(call, [call.randint(1, 2), off(call, channels), *call.shape(call.randint(0, 2))])
    sizes = {"num_channels": channels, "affine": is_affine}
    with_weights(call, x, weights, sizes, num_groups=groups, eps=maybe(call, 0.25))


@ops("LayerNorm|layer_norm RMSNorm|rms_norm")
def layer_norm(call):
    shape = call.shape(call.randint(1, 4), 3, 5)
    normalized = [off(call, size) for size in shape[call.randrange(len(shape)) :]]
    is_affine, weights = affine(call, normalized)
    if "rms" in call.op.lower() or call.chance(0.2):
        del weights["bias"]
    parameters = computed(call, normalized_shape=normalized, eps=maybe(call, 0.25))
    with_weights(call, tensor(call, shape), weights, {"elementwise_affine": is_affine}, **parameters)


@ops("LocalResponseNorm|local_response_norm")
def local_response_norm(call):
    x, _ = data(call, 2 if call.breaks() else 3)
    call.apply(x, size=call.randint(1, 5), alpha=0.5, beta=maybe(call, 0.4), k=maybe(call, 2.0))


ORDERS = [None, 1.0, 2.0, 3.0, 0.5, 0.0, math.inf, -math.inf]


@ops("F.normalize")
def normalize(call):
    x, shape = data(call, 2)
    call.apply(x, p=call.choice(ORDERS), dim=maybe(call, axis_of(call, len(shape))), eps=maybe(call, 2.0))


@ops("F.pairwise_distance")
def pairwise_distance(call):
    x, shape = data(call, 1)
    call.apply(x, tensor(call, shape), p=call.choice(ORDERS), eps=maybe(call, 0.5), keepdim=call.chance())


# Windows


@ops("AvgPool#d|avg_pool#d MaxPool#d|max_pool#d LPPool#d|lp_pool#d")
def pool(call):
    n, kind = spatial_rank(call), call.op.split(".")[1][:2].lower()
    kernel = call.shape(n, 1, 3)
    parameters = {
        "kernel_size": kernel,
        "stride": maybe(call, call.shape(n, 1, 3)),
        "ceil_mode": call.chance(),
    }
    if kind == "lp":
        parameters |= {"norm_type": 2.0, "kernel_size": opaque(kernel[0]) if n == 1 else kernel}
    else:
        parameters["padding"] = maybe(call, [off(call, call.randint(0, size // 2)) for size in kernel])
    if kind == "av":
        parameters |= {
            "count_include_pad": call.chance(),
            "divisor_override": maybe(call, 5) if n > 1 else None,
        }
    if kind == "ma":
        parameters["return_indices"] = call.chance(0.3)
        parameters["dilation"] = None if parameters["return_indices"] else maybe(call, call.shape(n, 1, 2))
        results(call, 1 + parameters["return_indices"])
    call.apply(image(call, n, low=5), **parameters)


@ops("AdaptiveAvgPool#d|adaptive_avg_pool#d AdaptiveMaxPool#d|adaptive_max_pool#d")
def adaptive_pool(call):
    n = spatial_rank(call)
    if "max" in call.op.lower() and call.chance(0.3):
        results(call, 2)
        call.apply(image(call, n, low=6, high=6), output_size=call.shape(n, 1, 3), return_indices=True)
    else:
        sizes = [1] * n if call.chance(0.2) else call.shape(n, 0 if is_module(call) and n > 1 else 1, 5)
        call.apply(image(call, n), **computed(call, output_size=sizes))


@ops("F.pad")
def pad(call):
    n, mode = call.randint(1, 3), call.choice(["constant", "reflect", "replicate", "circular"])
    pads = call.shape(2 * n, 0, 2) if call.chance() or mode == "circular" else call.shape(2 * n, -1, 2)
    value = maybe(call, 1.5) if mode == "constant" else None
    sizes = measured(call, pad=pads) if min(pads) >= 0 else {"pad": pads}
    call.apply(image(call, n), **sizes, mode=mode, value=value)


@ops("nn.ConstantPad#d nn.ZeroPad#d nn.ReflectionPad#d nn.ReplicationPad#d")
def padding_module(call):
    n = spatial_rank(call)
    pads = [size + 6 * call.breaks(0.02) for size in call.shape(2 * n, -1, 2)]
    call.apply(image(call, n), padding=pads, value=1.5 if "Constant" in call.op else None)


@ops("Unfold|unfold")
def unfold(call):
    call.apply(image(call, 2, low=5), kernel_size=call.shape(2, 1, 3), **window(call, 2))


@ops("Fold|fold")
def fold(call):
    size, kernel, stride, padding = (call.shape(2, *bounds) for bounds in [(5, 7), (1, 3), (1, 2), (0, 1)])
    dilation = call.shape(2, 1, 2)
    places = [(size[i] + 2 * padding[i] - dilation[i] * (kernel[i] - 1) - 1) // stride[i] + 1 for i in (0, 1)]
    x = tensor(call, [*[2] * call.chance(), 2 * math.prod(kernel), off(call, math.prod(places))])
    call.apply(x, output_size=size, kernel_size=kernel, stride=stride, padding=padding, dilation=dilation)


@ops(
    "Upsample|upsample F.interpolate UpsamplingNearest2d|upsample_nearest "
    "UpsamplingBilinear2d|upsample_bilinear"
)
def interpolate(call):
    is_general = call.op in ("nn.Upsample", "F.upsample", "F.interpolate")
    n = call.randint(1, 3) if is_general else 2
    if call.chance():
        parameters = measured(call, size=call.shape(n, 1, 9))
    else:
        parameters = {"scale_factor": [call.choice([2.0, 3.0, 0.5, 1.5, 0.7, 2.6]) for _ in range(n)]}
        if call.op == "F.interpolate":
            parameters["recompute_scale_factor"] = maybe(call, True)
    if is_general:
        smooth = ["linear", "bilinear", "trilinear"][(off(call, n) - 1) % 3]
        parameters["mode"] = mode = call.choice(["nearest", "nearest-exact", smooth, *["bicubic"] * (n == 2)])
        parameters["align_corners"] = None if "nearest" in mode else call.chance()
    call.apply(tensor(call, [*call.shape(2, 1, 2), *call.shape(n, 2, 6)]), **parameters)


@ops("F.grid_sample")
def grid_sample(call):
    n = call.randint(2, 3)
    call.apply(
        tensor(call, [2, 2, *call.shape(n, 2, 5)]),
        tensor(call, [2, *call.shape(n), off(call, n)], low=-1.3, high=1.3),
        mode=call.choice(["bilinear", "nearest", *["bicubic"] * (n == 2)]),
        padding_mode=call.choice(["zeros", "border", "reflection"]),
        align_corners=call.chance(),
    )


@ops("F.affine_grid")
def affine_grid(call):
    n = call.randint(2, 3)
    size = [2, 1, *call.shape(n, 2, 4)]
    call.apply(
        tensor(call, [2, n, off(call, n + 1)]), **measured(call, size=size), align_corners=call.chance()
    )


@ops("nn.ChannelShuffle PixelShuffle|pixel_shuffle PixelUnshuffle|pixel_unshuffle")
def shuffle(call):
    n, (c, h, w) = call.randint(1, 3), call.shape(3, 1, 2)
    if "Channel" in call.op:
        call.apply(tensor(call, [2, off(call, n * 2), h, w]), groups=n)
    elif "nshuffle" in call.op:
        call.apply(
            tensor(call, [*call.shape(call.randint(0, 2)), c, off(call, h * n), w * n]), downscale_factor=n
        )
    else:
        call.apply(
            tensor(call, [*call.shape(call.randint(0, 2)), off(call, c * n * n), h, w]), upscale_factor=n
        )


# Layout


def refactored(call, shape):
    sizes = [*shape, 1]
    call.shuffle(sizes)
    return [off(call, math.prod(sizes[:2])), *sizes[2:]]


def with_open_size(call, sizes):
    return [-1, *sizes[1:]] if call.chance() else sizes


@ops("Tensor.reshape Tensor.view")
def reshape(call):
    x, shape = data(call, dtypes=(F32, bool))
    call.apply(x, **measured(call, shape=with_open_size(call, refactored(call, shape))))


@ops("Tensor.reshape_as Tensor.view_as Tensor.type_as")
def like_another(call):
    x, shape = data(call)
    call.apply(x, tensor(call, refactored(call, shape), call.choice([F64, I32, bool])))


@torch_ops("flatten")
def flatten(call):
    shape = call.shape(call.randint(0, 4), 0 if call.chance(0.2) else 1)
    rank = max(len(shape), 1)
    start, end = sorted((call.randrange(rank), call.randrange(rank)), reverse=call.breaks())
    call.apply(
        tensor(call, shape), **computed(call, start_dim=maybe(call, start), end_dim=maybe(call, end - rank))
    )


@ops("Tensor.unflatten")
def unflatten(call):
    shape, sizes, axis = call.shape(3), call.shape(call.randint(1, 3)), call.randrange(-3, 3)
    shape[axis] = off(call, math.prod(sizes))
    call.apply(tensor(call, shape), dim=axis, **measured(call, sizes=with_open_size(call, sizes)))


@torch_ops("squeeze")
def squeeze(call):
    shape = call.shape(call.randint(1, 4), 1, 2)
    call.apply(tensor(call, shape), **computed(call, dim=maybe(call, axes_of(call, len(shape)))))


@ops("Tensor.permute torch.permute")
def permute(call):
    x, shape = data(call, 1)
    order = [
        off(call, axis) - len(shape) * call.chance() for axis in call.sample(range(len(shape)), len(shape))
    ]
    call.apply(x, **computed(call, dims=order))


@torch_ops("transpose")
def transpose(call):
    x, shape = data(call)
    call.apply(x, **computed(call, **{name: axis_of(call, max(len(shape), 1)) for name in ("dim0", "dim1")}))


@torch_ops("t")
def transpose_matrix(call):
    call.apply(tensor(call, call.shape(3 if call.breaks() else call.randint(0, 2))))


@ops("Tensor.to")
def convert(call):
    dtype = call.choice([*DTYPE_NAMES, "torch.bool", "torch.half", "torch.int8", "torch.short"])
    call.apply(data(call, dtypes=(F32, I64, bool))[0], dtype=dtype)


@ops("Tensor.size")
def size(call):
    x, shape = data(call, 1)
    call.apply(x, dim=maybe(call, axis_of(call, len(shape))))


@ops("Tensor.expand Tensor.expand_as")
def expand(call):
    sizes = call.shape(call.randint(1, 4))
    shape = [off(call, each) for each in broadcastable(call, sizes)]
    if call.op == "Tensor.expand_as":
        call.apply(tensor(call, shape), tensor(call, sizes))
    else:
        sizes[-1] = -1 if shape and call.chance() else sizes[-1]
        call.apply(tensor(call, shape), **measured(call, **{call.choice(["shape", "sizes"]): sizes}))


@ops("Tensor.repeat torch.tile")
def tile(call):
    x, shape = data(call)
    counts = call.shape(call.randint(max(len(shape), 1), 5) if call.op == "Tensor.repeat" else 2, 0, 2)
    call.apply(x, **measured(call, **{"sizes" if call.op == "Tensor.repeat" else "dims": counts}))


@torch_ops("repeat_interleave")
def repeat_interleave(call):
    x, shape = data(call, 1)
    axis = call.randrange(-len(shape), len(shape))
    if call.chance():
        call.apply(x, tensor(call, [shape[axis]], I64, 0, 3), dim=axis)
    else:
        call.apply(x, repeats=call.randint(1, 3), dim=maybe(call, axis))


@torch_ops("flip")
def flip(call):
    x, shape = data(call, 1)
    call.apply(x, **computed(call, dims=axes_of(call, len(shape))))


@torch_ops("roll")
def roll(call):
    x, shape = data(call, 1)
    axes = maybe(call, axes_of(call, len(shape)))
    call.apply(x, **computed(call, shifts=call.shape(off(call, len(axes or [0])), -6, 6), dims=axes))


@torch_ops("cat stack")
def join(call):
    shape = call.shape(call.randint(1, 3))
    axis, parts = call.randrange(-len(shape), len(shape)), []
    for _ in range(call.randint(1, 3)):
        shape[axis] = call.randint(0, 3) if call.op == "torch.cat" else off(call, shape[axis])
        parts.append(tensor(call, [off(call, each) for each in shape], call.choice([F32, F32, I64, F64])))
    if call.chance(0.3):
        call.apply(*parts, expression(call, str(axis)), last_is_dim=True)
    else:
        call.apply(*parts, dim=axis)


@torch_ops("chunk split tensor_split unbind")
def cut(call):
    shape = call.shape(call.randint(1, 3), 1, 7)
    axis, n = call.randrange(-len(shape), len(shape)), call.randint(1, 4)
    total, is_listed = shape[axis], call.chance()
    places = sorted(call.shape(n - 1, 0, total))
    if call.op == "torch.unbind":
        count, parameters = total, {}
    elif call.op == "torch.chunk":
        count, parameters = math.ceil(total / math.ceil(total / n)), computed(call, chunks=n)
    elif call.op == "torch.tensor_split":
        count, parameters = n, {"indices": places} if is_listed and places else {"sections": n}
    elif is_listed:
        sizes = [b - a for a, b in zip([0, *places], [*places, off(call, total)])]
        count, parameters = n, measured(call, split_size_or_sections=sizes)
    else:
        count, parameters = math.ceil(total / n), measured(call, split_size_or_sections=n)
        parameters = {name: opaque(n) if value == n else value for name, value in parameters.items()}
    results(call, off(call, count))
    call.apply(tensor(call, shape), **parameters, dim=axis)


# Indexing


def one_slice(call, shape):
    bounds = {"start": call.randint(-5, 3), "end": call.choice([OPEN, call.randint(-3, 5)])}
    return {"dim": call.randrange(-len(shape), len(shape)), **bounds, "step": call.randint(1, 3)}


def several_slices(call, shape):
    dims = sorted(call.sample(range(len(shape)), call.randint(1, len(shape))))
    slices = [one_slice(call, shape) for _ in dims]
    lists = {f"{name}s": [each[name] for each in slices] for name in ("start", "end", "step")}
    selects = [OPEN if call.chance() else call.randrange(-shape[dim], shape[dim]) for dim in dims]
    return {"dims": dims, **lists, "selects": maybe(call, selects)}


@ops("Tensor.slice")
def take_slice(call):
    x, shape = data(call, 1)
    if call.chance():
        call.apply(x, **several_slices(call, shape))
    else:
        parameters = one_slice(call, shape)
        bounds = {name: parameters.pop(name) for name in ("start", "end") if parameters[name] < OPEN}
        call.apply(x, **measured(call, **bounds), **computed(call, **parameters))


@ops("Tensor.slice_copy torch.slice_scatter")
def overwrite_slice(call):
    x, shape = data(call, 1)
    parameters = one_slice(call, shape)
    axis = parameters["dim"]
    if call.op == "Tensor.slice_copy" and call.chance():
        selection = {"dim": axis, "select": shape[axis] - 1}
        call.apply(x, tensor(call, []), **(selection if call.chance() else several_slices(call, shape)))
    else:
        shape[axis] = len(range(shape[axis])[parameters["start"] : parameters["end"] : parameters["step"]])
        call.apply(x, tensor(call, [off(call, each) for each in shape]), **parameters)


@ops("Tensor.select torch.narrow")
def select(call):
    x, shape = data(call, 1)
    axis = call.randrange(-len(shape), len(shape))
    place = shape[axis] + 1 if call.breaks() else call.randrange(-shape[axis], shape[axis])
    if call.op == "Tensor.select":
        call.apply(x, **computed(call, dim=axis), **measured(call, index=place))
    else:
        call.apply(
            x, dim=axis, start=place, length=off(call, call.randint(0, shape[axis] - place % shape[axis]))
        )


@torch_ops("as_strided")
def as_strided(call):
    layout = {"size": call.shape(2, 1, 3), "stride": call.shape(2, 0, 3)}
    call.apply(tensor(call, [4, 1 if call.breaks() else 4]), **layout, storage_offset=maybe(call, 2))


@torch_ops("index_select gather scatter_add")
def by_places(call):
    x, shape = data(call, 1)
    axis = call.randrange(-len(shape), len(shape))
    sizes = (
        call.shape(call.randint(0, 1))
        if "select" in call.op
        else [off(call, call.randint(1, n)) for n in shape]
    )
    places = tensor(call, sizes, I64, 0, shape[axis] - 1)
    call.apply(x, places, tensor(call, shape) if "scatter" in call.op else None, dim=axis)


@ops("torch.masked_select Tensor.masked_fill")
def by_mask(call):
    x, shape = data(call, dtypes=(F32, I64, bool))
    mask = tensor(call, broadcastable(call, shape), bool)
    call.apply(x, mask, **computed(call, value=2.0 if "fill" in call.op else None))


@ops("Tensor.index")
def index(call):
    x, shape = data(call, 1)
    items, operands, length = [], [], call.randint(1, 3)
    for extent in shape[: call.randint(1, len(shape))]:
        form = call.choice(["whole", "list", "tensor", "mask"])
        places = call.array([off(call, length)], I64, -extent, extent - 1)
        if form == "mask":
            places = np.arange(off(call, extent)) == call.randrange(extent)
        if form == "tensor" or (form == "mask" and call.chance()):
            operands.append(call.operand(places[:, None] if form == "tensor" and call.chance() else places))
            items.append(f"@{len(operands) - 1}")
        else:
            items.append("None" if form == "whole" else str(places.tolist()).replace(" ", ""))
    text = f"[{','.join(items if set(items) != {'None'} else [*items[1:], '[0]'])}]"
    call.apply(x, expression(call, text, *operands)) if operands else call.apply(x, expr=text)


@ops("Tensor.index")
def index_by_wide_mask(call):
    x, shape = data(call, 2)
    call.apply(x, expression(call, "[@0]", tensor(call, shape[:2], bool)))


@ops("Tensor.index_put")
def index_put(call):
    x, shape = data(call, 1)
    places = call.numpy.permutation(shape[0])[: call.randint(1, shape[0])]
    values = maybe(call, tensor(call, [off(call, each) for each in broadcastable(call, shape[1:])]))
    parameters = {"values": None if values else 1.5, **computed(call, accumulate=call.chance())}
    if call.chance(0.3):
        call.apply(x, None, values, indices_expr=f"[{places.tolist()}]".replace(" ", ""), **parameters)
    else:
        item = call.operand(places) if call.chance() else tensor(call, shape[:1], bool)
        call.apply(x, expression(call, "[@0]", item), values, **parameters)


@torch_ops("diag")
def diagonal(call):
    call.apply(
        tensor(call, call.shape(3 if call.breaks() else call.randint(1, 2))), diagonal=call.randint(-2, 2)
    )


@ops("Tensor.copy Tensor.fill")
def overwrite(call):
    x, shape = data(call, dtypes=(F32, I64))
    if call.op == "Tensor.fill":
        call.apply(x, **computed(call, value=2.0))
    else:
        call.apply(x, tensor(call, [off(call, each) for each in broadcastable(call, shape)]))


# Reductions


@torch_ops("sum mean amax amin logsumexp norm var std")
def reduce_axes(call):
    name = call.op.removeprefix("torch.")
    x, shape = data(call, 1, (F32, I32) if name in ("sum", "amax", "amin") or call.breaks() else (F32,))
    parameters = {}
    if name == "logsumexp" or call.chance(0.8):
        parameters = computed(call, dim=axes_of(call, len(shape)), keepdim=call.chance())
    if name in ("sum", "mean"):
        parameters["dtype"] = maybe(call, "torch.double")
    if name == "norm":
        parameters["p"] = opaque("fro") if len(shape) < 3 and call.chance(0.2) else call.choice(ORDERS)
    if name in ("var", "std"):
        parameters |= call.choice([{}, {"unbiased": False}, {"unbiased": True}, {"correction": 0.5}])
    call.apply(x, **parameters)


@torch_ops("prod argmax argmin max min")
def reduce_axis(call):
    x, shape = data(call, 1, (F32, I64), low=-2, high=2)
    parameters = maybe(call, {"dim": axis_of(call, len(shape)), "keepdim": call.chance()}) or {}
    results(call, 2 if parameters and call.op in ("torch.max", "torch.min") and call.chance(0.7) else 1)
    call.apply(x, **computed(call, **parameters))


@torch_ops("cumsum cumprod")
def running_total(call):
    x, shape = data(call, 1, (F32, I32, bool))
    call.apply(x, dim=axis_of(call, len(shape)), dtype=maybe(call, "torch.double"))


@torch_ops("topk")
def top_k(call):
    x, shape = data(call, 1)
    axis = call.randrange(-len(shape), len(shape))
    results(call, call.randint(1, 2))
    call.apply(
        x, **measured(call, k=off(call, call.randint(1, shape[axis]))), dim=axis, largest=call.chance()
    )


# New tensors


@ops(
    "torch.zeros torch.ones torch.full torch.empty torch.randn Tensor.new_zeros Tensor.new_ones "
    "Tensor.new_empty torch.zeros_like torch.ones_like torch.full_like torch.empty_like torch.randn_like"
)
def create(call):
    call.types_only = "empty" in call.op or "randn" in call.op
    has_model = "new" in call.op or "like" in call.op
    sizes = None if "like" in call.op else [-1] if call.breaks() else call.shape(call.randint(1, 3), 0, 3)
    call.apply(
        data(call, dtypes=(F32, F64))[0] if has_model else None,
        **measured(call, size=sizes),
        fill_value=2.5 if "full" in call.op else None,
        dtype=maybe(call, call.choice(DTYPE_NAMES[: 2 if "randn" in call.op else 4])),
    )


@torch_ops("arange")
def arange(call):
    if call.chance():
        call.apply(**measured(call, start=maybe(call, 1), end=call.randint(1, 6), step=maybe(call, 2)))
    else:
        call.apply(
            start=0.5, end=-1.0 if call.breaks() else 4.25, step=0.75, dtype=maybe(call, "torch.double")
        )
