"""The tarball and the wheel, both made from the build in build/."""

from __future__ import annotations

import platform
import shutil
import tempfile
from pathlib import Path

from .paths import BUILD, ROOT, RULEC, tool
from .process import output, prepare


def tarball(folder: Path) -> Path:
    version = output(RULEC, "--version").split()[1]
    name = f"rulec-{version}-linux-{platform.machine()}"
    archive = folder / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory() as scratch:
        for component in ("sdk", "tarball"):
            prefix = ["--prefix", f"{scratch}/{name}", "--component", component]
            output("cmake", "--install", BUILD, *prefix, "--strip")
        prepare("tar", "--owner=0", "--group=0", "--sort=name", "-czf", archive, "-C", scratch, name)
    return archive


def wheel(folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        settings = {
            "build-dir": f"{scratch}/build",
            "build.targets": "all",
            "cmake.source-dir": "cmake/wheel_from_build",
            "cmake.define.RULEC_BUILD": BUILD,
        }
        options = [f"--config-settings={key}={value}" for key, value in settings.items()]
        prepare(tool("python"), "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", scratch, *options, ROOT)
        (built,) = Path(scratch).glob("*.whl")
        return Path(shutil.move(built, folder / built.name))
