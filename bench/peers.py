"""The other ONNX optimizers, as commands with their default settings."""

from __future__ import annotations

import functools
from pathlib import Path

from scripts.dev import venvs

from .measure import Command

ORT = "ONNX Runtime"
_ONNXSCRIPT = """
import sys, onnx, onnxscript.optimizer
onnx.save(onnxscript.optimizer.optimize(onnx.load(sys.argv[1])), sys.argv[2])
"""
# The arguments of Python that precede the model and the result.
_ARGUMENTS = {
    ORT: [str(Path(__file__).with_name("ort_basic.py"))],
    "onnxslim": ["-c", "import sys, onnxslim; onnxslim.slim(*sys.argv[1:])"],
    "onnxsim": ["-m", "onnxsim"],
    "onnxscript": ["-c", _ONNXSCRIPT],
}
NAMES = list(_ARGUMENTS)

_python = functools.cache(venvs.peers)


def command(peer: str, model: Path, out: Path) -> Command:
    return [_python(), *_ARGUMENTS[peer], model, out]
