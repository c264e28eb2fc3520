"""Programs that only some checks need. Each is installed on first use."""

from __future__ import annotations

from pathlib import Path

from . import conda, debian, versions
from .paths import DEPS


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
