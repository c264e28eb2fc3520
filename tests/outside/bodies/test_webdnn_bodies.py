"""The bodies of WebDNN's ops. Its kernels need a browser, so NumPy computes what its package cannot fold."""

import batch
import numpy as np
from harness import Stack

from scripts.dev import venvs


def run_all(jobs):
    return batch.run(venvs.webdnn(), "webdnn_package.run", [call.job for call, _ in jobs])


stack = Stack("webdnn", runtime="WebDNN", extension=None, run_all=run_all)
test_body, test_every_body_has_a_generator = stack.test_body, stack.test_every_body_has_a_generator

NHWC, FILTER, COLUMNS = [*"NHWC"], ["N", "KH", "KW", "C"], [*"NHW", "KH", "KW", "C"]


def apply(call, operands, results, parameters=None, states_shape=False, **attributes):
    """Operands and results are arrays with their axes, which the graph has in a random order.

    The package computes a result that is None. `parameters` are its own, if they differ from the attributes.
    """

    def shuffled(array, axes):
        order = call.sample(axes, len(axes)) if "in_order" not in (parameters or {}) else axes
        return None if array is None else np.transpose(array, [axes.index(axis) for axis in order]), order

    operands, results = [shuffled(*each) for each in operands], [shuffled(*each) for each in results]
    for array, order in results:
        call.result(*((np.float32, array.shape) if states_shape else ()), order=order)
    call.apply(*(call.input(array, order=order) for array, order in operands), **attributes)
    formula, orders = zip(*results)
    call.job = call.op, attributes if parameters is None else parameters, operands, orders, formula


def some_axes(call):
    return call.sample([*"NHWCT"], call.randint(1, 4))


def tensor(call, axes, low=None, high=None, **sizes):
    return call.array([sizes.get(axis) or call.randint(1, 4) for axis in axes], low=low, high=high)


FOLDED = "Acos Acosh Asin Asinh Atan Atanh Cos Cosh Exp Log Rsqrt Sin Sinh Sqrt Tan Transpose"
UNARY = dict.fromkeys(FOLDED.split()) | {
    "ConvertRtoRGBA": lambda x: x,
    "ConvertRGBAtoR": lambda x: x,
    "Abs": np.abs,
    "Tanh": np.tanh,
    "Elu": lambda x: np.where(x < 0, np.expm1(x), x),
    "HardSigmoid": lambda x: np.clip(0.2 * x + 0.5, 0, 1),
    "Relu": lambda x: np.maximum(x, 0),
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Softsign": lambda x: x / (1 + abs(x)),
    "ClippedRelu": lambda x, cap: np.clip(x, 0, cap),
    "LeakyRelu": lambda x, slope: np.where(x > 0, x, slope * x),
    "Softplus": lambda x, beta: np.log1p(np.exp(beta * x)) / beta,
    "ThresholdRelu": lambda x, threshold: x * (x > threshold),
    **dict.fromkeys(["ScalarAdd", "ScalarMul", "ScalarPow", "ScalarAffine"]),
}
NUMBERS = {"ClippedRelu": "cap", "LeakyRelu": "slope", "Softplus": "beta", "ThresholdRelu": "threshold"}
NUMBERS |= {"ScalarAdd": "value", "ScalarMul": "value", "ScalarPow": "value", "ScalarAffine": "scale bias"}


@stack.generator(*UNARY)
def unary(call):
    axes, formula = some_axes(call), UNARY[call.op]
    x, numbers = tensor(call, axes), {name: call.uniform(0.3, 2) for name in NUMBERS.get(call.op, "").split()}
    result_axes = [*axes[1:], "KH"] if call.breaks() else axes
    apply(call, [(x, axes)], [(formula and formula(x, **numbers), result_axes)], **numbers)


BROADCASTING = {
    "ElementwiseAdd": np.add,
    "ElementwiseMul": np.multiply,
    "ElementwiseDiv": np.divide,
    "ElementwisePow": np.power,
    "Greater": np.greater,
    "GreaterEqual": np.greater_equal,
    "Select": lambda condition, a, b: np.where(condition == 1, a, b),
}


@stack.generator(*BROADCASTING)
def broadcasting(call):
    axes, formula = some_axes(call), BROADCASTING[call.op]
    shape = call.shape(len(axes), 2)
    kept = [[call.chance(0.7) or i == 0 for i in range(len(axes))] for _ in range(1 + (call.op == "Select"))]
    kept.insert(call.randint(0, 1), [True] * len(axes))
    arrays = [call.array(np.where(flags, shape, 1), low=0.5, high=2.5).round() for flags in kept]
    operands = [
        (array.reshape(np.compress(flags, shape)), np.compress(flags, axes).tolist())
        for array, flags in zip(arrays, kept)
    ]
    if call.breaks():
        operands[0] = call.array([5]), axes[:1]
    apply(call, operands, [(formula(*arrays), axes)])


