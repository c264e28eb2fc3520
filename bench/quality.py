"""What each optimizer makes of a model: its nodes and bytes, and how ONNX Runtime loads and runs it."""

from __future__ import annotations

import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import onnx
import onnxruntime as ort

from scripts import judge_onnx

from . import measure, peers
from .measure import Effort
from .table import print_table

ORIGINAL, OURS = "original", "rulec"
LEVELS = {
    "off": ort.GraphOptimizationLevel.ORT_DISABLE_ALL,
    "on": ort.GraphOptimizationLevel.ORT_ENABLE_ALL,
}
# An inference takes a millisecond or so, and is that much noisier than a whole process.
INFERENCES_PER_RUN = 20

Row = dict[str, float]


def run(effort: Effort) -> None:
    tables: dict[str, dict[str, Row]] = {}
    for model in measure.models(effort):
        for title, row in _figures(_results(model, effort.scratch), effort.runs).items():
            tables.setdefault(title, {})[model.stem] = row
    for title, table in tables.items():
        _report(title, table)


def _results(model: Path, scratch: Path) -> dict[str, Path]:
    """A peer that fails is left out."""
    results = {ORIGINAL: model, OURS: scratch / "ours.onnx"}
    measure.run(measure.apply("builtin", model, results[OURS]))
    for peer in peers.NAMES:
        out = scratch / f"{peer}.onnx"
        if subprocess.run(peers.command(peer, model, out), capture_output=True, check=False).returncode == 0:
            results[peer] = out
    return results


def _figures(results: dict[str, Path], runs: int) -> dict[str, Row]:
    feed = judge_onnx.feeds_for(results[ORIGINAL], onnx.load(results[ORIGINAL]))[0]
    figures: dict[str, Row] = {
        "Nodes": {name: len(judge_onnx.operations(onnx.load(path))) for name, path in results.items()},
        "File size in kB": {name: path.stat().st_size / 1e3 for name, path in results.items()},
    }
    loads = {name: partial(_milliseconds, partial(_session, path, "on")) for name, path in results.items()}
    figures["Load time in ms"] = measure.medians(loads, runs)
    for level in LEVELS:
        trials = {
            name: partial(_milliseconds, partial(_session(path, level).run, None, feed))
            for name, path in results.items()
        }
        title = f"Inference time in ms, ONNX Runtime's own optimizations {level}"
        figures[title] = measure.medians(trials, runs * INFERENCES_PER_RUN)
    return figures


def _session(path: Path, level: str) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.graph_optimization_level = LEVELS[level]
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1e3


def _report(title: str, table: dict[str, Row]) -> None:
    names = [ORIGINAL, OURS, *peers.NAMES]

    def cell(figure: float | None) -> str:
        return "fails" if figure is None else f"{figure:.0f}" if figure >= 20 else f"{figure:.3g}"

    def share(name: str) -> str:
        ratios = [row[name] / row[ORIGINAL] for row in table.values() if name in row]
        return f"{statistics.geometric_mean(ratios):.2f}" if ratios else ""

    rows = [[model, *(cell(row.get(name)) for name in names)] for model, row in table.items()]
    print_table(title, ["model", *names], [*rows, ["of the original", *map(share, names)]])
