"""webdnn_oracle.py RULE SEEDS

Random graphs as .graph text, before and after one of WebDNN's own rules, in JSON."""

import json
import random
import sys

import webdnn_shim  # noqa: F401

# isort: split
from webdnn.backend.webgl.attributes.channel_mode import ChannelMode, ChannelModeEnum
from webdnn.backend.webgl.operators.convert_r_to_rgba import ConvertRtoRGBA
from webdnn.backend.webgl.operators.convert_rgba_to_r import ConvertRGBAtoR
from webdnn.backend.webgl.optimize_rules import insert_channel_mode_conversion as insert
from webdnn.backend.webgl.optimize_rules.simplify_channel_mode_conversion import (
    simplify_inout_channel_mode_conversion as inout,
)
from webdnn.backend.webgl.optimize_rules.simplify_channel_mode_conversion import (
    simplify_nonsense_channel_mode_conversion as nonsense,
)
from webdnn.backend.webgl.optimize_rules.simplify_channel_mode_conversion import (
    simplify_redundant_channel_mode_conversion as redundant,
)
from webdnn.graph import traverse
from webdnn.graph.axis import Axis
from webdnn.graph.graph import Graph
from webdnn.graph.operators.elementwise_add import ElementwiseAdd
from webdnn.graph.operators.im2col import Im2Col
from webdnn.graph.operators.relu import Relu
from webdnn.graph.operators.tensordot import Tensordot
from webdnn.graph.order import Order
from webdnn.graph.variable import Variable

RULES = {
    "insert": insert.InsertChannelModeConversion,
    "redundant": redundant.SimplifyRedundantChannelModeConversion,
    "nonsense": nonsense.SimplifyNonsenseChannelModeConversion,
    "inout": inout.SimplifyInOutChannelModeConversion,
}
AXES = [Axis.N, Axis.H, Axis.W, Axis.C]
MODES = [ChannelModeEnum.R, ChannelModeEnum.RGBA]


def opposite_conversion(x):
    return (ConvertRGBAtoR if ChannelMode.get(x) == ChannelModeEnum.RGBA else ConvertRtoRGBA)(None)(x)[0]


def random_graph(rule, rng):
    """Modes are random, but for the two rules whose known faults show on ill-moded or bare conversions."""
    is_well_moded = rule in ("nonsense", "inout")
    shape = [2, 3, 5, rng.choice([3, 4, 8])]
    inputs = [Variable(shape, Order(AXES)) for _ in range(2)]
    for x in inputs:
        ChannelMode.set(x, rng.choice(MODES))

    def grow(x):
        return Relu(None)(opposite_conversion(x) if rng.random() < 0.6 else x)[0]

    values = [grow(x) for x in inputs] if is_well_moded else list(inputs)
    for _ in range(rng.randint(3, 10)):
        x, other, kind = rng.choice(values), rng.choice(values), rng.random()
        if kind < 0.25 and x is not other:
            (y,) = ElementwiseAdd(None)(x, other)
        elif kind < 0.45:
            (y,) = Relu(None)(x)
        elif is_well_moded:
            y = opposite_conversion(opposite_conversion(x))
            y = Relu(None)(y.change_order(Order(rng.sample(AXES, 4))) if rng.random() < 0.4 else y)[0]
        else:
            (y,) = rng.choice([ConvertRtoRGBA, ConvertRGBAtoR])(None)(x)
        if not is_well_moded:
            ChannelMode.set(y, rng.choice(MODES))
        values.append(y)

    outputs = [x for x in values if not x.input_to and x not in inputs]
    if is_well_moded:
        return Graph(inputs, [opposite_conversion(y) if rng.random() < 0.5 else y for y in outputs])
    (col,) = Im2Col(None, ksize=1, stride=1, padding=0, dilation_rate=1)(rng.choice(values))
    filters = Variable([shape[3], 4], Order([Axis.C, Axis.T]))
    (product,) = Tensordot(None, axes=Axis.C)(rng.choice(values), filters)
    for x in (col, filters, product):
        ChannelMode.set(x, rng.choice(MODES))
    return Graph([*inputs, filters], [*outputs, col, product])


def text(graph):
    names = {}
    lines = ["dialect webdnn"]

    def define(x, line):
        names[x] = name = f"v{len(names)}"
        lines.append(line.format(f"{name}: f32{list(x.shape)}"))
        lines.append(f"{name}.order = {json.dumps([axis.name for axis in x.order.axes])}")
        lines.append(f"{name}.mode = {ChannelMode.get(x).name}")

    for x in graph.inputs:
        define(x, "input {}")
    for op in traverse.listup_operators(graph):
        (y,) = op.outputs.values()
        define(
            y, f"{{}} = {type(op).__name__}({', '.join(names[op.inputs[key]] for key in sorted(op.inputs))})"
        )
    return "\n".join([*lines, "output " + ", ".join(names[y] for y in graph.outputs), ""])


def before_and_after(rule, seed):
    graph = random_graph(rule, random.Random(seed))
    before = text(graph)
    changed = True
    while changed:
        graph, changed = RULES[rule]().optimize(graph)
    return before, text(graph)


print(json.dumps([before_and_after(sys.argv[1], seed) for seed in range(int(sys.argv[2]))]))