ALONG_AXIS = {
    "Sum": None,
    "Prod": None,
    "Min": np.min,
    "Max": np.max,
    "ArgMin": np.argmin,
    "ArgMax": np.argmax,
    "Softmax": lambda x, **along: np.exp(x) / np.exp(x).sum(**along),
    "Normalize": lambda x, **along: x / (np.linalg.norm(x, **along) + 0.1),
}


@stack.generator(*ALONG_AXIS)
def along_axis(call):
    axes = call.sample([*"NHWCT"], call.randint(2, 4))
    x, axis = tensor(call, axes), call.choice(axes)
    formula = ALONG_AXIS[call.op]
    y = formula and formula(x, axis=axes.index(axis), keepdims=True)
    apply(call, [(x, axes)], [(y, axes)], axis=axis, **({"eps": 0.1} if call.op == "Normalize" else {}))


@stack.generator("Broadcast")
def broadcast(call):
    shape = call.shape(4)
    x = call.array([call.choice([1, size]) for size in shape[1:]])
    parameters = {"out_shape": shape, "out_order": NHWC}
    apply(call, [(x, NHWC[1:])], [(np.broadcast_to(x, shape), NHWC)], parameters, states_shape=True)


@stack.generator("Reshape", "ReinterpretAxis")
def renaming(call):
    axes = some_axes(call)
    x = tensor(call, axes)
    parameters = {"in_order": axes, "out_order": call.sample([*"NHWCT"], len(axes))}
    if call.op == "Reshape":
        parameters["out_shape"] = [*call.sample(x.shape, x.ndim - 1), 0]
        parameters["out_shape"][-1] = x.size // int(np.prod(parameters["out_shape"][:-1])) + call.breaks()
    y = x if call.op == "ReinterpretAxis" else np.resize(x, parameters["out_shape"])
    apply(call, [(x, axes)], [(y, parameters["out_order"])], parameters, states_shape=call.op == "Reshape")


@stack.generator("Concat")
def concat(call):
    axes = some_axes(call)
    axis, sizes = call.choice(axes), dict(zip(axes, call.shape(4)))
    parts = [tensor(call, axes, **sizes | {axis: None}) for _ in range(call.randint(1, 3))]
    parts += [call.array([5] * len(axes))] if len(axes) > 1 and call.breaks() else []
    apply(call, [(part, axes) for part in parts], [(None, axes)], axis=axis)


@stack.generator("SplitAxis")
def split(call):
    axes = some_axes(call)
    axis, sections = call.choice(axes), sorted(call.sample(range(1, 6), call.randint(1, 3)))
    sections += [call.choice([1, 6])] if call.breaks() else []
    parts = [(None, axes)] * (len(sections) + 1)
    apply(call, [(tensor(call, axes, **{axis: 6}), axes)], parts, sections=sections, axis=axis)


@stack.generator("Depth2Space", "Space2Depth")
def depth_and_space(call):
    (n, h, w, c), r = call.shape(4, high=3), call.randint(2, 3)
    blocks = call.array([n, h, r, w, r, c])
    pair = [blocks.swapaxes(2, 3).reshape(n, h, w, -1), blocks.reshape(n, h * r, w * r, c)]
    x, y = pair if call.op == "Depth2Space" else pair[::-1]
    apply(call, [(x, NHWC)], [(y, NHWC)], r=5 if call.breaks() else r)


def padded(x, padding, extra=(0, 0), filler=0):
    return np.pad(x, [(0, 0), *((p, p + e) for p, e in zip(padding, extra)), (0, 0)], constant_values=filler)


@stack.generator("ZeroPadding1D", "ZeroPadding2D")
def zero_padding(call):
    axes, padding = [*"NTC"] if "1D" in call.op else NHWC, call.shape(2, 0, 2)
    x = tensor(call, axes)
    y = padded(x, padding) if axes == NHWC else np.pad(x, [(0, 0), padding, (0, 0)])
    apply(call, [(x, axes)], [(y, axes)], padding=padding)


@stack.generator("Embedding")
def embedding(call):
    x, w = tensor(call, "NT", 0, 3).round(), tensor(call, "CN", C=4)
    apply(call, [(x, [*"NT"]), (w, [*"CN"])], [(w[x.astype(int)], [*"NTC"])])


