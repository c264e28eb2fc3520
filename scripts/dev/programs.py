"""Programs that only some commands need. Each is installed on first use."""

from __future__ import annotations

from pathlib import Path

from . import conda, debian, versions
from .paths import DEPS


def linter(name: str) -> Path:
    """`clang-format`, `clang-tidy`, `clang-22` or `ruff`."""
    conda.ensure_prefix(DEPS / "linters", versions.LINTERS, "installing the linters from conda-forge")
    return DEPS / "linters" / "bin" / name


def gnu_time() -> Path:
    conda.ensure_prefix(DEPS / "time", versions.TIME, "installing GNU time from conda-forge")
    return DEPS / "time" / "bin" / "time"


def dot() -> Path:
    conda.ensure_prefix(DEPS / "graphviz", versions.GRAPHVIZ, "installing Graphviz from conda-forge")
    return DEPS / "graphviz" / "bin" / "dot"


def neovim() -> Path:
    conda.ensure_prefix(DEPS / "neovim", versions.NEOVIM, "installing Neovim from conda-forge")
    return DEPS / "neovim" / "bin" / "nvim"


def chromium() -> list[str]:
    """The command that starts it, without a window."""
    root = debian.chromium()
    libraries = [*root.glob("usr/lib/*-linux-gnu"), *root.glob("usr/lib/*-linux-gnu/pulseaudio")]
    program = root / "usr" / "lib" / "chromium" / "chromium-headless-shell"
    return ["env", f"LD_LIBRARY_PATH={':'.join(map(str, libraries))}", str(program)]
