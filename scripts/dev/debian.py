"""Debian packages, unpacked into .deps/ without root. Each function returns their `/`."""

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
    return _ensure("armnn", versions.ARMNN)


def chromium() -> Path:
    return _ensure("chromium", versions.CHROMIUM)


def _ensure(name: str, packages: list[str]) -> Path:
    """Takes the packages, and what they need that this machine lacks."""
    folder = DEPS / name

    def unpack() -> None:
        with tempfile.TemporaryDirectory(dir=DEPS) as scratch:
            # Only root may write to the system's lists and downloads.
            settings = [f"Dir::State::Lists={scratch}", f"Dir::Cache={scratch}", "Debug::NoLocking=true"]
            apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
            Path(scratch, "archives", "partial").mkdir(parents=True)
            prepare(*apt, "update")
            prepare(*apt, "install", "--download-only", "--reinstall", "--no-install-recommends", *packages)
            for archive in sorted(Path(scratch, "archives").glob("*.deb")):
                prepare("dpkg", "--extract", archive, folder)

    stamp.ensure(folder, packages, f"unpacking {', '.join(packages)} from Debian", unpack)
    return folder
