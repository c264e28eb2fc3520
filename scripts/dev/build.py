"""The optimized build in build/."""

from __future__ import annotations

import re
import subprocess
import sys

from . import bundled, stamp, static_onnx
from .paths import BUILD, CONDA_PREFIX, ONNX_PREFIX
from .process import ENVIRONMENT, JOBS, prepare

_NINJA = ["ninja", "-C", str(BUILD), f"-j{JOBS}"]
_IDLE_LINE = re.compile(r"ninja: (Entering directory|no work to do)|\[\d+/\d+\] Re-checking globbed")


def install_dependencies() -> None:
    static_onnx.ensure()
    bundled.ensure()


def configure() -> None:
    install_dependencies()
    # Packaged headers keep their old dates, so only a fresh tree is sure to notice a new version.
    recipe = [stamp.made_from(CONDA_PREFIX), stamp.made_from(ONNX_PREFIX)]
    stamp.ensure(BUILD, recipe, "configuring", lambda: prepare("cmake", "--preset", "release"))


def build(*targets: str) -> None:
    configure()
    prepare(*_NINJA, *targets)


def refresh(target: str) -> None:
    """Like `build`, but prints nothing when there is nothing to do."""
    configure()
    with subprocess.Popen([*_NINJA, target], env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as ninja:
        sys.stderr.writelines(line for line in ninja.stdout or () if not _IDLE_LINE.match(line))
    if ninja.returncode:
        raise subprocess.CalledProcessError(ninja.returncode, ninja.args)
