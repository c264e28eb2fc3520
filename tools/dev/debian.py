"""Debian packages, unpacked into .deps/ without root."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from . import stamp, versions
from .paths import DEPS
from .process import prepare

PYTHON = Path("/usr/bin/python3")


def is_available() -> bool:
    """Whether this system is the release whose packages we name."""
    release = Path("/etc/debian_version")
    is_right = release.exists() and release.read_text().split(".")[0] == versions.DEBIAN
    return is_right and PYTHON.exists() and shutil.which("apt-get") is not None


def armnn() -> Path:
    """The folder that stands for `/`."""
    return _ensure("armnn", versions.ARMNN)


def _ensure(name: str, packages: list[str]) -> Path:
    folder = DEPS / name

    def unpack() -> None:
        with tempfile.TemporaryDirectory(dir=DEPS) as scratch:
            # Only root may update the system's package lists.
            lists = Path(scratch, "lists")
            (lists / "partial").mkdir(parents=True)
            apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={lists}", "-o", f"Dir::Cache={scratch}"]
            prepare(*apt, "update")
            prepare("env", "-C", scratch, *apt, "download", *packages)
            for archive in Path(scratch).glob("*.deb"):
                prepare("dpkg", "-x", archive, folder)

    stamp.ensure(folder, packages, f"unpacking {', '.join(packages)} from Debian", unpack)
    return folder
