"""The cost of running a command, from start to exit, and of rulec's phases within it."""

from __future__ import annotations

import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from scripts.dev import programs
from scripts.dev.paths import CORPUS, EXAMPLE_MODELS, RULEC

Command = Sequence["str | Path"]
Key = TypeVar("Key")


@dataclass(frozen=True)
class Effort:
    runs: int
    """How many timed runs are behind each median."""
    is_small: bool
    """Only show that the benchmark works: small inputs, and no MLIR."""
    scratch: Path


def models(effort: Effort) -> list[Path]:
    """The test corpus, or for want of it the examples."""
    folder = CORPUS if CORPUS.is_dir() and not effort.is_small else EXAMPLE_MODELS
    print(f"\nThe models of {folder}")
    return [path for path in sorted(folder.glob("*.onnx")) if not path.stem.endswith(".opt")]


def medians(trials: Mapping[Key, Callable[[], float]], runs: int) -> dict[Key, float]:
    """The trials take turns, so that a busy spell of the machine falls on all of them."""
    rounds = [{name: trial() for name, trial in trials.items()} for _ in range(runs)]
    return {name: statistics.median(results[name] for results in rounds) for name in trials}


def seconds(command: Command) -> float:
    start = time.perf_counter()
    run(command)
    return time.perf_counter() - start


def cpu_seconds(command: Command) -> float:
    """User and system time, which other work on the machine hardly changes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def into_new_file(out: Path, trial: Callable[[], float]) -> float:
    """Replacing a file waits for the disk, which would drown what is being measured."""
    out.unlink(missing_ok=True)
    return trial()


def peak_bytes(command: Command) -> int:
    """Resident memory, which includes the pages of mapped files that were read."""
    # Linux counts a parent's memory into the peak of its child, so the parent must be small: GNU time.
    return int(run([programs.gnu_time(), "--format=\n%M", *command]).stderr.split()[-1]) * 1024


def peak_anonymous_bytes(command: Command) -> int:
    """Resident memory that no file backs. Linux keeps no peak of it, so it is sampled without pause."""
    peak_kib = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            peak_kib = max([peak_kib, *map(int, status.read_text().partition("RssAnon:")[2].split()[:1])])
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak_kib * 1024


def apply(rules: str | Path, model: Path, out: Path, program: Path = RULEC) -> Command:
    return [program, "--apply", rules, model, "-o", out]


def stats(command: Command) -> dict[str, Any]:
    """What `--stats` reports for a command made by `apply`."""
    path = Path(f"{command[-1]}.json")
    run([*command, "--stats", path])
    return dict(json.loads(path.read_text()))


def phase_seconds(command: Command, phase: str) -> float:
    return float(stats(command)["seconds"][phase])


def run(command: Command) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done
