"""Rewriting alone, beside MLIR's greedy driver: the same ten rules on the same graphs, to the same result."""

from __future__ import annotations

import re
import statistics
import sys
from functools import partial
from pathlib import Path

from scripts.dev import mlir
from scripts.dev.paths import BUILD, ROOT

from . import graphs, measure
from .graphs import Graph, Op
from .measure import Effort
from .table import print_table

TEN_RULES = ROOT / "bench" / "rules" / "ten.rules"
WITH_TEN_RULES = BUILD / "bin" / "rulec-ten"
FAMILIES = {"chain": graphs.chain, "wide fan-out": graphs.fan_out, "layers": graphs.plain_layers}
# Each of our back ends, with the arguments that choose its counterpart.
RIVALS = {"generated": [], "interpreted": [ROOT / "bench" / "mlir" / "ten.pdl.mlir"]}
ORDERS = ("top-down", "bottom-up")
_TYPE = "tensor<8x8x8xf32>"


def run(effort: Effort) -> None:
    nodes = 1_000 if effort.is_small else 100_000
    times = {name: _measure(graphs.file_of(family, nodes), effort) for name, family in FAMILIES.items()}
    names = list(times["chain"])
    times["geometric mean"] = {n: statistics.geometric_mean(row[n] for row in times.values()) for n in names}

    def cell(row: dict[str, float], name: str) -> str:
        ours = name.removeprefix("MLIR, ")
        return f"{row[name] * 1e3:.1f}" + ("" if ours == name else f" ({row[name] / row[ours]:.1f}x)")

    rows = [[graph, *(cell(row, name) for name in names)] for graph, row in times.items()]
    print_table(f"Rewriting {nodes:,} nodes, in ms", ["graph", *names], rows)


def _measure(model: Path, effort: Effort) -> dict[str, float]:
    ours = {
        "generated": measure.apply("builtin", model, effort.scratch / "generated.onnx", WITH_TEN_RULES),
        "interpreted": measure.apply(TEN_RULES, model, effort.scratch / "interpreted.onnx"),
    }
    trials = {
        (name, ""): partial(measure.phase_seconds, command, "rewrite") for name, command in ours.items()
    }
    if not effort.is_small:
        source = effort.scratch / "graph.mlir"
        source.write_text(_to_mlir(Graph.load(model)))
        for name, extra in RIVALS.items():
            for order in ORDERS:
                out = effort.scratch / f"{name}.{order}.mlir"
                command: measure.Command = [mlir.rewriter(), source, out, order, *extra]
                trials[f"MLIR, {name}", order] = partial(_printed_seconds, command)
    medians = measure.medians(trials, effort.runs)

    results = [Graph.load(Path(command[-1])) for command in ours.values()]
    results += [_from_mlir(path.read_text()) for path in effort.scratch.glob("*.*.mlir")]
    if len({result.fingerprint() for result in results}) != 1:
        sys.exit(f"the results for {model.name} differ")
    # MLIR gets the better of its two orders.
    return {name: min(time for key, time in medians.items() if key[0] == name) for name, _ in medians}


def _printed_seconds(command: measure.Command) -> float:
    return float(measure.run(command).stdout)


def _to_mlir(graph: Graph) -> str:
    lines = [f'"host.graph"() ({{\n^entry(%x: {_TYPE}):']
    for op in graph.ops:
        perm = "".join(f" {{perm = array<i64: {str(axes)[1:-1]}>}}" for axes in op.attributes.values())
        operands = ", ".join(f"%{name}" for name in op.operands)
        types = ", ".join([_TYPE] * len(op.operands))
        lines.append(f'%{op.result} = "net.{op.kind}"({operands}){perm} : ({types}) -> {_TYPE}')
    lines.append(f'"host.return"(%{graph.ops[-1].result}) : ({_TYPE}) -> ()\n}}) : () -> ()')
    return "\n".join(lines)


def _from_mlir(text: str) -> Graph:
    found = re.findall(r'(%\w+) = "net\.(\w+)"\((.*?)\)(?: \{perm = array<i64: (.*?)>\})?', text)
    return Graph(
        ops=[
            Op(
                kind,
                tuple(operands.split(", ")),
                result,
                {"perm": tuple(map(int, perm.split(",")))} if perm else {},
            )
            for result, kind, operands, perm in found
        ]
    )
