"""MNN's own runtime and converter, for checks. Each call runs in a process of MNN's environment.

A model that MNN cannot run, or a crash in there, is a `CalledProcessError` here.
"""

import functools
import importlib.util
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import forked
import numpy as np

from scripts.dev import venvs
from scripts.dev.paths import ROOT

DTYPES = {"DT_FLOAT": np.float32, "DT_INT32": np.int32, "DT_INT8": np.int8, "DT_UINT8": np.uint8}


def in_mnn(function):
    """MNN prints to standard output, so arguments and results go through a file."""

    @functools.wraps(function)
    def call(*arguments):
        with tempfile.TemporaryDirectory() as folder:
            exchange = Path(folder) / "call.pickle"
            exchange.write_bytes(pickle.dumps((function.__name__, arguments)))
            command = [venvs.mnn(), __file__, exchange]
            subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True, timeout=120)
            return pickle.loads(exchange.read_bytes())

    return function if importlib.util.find_spec("MNN") else call


@in_mnn
def fields(model):
    """All that the file sets, as JSON. Floats lose digits."""
    from scripts import mnn_library

    net = mnn_library.to_json(Path(model))
    for op in net.get("oplists", []):
        # Some writers spell out this default, and others do not.
        if op.get("main_type") == "NONE":
            del op["main_type"]
    return net


@in_mnn
def save(net, model):
    from scripts import mnn_library

    mnn_library.from_json(net, model)


@in_mnn
def repack(model, output, *options):
    """Unpacks and packs again, so that equal fields give equal bytes. Returns those, without the new UUID."""
    from scripts import mnn_library

    mnn_library.convert(model, output, "--framework", "MNN", "--optimizeLevel", "0", *options)
    return output.read_bytes().replace(fields(output)["mnn_uuid"].encode(), b"")


def declared_inputs(net):
    ops = [op for op in net["oplists"] if op.get("type") == "Input"]
    defaults = {"dims": [], "dtype": "DT_FLOAT", "dformat": "NC4HW4"}
    return {net["tensorName"][op["outputIndexes"][0]]: defaults | op["main"] for op in ops}


def output_names(net):
    """A file that names none has those that nothing reads."""
    read = {index for op in net["oplists"] for index in op.get("inputIndexes", [])}
    made = [index for op in net["oplists"] if op.get("type") != "Input" for index in op["outputIndexes"]]
    return net.get("outputName") or [net["tensorName"][index] for index in made if index not in read]


@in_mnn
def random_inputs(model, seed=0):
    """An array for each input, with 1 for a size that is open."""
    random = np.random.default_rng(seed)
    return {
        name: random.uniform(-8, 8, [max(size, 1) for size in spec["dims"]]).astype(DTYPES[spec["dtype"]])
        for name, spec in declared_inputs(fields(model)).items()
    }


@in_mnn
def run(model, inputs, passed_as=None):
    """Takes and gives arrays by name. Channels come last in an NHWC tensor, and second in any other.

    `passed_as` is a format for all inputs, in place of those that the model declares.
    """
    return {name: array for name, (array, _) in run_with_formats(model, inputs, passed_as).items()}


@in_mnn
def run_with_formats(model, inputs, passed_as=None):
    """Gives the array and the format of each output."""
    from MNN import expr, nn

    net = fields(model)
    declared = declared_inputs(net)
    dtypes = {"float32": expr.float, "int32": expr.int, "int8": expr.int8, "uint8": expr.uint8}

    def to_variable(name, array):
        layout = passed_as or declared[name]["dformat"]
        plain = expr.NHWC if layout == "NHWC" else expr.NCHW
        variable = expr.const(array.copy(order="C"), list(array.shape), plain, dtypes[array.dtype.name])
        return expr.convert(variable, expr.NC4HW4) if layout == "NC4HW4" else variable

    def to_array(variable):
        plain = expr.convert(variable, expr.NCHW) if variable.data_format == expr.NC4HW4 else variable
        return np.array(plain.read())

    names = output_names(net)
    module = nn.load_module_from_file(str(model), list(inputs), names)
    results = module.forward([to_variable(name, array) for name, array in inputs.items()])
    if len(results) != len(names):
        sys.exit(f"MNN cannot run {model}")
    return {name: (to_array(result), format_of(result)) for name, result in zip(names, results)}


def format_of(variable):
    from MNN import expr

    return next(name for name in ("NCHW", "NHWC", "NC4HW4") if variable.data_format == getattr(expr, name))


@in_mnn
def shapes_and_formats(model):
    """Those of every tensor, by name, at the sizes that the inputs declare. It needs no weights."""
    from MNN import expr

    return {name: (list(each.shape), format_of(each)) for name, each in expr.load_as_dict(str(model)).items()}


def scale_fits(scale, channels):
    sizes = [scale.get("channels"), len(scale.get("scaleData", [])), len(scale.get("biasData", []))]
    return all(size == channels for size in sizes)


def convolution_fits(convolution, channels):
    common = {"kernelX": 1, "kernelY": 1, "group": 1, "outputCount": 0} | convolution.get("common", {})
    needed = (channels or 0) * common["kernelX"] * common["kernelY"] * common["outputCount"]
    has_weights = 0 < needed == len(convolution.get("weight", [])) * common["group"]
    return has_weights and len(convolution.get("bias", [])) == common["outputCount"]


def weights_fit(net):
    """Whether each convolution and Scale is known to have the weights that its channels need.

    MNN does not check this, but reads what lies behind them in memory.
    """
    channels = {}
    for op in net["oplists"]:
        kind, main = op.get("type"), op.get("main", {})
        count = channels.get(op["inputIndexes"][0]) if op.get("inputIndexes") else None
        if kind in ("Input", "Const"):
            is_image = len(main.get("dims", [])) == 4 and main.get("dformat", "NC4HW4") == "NC4HW4"
            count = main["dims"][1] if is_image and main.get("dataFormat", "NC4HW4") == "NC4HW4" else None
        elif kind == "Scale":
            if not scale_fits(main, count):
                return False
        elif "onvolution" in str(kind):
            if not convolution_fits(main, count):
                return False
            count = main["common"]["outputCount"]
        elif kind not in ("ReLU", "ReLU6"):
            count = None
        channels[op["outputIndexes"][0]] = count
    return True


@in_mnn
def run_pairs(jobs):
    import MNN  # noqa: F401  Once, and not in each child.

    def run_if_defined(model, inputs):
        if not weights_fit(fields(model)):
            sys.exit(f"the weights of {model} do not fit")
        return run(model, inputs)

    return forked.run_pairs(run_if_defined, jobs)


if __name__ == "__main__":
    exchange = Path(sys.argv[1])
    name, arguments = pickle.loads(exchange.read_bytes())
    exchange.write_bytes(pickle.dumps(globals()[name](*arguments)))