@stack.generator("Linear")
def linear(call):
    axes = call.choice([[*"NC"], NHWC])
    x = tensor(call, axes)
    w = call.array([3, *x.shape[1:]])
    y = x.reshape(len(x), -1) @ w.reshape(3, -1).T
    apply(call, [(x, axes), (np.repeat(w, 1 + call.breaks(), -1), axes)], [(y, [*"NC"])])


@stack.generator("Tensordot")
def tensordot(call):
    count = call.randint(1, 2)
    rows, columns = [*"NH"][: call.randint(1, 2)], ["W"][: call.randint(0, 1)]
    summed = [call.sample(["C", "KH", "KW"], count) for _ in range(2)]
    a = tensor(call, rows + summed[0])
    b = call.array([*a.shape[-count:], *call.shape(len(columns))])
    y = np.tensordot(a, b, count)
    operands = [(a, rows + summed[0]), (np.repeat(b, 1 + call.breaks(), 0), summed[1] + columns)]
    apply(call, operands, [(y, rows + columns)], {"axes": summed}, axes_a=summed[0], axes_b=summed[1])


def window(call):
    ksize = call.shape(2, high=3)
    return {
        "ksize": ksize,
        "stride": call.shape(2, high=3),
        "padding": [call.randint(0, (k - 1) // 2) for k in ksize],
    }


def columns_of(image, ksize, stride, dilation_rate=(1, 1), **_):
    reach = [(k - 1) * d + 1 for k, d in zip(ksize, dilation_rate)]
    views = np.lib.stride_tricks.sliding_window_view(image, reach, (1, 2))
    return np.moveaxis(
        views[:, :: stride[0], :: stride[1], :, :: dilation_rate[0], :: dilation_rate[1]], 3, 5
    )


def image_of(columns, ksize, stride, padding, size=None):
    n, h, w, _, _, c = columns.shape
    size = size or [(count - 1) * s + k - 2 * p for count, k, s, p in zip((h, w), ksize, stride, padding)]
    image = np.zeros([n, 20, 20, c])
    for i, j in np.ndindex(h, w):
        image[:, i * stride[0] :, j * stride[1] :][:, : ksize[0], : ksize[1]] += columns[:, i, j]
    return image[:, padding[0] :, padding[1] :][:, : size[0], : size[1]]


@stack.generator("Im2Col", "Convolution2D")
def convolution(call):
    x, options = (
        call.array([2, *call.shape(2, 5, 7), 3]),
        window(call) | {"dilation_rate": call.shape(2, high=2)},
    )
    columns = columns_of(padded(x, options["padding"]), **options)
    if call.op == "Im2Col":
        apply(call, [(x, NHWC)], [(columns, COLUMNS)], **options)
    else:
        w = call.array([4, *options["ksize"], 3])
        y = np.einsum("nhwijc,mijc->nhwm", columns, w)
        apply(call, [(x, NHWC), (w[..., call.breaks() :], FILTER)], [(y, NHWC)], **options)


@stack.generator("Col2Im", "Deconvolution2D")
def deconvolution(call):
    x, options = tensor(call, NHWC, C=3), window(call)
    w = call.array([2, *options["ksize"], 3])
    columns = np.einsum("nhwc,mijc->nhwijm", x, w)
    operands = [(columns, COLUMNS)] if call.op == "Col2Im" else [(x, NHWC), (w[..., call.breaks() :], FILTER)]
    apply(call, operands, [(image_of(columns, **options), NHWC)], **options)


@stack.generator("MaxPooling2D", "AveragePooling2D")
def pooling(call):
    x, options, covers_all = call.array([2, *call.shape(2, 4, 7), 3]), window(call), call.chance()
    reduce, filler = (np.max, -1e7) if "Max" in call.op else (np.mean, 0)
    overhang = [(s - 1) * covers_all for s in options["stride"]]
    y = reduce(columns_of(padded(x, options["padding"], overhang, filler), **options), (3, 4))
    parameters = options | {"cover_all": covers_all}
    apply(call, [(x, NHWC)], [(y, NHWC)], parameters, states_shape=not covers_all, **options)


@stack.generator("Unpooling2D")
def unpooling(call):
    x, options, size = tensor(call, NHWC), window(call), call.shape(2, 2, 9)
    columns = np.broadcast_to(x[:, :, :, None, None], [*x.shape[:3], *options["ksize"], x.shape[3]])
    y = image_of(columns, **options, size=size)
    apply(call, [(x, NHWC)], [(y, NHWC)], options | {"outsize": size}, states_shape=True, **options)
