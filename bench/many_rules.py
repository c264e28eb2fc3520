"""What rules cost that do not fire: ten that do, alone and among 990 others with the same root ops."""

from __future__ import annotations

import shutil
import sys
from functools import partial

from scripts.dev import build
from scripts.dev.paths import BUILD

from . import decoys, graphs, measure
from .against_mlir import TEN
from .measure import Effort
from .table import print_table

# Where bench/CMakeLists.txt looks for them.
THOUSAND_RULES = BUILD / "bench" / "thousand"
WITH_THOUSAND_RULES = BUILD / "bin" / "rulec-thousand"


def run(effort: Effort) -> None:
    THOUSAND_RULES.mkdir(exist_ok=True)
    shutil.copy(TEN.rules, THOUSAND_RULES)
    (THOUSAND_RULES / "decoys.rules").write_text(decoys.rules())
    back_ends = {"interpreted": (partial(measure.apply, TEN.rules), partial(measure.apply, THOUSAND_RULES))}
    if not effort.is_small:
        build.build(WITH_THOUSAND_RULES.name)
        back_ends["generated"] = (
            partial(measure.apply, "builtin", program=TEN.program),
            partial(measure.apply, "builtin", program=WITH_THOUSAND_RULES),
        )

    nodes = 1_000 if effort.is_small else 100_000
    outs = [effort.scratch / "ten.onnx", effort.scratch / "thousand.onnx"]
    rows = []
    for graph, family in TEN.families.items():
        model = graphs.file_of(family, nodes)
        for back_end, commands in back_ends.items():
            trials = {
                out: partial(measure.phase_seconds, command(model, out), "rewrite")
                for command, out in zip(commands, outs)
            }
            ten, thousand = measure.medians(trials, effort.runs).values()
            if outs[0].read_bytes() != outs[1].read_bytes():
                sys.exit(f"a decoy fired on {model.name}")
            times = [f"{ten * 1e3:.1f}", f"{thousand * 1e3:.1f} ({thousand / ten:.1f}x)"]
            rows.append([f"{graph}, {back_end}", *times, f"{(thousand - ten) * 1e9 / nodes:.0f}"])
    header = ["graph", "10 rules", "1,000 rules", "the 990, in ns a node"]
    print_table(f"Rewriting {nodes:,} nodes, in ms", header, rows)
