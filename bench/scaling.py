"""Time and memory against the size of the graph, with all shipped rules."""

from __future__ import annotations

from functools import partial

from scripts.dev.paths import BUILD

from . import graphs, measure, plot
from .measure import Effort
from .table import print_table

FAMILIES = {"chain": graphs.chain, "wide fan-out": graphs.fan_out, "transformer layers": graphs.transformer}
PLOT = BUILD / "scaling.svg"


def run(effort: Effort) -> None:
    sizes = [100, 1_000] if effort.is_small else [1_000, 10_000, 100_000, 1_000_000]
    small, large = sizes[-2:]
    curves, rows = {}, []
    for name, family in FAMILIES.items():
        commands = {
            size: measure.apply("builtin", graphs.file_of(family, size), effort.scratch / "out.onnx")
            for size in sizes
        }
        memory = {size: measure.peak_bytes(commands[size]) for size in (small, large)}
        times = curves[name] = measure.medians(
            {size: partial(measure.seconds, command) for size, command in commands.items()}, effort.runs
        )
        growth = [f"{figure[large] / figure[small]:.1f}x" for figure in (times, memory)]
        rows.append(
            [name, f"{times[small]:.3f}", f"{times[large]:.3f}", *growth, f"{memory[large] / large:.0f}"]
        )
    header = ["graph", f"{small:,} nodes, s", f"{large:,} nodes, s", "time", "memory", "bytes a node"]
    print_table("Whole process, and its growth between two sizes", header, rows)
    PLOT.write_text(plot.log_log(curves, x_label="nodes", y_label="seconds"))
    print(f"\nThe plot is in {PLOT}")
