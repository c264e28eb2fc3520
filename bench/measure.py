"""The cost of running a command, from start to exit."""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.dev.paths import tool

Command = Sequence["str | Path"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def measure(command: Command, runs: int) -> Cost:
    """The median wall time of `runs` runs. One more before them warms the caches and finds peak memory."""
    # Linux counts a parent's memory into the peak of its child, so the parent must be small: GNU time.
    peak_kib = int(_run([tool("time"), "--format=\n%M", *command]).split()[-1])
    return Cost(statistics.median(_seconds(command) for _ in range(runs)), peak_kib * 1024)


def _seconds(command: Command) -> float:
    start = time.perf_counter()
    _run(command)
    return time.perf_counter() - start


def _run(command: Command) -> str:
    """Returns what the command wrote to standard error."""
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stderr
