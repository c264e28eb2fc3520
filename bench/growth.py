"""How the time grows from one size to ten times that, for each of the shapes in shapes.py."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from scripts.dev.paths import RULEC

from . import measure
from .measure import Command, Effort
from .shapes import SHAPES, Shape
from .table import print_table


def command_for(shape: Shape, size: int, folder: Path) -> Command:
    rules, graph = folder / f"{size}.rules", folder / f"{size}{shape.suffix}"
    if shape.rules:
        rules.write_text(shape.rules(size))
    if not shape.graph:
        return [RULEC, "--check", rules]
    graph.write_text(shape.graph(size))
    return measure.apply(rules if shape.rules else "builtin", graph, folder / f"out{shape.suffix}")


def run(effort: Effort) -> None:
    rows = []
    for name, shape in SHAPES.items():
        size = 20 if effort.is_small else shape.size
        trials = {
            each: partial(measure.cpu_seconds, command_for(shape, each, effort.scratch))
            for each in (size, 10 * size)
        }
        small, large = measure.medians(trials, effort.runs).values()
        rows.append([name, f"{size:,}", f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}x"])
    print_table(
        "CPU time of the whole process", ["shape", "size", "s", "ten times the size, s", "growth"], rows
    )
