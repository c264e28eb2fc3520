"""A model of each format on which a shipped rule fires, in variants whose files do not fit each other."""

import functools
import shutil
import tempfile
import zipfile
from pathlib import Path

import mnn_runtime as mnn
import numpy as np
import onnx

from scripts.dev.paths import ROOT

PAIRS = [".onnx", ".mnn", ".pnnx.param"]
SINGLES = [".onnxtxt", ".graph", ".tflite", ".circle"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


def weights_of(model):
    """Where the weights of one of `PAIRS` are at first."""
    if model.suffix == ".param":
        return model.with_suffix(".bin")
    return Path(f"{model}.data" if model.suffix == ".onnx" else f"{model}.weight")


def loaded(model):
    """All that a runtime would get to see."""
    if model.suffix == ".onnx":
        return onnx.load(model).SerializeToString()
    return model.read_bytes(), weights_of(model).read_bytes() if model.suffix in (".mnn", ".param") else b""


def mnn_net(size):
    """Adds to its input the first `size` floats of a weight file."""
    described = {"dims": [size], "dataFormat": "NCHW", "external": [0, 4 * size]}
    ops = [
        {"type": "Input", "main_type": "Input", "main": {"dims": [size], "dformat": "NCHW"}},
        {"type": "Const", "main_type": "Blob", "main": described},
        {"type": "Identity", "inputIndexes": [0]},
        {"type": "BinaryOp", "inputIndexes": [2, 1], "main_type": "BinaryOp", "main": {"opType": "ADD"}},
    ]
    for index, op in enumerate(ops):
        op.update(name="xwhy"[index], outputIndexes=[index])
    return {"oplists": ops, "tensorName": list("xwhy")}


@functools.cache
def _mnn_bytes(size):
    with tempfile.TemporaryDirectory() as folder:
        mnn.save(mnn_net(size), Path(folder) / "m.mnn")
        return (Path(folder) / "m.mnn").read_bytes()


def store(folder, extension, variant=0, name="m"):
    """The weights are large enough to be mapped."""
    folder.mkdir(exist_ok=True)
    path = folder / f"{name}{extension}"
    size = 8192 + variant
    weight = np.random.default_rng(variant).random(size, np.float32)
    if extension in (".onnx", ".onnxtxt"):
        proto = onnx.parser.parse_model(
            f"""<ir_version: 8, opset_import: ["" : 17]>
            g (float[{size}] x) => (float[{size}] y) {{ h = Identity(x)  y = Add(h, w) }}"""
        )
        if extension == ".onnx":
            proto.graph.initializer.append(onnx.numpy_helper.from_array(weight, "w"))
            proto.doc_string = " " * 20_000
            weights_of(path).write_bytes(weight.tobytes())
            onnx.external_data_helper.set_external_data(proto.graph.initializer[0], weights_of(path).name)
            proto.graph.initializer[0].ClearField("raw_data")
            path.write_bytes(proto.SerializeToString())
        else:
            proto.graph.initializer.append(onnx.helper.make_tensor("w", 1, [size], weight))
            path.write_text(onnx.printer.to_text(proto))
    elif extension == ".graph":
        path.write_text(f"dialect onnx\ninput x: f32[{size}]\ny = Relu(Identity(x))\n")
    elif extension == ".mnn":
        path.write_bytes(_mnn_bytes(size))
        weights_of(path).write_bytes(weight.tobytes())
    elif extension == ".pnnx.param":
        path.write_text(
            f"""7767517
            4 3
            pnnx.Input in 0 1 x #x=(1,{size})f32
            nn.Linear fc 1 1 x h bias=False in_features={size} out_features=1 @weight=(1,{size})f32
            pnnx.Expression twice 1 1 h y expr=mul(@0,2.0) #h=(1,1)f32 #y=(1,1)f32
            pnnx.Output out 1 0 y
            """.replace("  ", "")
        )
        with zipfile.ZipFile(weights_of(path), "w") as archive:
            archive.writestr(zipfile.ZipInfo("fc.weight"), weight.tobytes())
    else:
        example = "transpose.tflite" if extension == ".tflite" else "strided_slice.circle"
        shutil.copyfile(ROOT / "examples" / "tflite" / example, path)
    return path
