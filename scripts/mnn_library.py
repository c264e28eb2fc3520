"""The converter of the `mnn` package, called as a library. It needs the packages of `MNN` in dev/versions.py.

Importing `MNN.tools` installs a logger that uploads usage statistics, so nothing here does.
"""

from __future__ import annotations

import ctypes
import json
import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_SPEC = find_spec("_tools")
assert _SPEC and _SPEC.origin, "the mnn package is not installed"
PATH = _SPEC.origin
LIBRARY = ctypes.CDLL(PATH)


def to_json(model: Path) -> Any:
    """The fields that the file sets. Floats lose digits."""
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder) / "model.json"
        LIBRARY["_ZN3MNN3Cli8mnn2jsonEPKcS2_i"](bytes(model), bytes(text), 0)
        return json.loads(text.read_text("utf-8"))


def from_json(net: Any, model: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder) / "model.json"
        text.write_text(json.dumps(net), "utf-8")
        LIBRARY["_ZN3MNN3Cli8json2mnnEPKcS2_"](bytes(text), bytes(model))


def convert(model: Path, output: Path, *options: str) -> None:
    """The output sets every scalar field, also those at their defaults."""
    arguments = ["mnnconvert", "--modelFile", str(model), "--MNNModel", str(output), *options]
    import_module("_tools").mnnconvert(arguments)
