"""What a user waits for: optimizing one model file from the command line, beside other optimizers."""

from __future__ import annotations

import statistics
import sys
from functools import partial
from pathlib import Path

from tools.dev.paths import CORPUS, EXAMPLE_MODELS, ROOT

from . import measure
from .measure import Command, Effort
from .table import print_table

BASELINE = "builtin"
Figures = dict[str, dict[str, float]]


def commands(model: Path, out: Path) -> dict[str, Command]:
    return {
        BASELINE: measure.apply("builtin", model, out),
        "rules/": measure.apply(ROOT / "rules", model, out),
        "ONNX Runtime": [sys.executable, Path(__file__).with_name("ort_basic.py"), model, out],
        "onnxslim": [sys.executable, "-m", "onnxslim", model, out],
    }


def run(effort: Effort) -> None:
    folder = CORPUS if CORPUS.is_dir() and not effort.is_small else EXAMPLE_MODELS
    print(f"\nThe models of {folder}")
    whole: Figures = {}
    inside: Figures = {}
    memory: Figures = {}
    for model in sorted(folder.glob("*.onnx")):
        each = commands(model, effort.scratch / model.name)
        # This also warms the caches.
        memory[model.stem] = {name: measure.peak_bytes(command) for name, command in each.items()}
        trials = {name: partial(measure.seconds, command) for name, command in each.items()}
        whole[model.stem] = measure.medians(trials, effort.runs)
        inside[model.stem] = _load_to_save(each, effort.runs)
    _report("Whole-process time in ms", whole, 1e3)
    _report("Load to save inside the process, in ms", inside, 1e3)
    _report("Peak resident memory in MiB", memory, 2**-20)


def _load_to_save(each: dict[str, Command], runs: int) -> dict[str, float]:
    trials = {
        BASELINE: lambda: measure.phase_seconds(each[BASELINE], "total"),
        "ONNX Runtime": lambda: float(measure.run(each["ONNX Runtime"]).stdout),
    }
    return measure.medians(trials, runs)


def _report(title: str, figures: Figures, scale: float) -> None:
    names = list(next(iter(figures.values())))
    mean = {name: statistics.geometric_mean(row[name] for row in figures.values()) for name in names}

    def cell(row: dict[str, float], name: str) -> str:
        return f"{row[name] * scale:.1f}" + (
            "" if name == BASELINE else f" ({row[name] / row[BASELINE]:.1f}x)"
        )

    table = figures | {"geometric mean": mean}
    rows = [[model, *(cell(row, name) for name in names)] for model, row in table.items()]
    print_table(f"{title} (and as a multiple of {BASELINE})", ["model", *names], rows)
