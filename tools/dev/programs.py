"""Programs that only some checks need. Each function returns the path of one, installed on first use."""

from __future__ import annotations

import tempfile
from pathlib import Path

from . import conda, stamp, versions
from .paths import DEPS
from .process import prepare


def dot() -> Path:
    conda.ensure_prefix(DEPS / "graphviz", versions.GRAPHVIZ, "installing Graphviz from conda-forge")
    return DEPS / "graphviz" / "bin" / "dot"


def neovim() -> Path:
    conda.ensure_prefix(DEPS / "neovim", versions.NEOVIM, "installing Neovim from conda-forge")
    return DEPS / "neovim" / "bin" / "nvim"


def chromium() -> Path:
    """A script that starts it, with the libraries that this machine lacks. Needs `apt-get`."""
    folder = DEPS / "chromium"
    script = folder / "chromium"

    def install() -> None:
        _unpack_from_debian(versions.CHROMIUM, folder)
        libraries = [*folder.glob("usr/lib/*-linux-gnu"), *folder.glob("usr/lib/*-linux-gnu/pulseaudio")]
        script.write_text(
            f'#!/bin/sh\nLD_LIBRARY_PATH="{":".join(map(str, libraries))}" '
            f'exec "{folder}/usr/lib/chromium/chromium-headless-shell" "$@"\n'
        )
        script.chmod(0o755)

    stamp.ensure(folder, versions.CHROMIUM, "unpacking Chromium from Debian", install)
    return script


def _unpack_from_debian(packages: list[str], folder: Path) -> None:
    """apt keeps its lists and downloads in a folder of ours, so it needs no root."""
    with tempfile.TemporaryDirectory(dir=DEPS) as scratch:
        settings = [f"Dir::State::Lists={scratch}", f"Dir::Cache={scratch}", "Debug::NoLocking=true"]
        apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
        Path(scratch, "archives", "partial").mkdir(parents=True)
        prepare(*apt, "update")
        prepare(*apt, "install", "--download-only", "--reinstall", "--no-install-recommends", *packages)
        folder.mkdir()
        for archive in sorted(Path(scratch, "archives").glob("*.deb")):
            prepare("dpkg", "--extract", archive, folder)
