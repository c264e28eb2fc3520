"""What a user waits for: optimizing one model file from the command line, beside other optimizers."""

from __future__ import annotations

import shutil
import statistics
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from scripts.dev.paths import ROOT

from . import measure, peers
from .measure import Command, Effort
from .table import print_table

BASELINE = "builtin"
Figures = dict[str, dict[str, float]]
Trials = Mapping[str, Callable[[], float]]


def edited_rules(folder: Path) -> Path:
    """A copy of `rules/` that a user has added a rule to."""
    shutil.copytree(ROOT / "rules", folder)
    with (folder / "onnx" / "algebra.rules").open("a") as file:
        file.write("\nrule drop_sign_of_cosh {\n  before y = Cosh(Neg(x))\n  after  y = Cosh(x)\n}\n")
    return folder


def commands(model: Path, out: Path, rules: Path) -> dict[str, Command]:
    return {
        BASELINE: measure.apply("builtin", model, out),
        "edited rules/, cached": measure.apply(rules, model, out),
        "with --no-cache": [*measure.apply(rules, model, out), "--no-cache"],
        **{peer: peers.command(peer, model, out) for peer in (peers.ORT, "onnxslim")},
    }


def run(effort: Effort) -> None:
    whole: Figures = {}
    inside: Figures = {}
    memory: Figures = {}
    rules = edited_rules(effort.scratch / "rules")
    for model in measure.models(effort):
        out = effort.scratch / model.name
        each = commands(model, out, rules)
        measure.run(measure.apply(rules, model, out))
        # This also warms the system's caches.
        memory[model.stem] = {name: measure.peak_bytes(command) for name, command in each.items()}
        trials = {name: partial(measure.seconds, command) for name, command in each.items()}
        whole[model.stem] = _medians(trials, out, effort.runs)
        inside[model.stem] = _medians(_load_to_save(each), out, effort.runs)
    _report("Whole-process time in ms", whole, 1e3)
    _report("Load to save inside the process, in ms", inside, 1e3)
    _report("Peak resident memory in MiB", memory, 2**-20)


def _medians(trials: Trials, out: Path, runs: int) -> dict[str, float]:
    return measure.medians(
        {name: partial(measure.into_new_file, out, trial) for name, trial in trials.items()}, runs
    )


def _load_to_save(each: dict[str, Command]) -> Trials:
    return {
        BASELINE: lambda: measure.phase_seconds(each[BASELINE], "total"),
        peers.ORT: lambda: float(measure.run(each[peers.ORT]).stdout),
    }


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
