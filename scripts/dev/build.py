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


def _configure_for_command() -> None:
    """Leaves out the tests and the Python module, and so what only they need, unless they are in already."""
    static_onnx.ensure()
    # Packaged headers keep their old dates, so only a fresh tree is sure to notice a new version.
    recipe = [stamp.made_from(CONDA_PREFIX), stamp.made_from(ONNX_PREFIX)]
    stamp.ensure(BUILD, recipe, "configuring", lambda: _run_cmake("OFF"))


def configure() -> None:
    _configure_for_command()
    bundled.ensure()
    if "RULEC_BUILD_TESTS:BOOL=ON" not in (BUILD / "CMakeCache.txt").read_text():
        _run_cmake("ON")


def _run_cmake(whole: str) -> None:
    prepare("cmake", "--preset", "release", f"-DRULEC_BUILD_TESTS={whole}", f"-DRULEC_BUILD_PYTHON={whole}")


def build(*targets: str) -> None:
    configure()
    prepare(*_NINJA, *targets)


def refresh(target: str) -> None:
    """Builds one of the command's two programs, and prints nothing when there is nothing to do."""
    _configure_for_command()
    with subprocess.Popen([*_NINJA, target], env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as ninja:
        sys.stderr.writelines(line for line in ninja.stdout or () if not _IDLE_LINE.match(line))
    if ninja.returncode:
        raise subprocess.CalledProcessError(ninja.returncode, ninja.args)
