"""Rewriting alone, beside MLIR's greedy driver: the same ten rules on the same graphs, to the same result."""

from __future__ import annotations

import statistics
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scripts.dev import mlir
from scripts.dev.paths import BUILD, ROOT

from . import graphs, measure, mlir_text
from .graphs import Family, Graph
from .measure import Effort
from .table import print_table

ORDERS = ("top-down", "bottom-up")


@dataclass(frozen=True)
class Contest:
    name: str
    families: dict[str, Family]
    rivals: dict[str, str | Path]
    """For our back ends that have a counterpart, the argument that chooses it."""

    @property
    def rules(self) -> Path:
        return ROOT / "bench" / "rules" / f"{self.name}.rules"

    @property
    def program(self) -> Path:
        """The command with those rules as its `builtin`."""
        return BUILD / "bin" / f"rulec-{self.name}"


TEN = Contest(
    "ten",
    {"chain": graphs.chain, "wide fan-out": graphs.fan_out, "layers": graphs.plain_layers},
    {"generated": "ten", "interpreted": ROOT / "bench" / "mlir" / "ten.pdl.mlir"},
)
TYPED = Contest("typed", {"typed layers": graphs.typed_layers}, {"generated": "typed"})


def run(effort: Effort) -> None:
    nodes = 1_000 if effort.is_small else 100_000
    for contest in (TEN, TYPED):
        times = {
            name: _measure(contest, graphs.file_of(family, nodes), effort)
            for name, family in contest.families.items()
        }
        _report(f"Rewriting {nodes:,} nodes by {contest.rules.name}, in ms", times)


def _report(title: str, times: dict[str, dict[str, float]]) -> None:
    names = list(next(iter(times.values())))
    if len(times) > 1:
        times["geometric mean"] = {
            n: statistics.geometric_mean(row[n] for row in times.values()) for n in names
        }

    def cell(row: dict[str, float], name: str) -> str:
        ours = name.removeprefix("MLIR, ")
        return f"{row[name] * 1e3:.1f}" + ("" if ours == name else f" ({row[name] / row[ours]:.1f}x)")

    rows = [[graph, *(cell(row, name) for name in names)] for graph, row in times.items()]
    print_table(title, ["graph", *names], rows)


def _measure(contest: Contest, model: Path, effort: Effort) -> dict[str, float]:
    ours = {
        "generated": measure.apply("builtin", model, effort.scratch / "generated.onnx", contest.program),
        "interpreted": measure.apply(contest.rules, model, effort.scratch / "interpreted.onnx"),
    }
    trials = {
        (name, ""): partial(measure.phase_seconds, command, "rewrite") for name, command in ours.items()
    }
    theirs = []
    if not effort.is_small:
        source = effort.scratch / "graph.mlir"
        source.write_text(mlir_text.of_onnx(model))
        for name, patterns in contest.rivals.items():
            for order in ORDERS:
                theirs.append(effort.scratch / f"{name}.{order}.mlir")
                command: measure.Command = [mlir.rewriter(), source, theirs[-1], order, patterns]
                trials[f"MLIR, {name}", order] = partial(_printed_seconds, command)
    medians = measure.medians(trials, effort.runs)

    results = [Graph.load(Path(command[-1])) for command in ours.values()]
    results += [mlir_text.parse(path.read_text()) for path in theirs]
    if len({result.fingerprint() for result in results}) != 1:
        sys.exit(f"the results for {model.name} differ")
    # MLIR gets the better of its two orders.
    return {name: min(time for key, time in medians.items() if key[0] == name) for name, _ in medians}


def _printed_seconds(command: measure.Command) -> float:
    return float(measure.run(command).stdout)
