"""Running other programs."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from .paths import CONDA_PREFIX, ONNX_PREFIX, ROOT

JOBS = len(os.sched_getaffinity(0))

# The one that started ./dev, also in the checks and benchmarks, which run on another.
SYSTEM_PYTHON = Path(os.environ.get("DEV_PYTHON", sys.executable)).resolve()

ENVIRONMENT = os.environ | {
    "PATH": f"{CONDA_PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}",
    "CMAKE_PREFIX_PATH": f"{ONNX_PREFIX}{os.pathsep}{CONDA_PREFIX}",
    "DEV_PYTHON": str(SYSTEM_PYTHON),
}


def announce(message: str) -> None:
    print(f"dev: {message}", file=sys.stderr, flush=True)


def run(*command: str | Path) -> None:
    """Runs a command from the repository's root, with the installed tools in reach. It must succeed."""
    subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, check=True)


def prepare(*command: str | Path) -> None:
    """Like `run`, for set-up: standard output is kept for the results of what the user asked for."""
    subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, check=True, stdout=sys.stderr)


def output(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.check_output(command, cwd=cwd, env=ENVIRONMENT, text=True)
