"""Python environments filled from PyPI. Each function returns the interpreter of one, made on first use."""

from __future__ import annotations

from pathlib import Path

from . import conda, debian, stamp, versions
from .paths import DEPS, tool
from .process import SYSTEM_PYTHON, output, prepare


def tools() -> Path:
    """What the outside checks, the benchmarks and the type checker need."""
    return _ensure("tools", tool("python"), versions.TOOLS)


def torch() -> Path:
    """PyTorch as users have it: on the system's Python, which loads the system's C++ library."""
    return _ensure("torch", SYSTEM_PYTHON, versions.TORCH)


def exporters() -> Path:
    """What exports the large models of the benchmarks."""
    return _ensure("exporters", torch().resolve(), versions.EXPORTERS, borrows=torch())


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
    prefix = DEPS / "webdnn-python"
    conda.ensure_prefix(prefix, versions.WEBDNN_PYTHON, "installing an older Python from conda-forge")
    return _ensure("webdnn", prefix / "bin" / "python", versions.WEBDNN)


def mnn() -> Path:
    """MNN's runtime and converter."""
    return _ensure("mnn", tool("python"), versions.MNN)


def nanobind() -> Path:
    """All that the Python module needs, so that it can be tried without building the wheel."""
    return _ensure("nanobind", tool("python"), versions.NANOBIND)


def peers() -> Path:
    """The other ONNX optimizers, which the benchmarks run."""
    return _ensure("peers", tool("python"), versions.PEERS)


def create(folder: Path, base: Path, requirements: list[str], borrows: Path | None = None) -> None:
    """With `borrows`, it also sees the packages of that interpreter, so that PyTorch is installed once."""
    python = folder / "bin" / "python"
    # The system's Python may have no pip to give to the environment.
    prepare(base, "-m", "venv", "--without-pip", folder)
    if borrows:
        (_site_packages(python) / "borrowed.pth").write_text(str(_site_packages(borrows)))
    prepare(tool("python"), "-m", "pip", "--python", python, "install", "--no-compile", *requirements)


def _site_packages(python: Path) -> Path:
    return next(python.parents[1].glob("lib/*/site-packages"))


def _ensure(name: str, base: Path, requirements: list[str], borrows: Path | None = None) -> Path:
    conda.ensure()
    folder = DEPS / name
    recipe = [output(base, "--version"), *requirements]
    message = f"installing {', '.join(requirements)} from PyPI"
    stamp.ensure(folder, recipe, message, lambda: create(folder, base, requirements, borrows))
    return folder / "bin" / "python"
