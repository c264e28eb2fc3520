"""Writes shuffle_net.mnn, a unit of ShuffleNet as MNN's importer of Caffe leaves it.

Run `python -m examples.mnn.shuffle_net [OUTPUT]` with the packages of `MNN` in scripts/dev/versions.py.
"""

from __future__ import annotations

import random
import sys
from pathlib import Path
from typing import Any

from scripts import mnn_library

CHANNELS = 12
GROUPS = 3


def shuffle_net() -> dict[str, Any]:
    generator = random.Random(0)

    def floats(count: int) -> list[float]:
        return [round(generator.uniform(-1, 1), 3) for _ in range(count)]

    def convolution(kernel: int, groups: int) -> dict[str, Any]:
        common = {"kernelX": kernel, "kernelY": kernel, "padMode": "SAME", "group": groups}
        return {
            "common": {**common, "inputCount": CHANNELS, "outputCount": CHANNELS},
            "weight": floats(CHANNELS * CHANNELS // groups * kernel * kernel),
            "bias": floats(CHANNELS),
        }

    scale = {"channels": CHANNELS, "scaleData": floats(CHANNELS), "biasData": floats(CHANNELS)}
    shuffle = {"type": "ShuffleChannel", "attr": [{"tensor": {"int32s": [GROUPS]}}]}
    layers = [
        ("data", "Input", "Input", {"dims": [1, CHANNELS, 8, 8], "dformat": "NC4HW4"}),
        ("pointwise", "Convolution", "Convolution2D", convolution(1, 1)),
        ("scale", "Scale", "Scale", scale),
        ("relu", "ReLU", "Relu", {}),
        ("shuffle", "Plugin", "Plugin", shuffle),
        ("depthwise", "ConvolutionDepthwise", "Convolution2D", convolution(3, CHANNELS)),
    ]
    ops = [
        {
            "name": name,
            "type": op,
            "main_type": table,
            "main": parameters,
            "inputIndexes": [index - 1] if index else [],
            "outputIndexes": [index],
        }
        for index, (name, op, table, parameters) in enumerate(layers)
    ]
    return {"bizCode": "example", "oplists": ops, "tensorName": [name for name, *_ in layers]}


if __name__ == "__main__":
    mnn_library.from_json(
        shuffle_net(), Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_suffix(".mnn")
    )
