"""The libraries and tools that come from conda-forge."""

from __future__ import annotations

import importlib.util
import shutil
import sys
import tempfile
from pathlib import Path

from . import stamp, versions
from .paths import CONDA_PREFIX, DEPS
from .process import prepare


def ensure() -> None:
    ensure_prefix(CONDA_PREFIX, versions.CONDA, "installing libraries and tools from conda-forge")


def ensure_prefix(prefix: Path, specs: list[str], message: str) -> None:
    stamp.ensure(prefix, specs, message, lambda: _install(prefix, specs))


def _install(prefix: Path, specs: list[str]) -> None:
    client = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if client:
        channel = ["--override-channels", "--channel", "conda-forge"]
        prepare(client, "create", "--yes", "--prefix", prefix, *channel, *specs)
    else:
        _install_with_rattler(prefix, specs)


def _install_with_rattler(prefix: Path, specs: list[str]) -> None:
    with tempfile.TemporaryDirectory(dir=DEPS) as scratch:
        python = sys.executable
        # Debian packages pip and venv apart from Python and from each other. Either will do.
        if not importlib.util.find_spec("pip"):
            prepare(python, "-m", "venv", f"{scratch}/venv")
            python = f"{scratch}/venv/bin/python"
        prepare(python, "-m", "pip", "install", "--target", scratch, versions.RATTLER)
        script = Path(__file__).with_name("rattler_install.py")
        prepare("env", f"PYTHONPATH={scratch}", python, script, prefix, *specs)
