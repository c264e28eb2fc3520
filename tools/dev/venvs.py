"""Python environments filled from PyPI. Each function returns the interpreter of one, made on first use."""

from __future__ import annotations

import sys
from pathlib import Path

from . import conda, debian, stamp, versions
from .paths import DEPS, tool
from .process import output, prepare


def tools() -> Path:
    """What the outside checks, the benchmarks and the type checker need."""
    return _ensure("tools", tool("python"), versions.TOOLS)


def editor() -> Path:
    """What plays the editor's part in the checks of the language server and of highlighting."""
    return _ensure("editor", tool("python"), versions.EDITOR)


def torch() -> Path:
    """PyTorch as users have it: on the system's Python, which loads the system's C++ library."""
    return _ensure("torch", Path(sys.executable).resolve(), versions.TORCH)


def litert() -> Path:
    """The runtime of TFLite, and the makers' bindings for its files and for Circle's."""
    return _ensure("litert", tool("python"), versions.LITERT)


def hub() -> Path:
    """The client that downloads published models."""
    return _ensure("hub", tool("python"), versions.HUB)


def pyarmnn() -> Path:
    """Debian's Python, for which the module in `debian.armnn` is built."""
    return _ensure("pyarmnn", debian.PYTHON, versions.PYARMNN)


def webdnn() -> Path:
    """The package whose rules ours are compared with."""
    return _ensure("webdnn", tool("python"), versions.WEBDNN)


def mnn() -> Path:
    """MNN's runtime and converter."""
    return _ensure("mnn", tool("python"), versions.MNN)


def peers() -> Path:
    """The other ONNX optimizers, which the benchmarks run."""
    return _ensure("peers", tool("python"), versions.PEERS)


def _ensure(name: str, base: Path, requirements: list[str]) -> Path:
    conda.ensure()
    folder = DEPS / name
    python = folder / "bin" / "python"

    def install() -> None:
        # The system's Python may have no pip to give to the environment.
        prepare(base, "-m", "venv", "--without-pip", folder)
        prepare(tool("python"), "-m", "pip", "--python", python, "install", *requirements)

    recipe = [output(base, "--version"), *requirements]
    stamp.ensure(folder, recipe, f"installing {', '.join(requirements)} from PyPI", install)
    return python
