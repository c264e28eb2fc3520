"""What a user waits for: optimizing one model file from the command line, beside other optimizers."""

import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from tools.dev.paths import CORPUS, EXAMPLE_MODELS, ROOT, RULEC

from .measure import Command, Cost, measure
from .table import print_table

BASELINE = "builtin"
OPTIMIZERS: dict[str, Callable[[Path, Path], Command]] = {
    BASELINE: lambda model, out: [RULEC, "--apply", "builtin", model, "-o", out],
    "rules/": lambda model, out: [RULEC, "--apply", ROOT / "rules", model, "-o", out],
    "ONNX Runtime": lambda model, out: [sys.executable, Path(__file__).with_name("ort_basic.py"), model, out],
    "onnxslim": lambda model, out: [sys.executable, "-m", "onnxslim", model, out],
}


def run(runs: int) -> None:
    folder = CORPUS
    if not folder.is_dir():
        folder = EXAMPLE_MODELS
        print(f"There is no corpus in {CORPUS}, so these are the models of {folder}.")
    costs = {model.stem: _measure_all(model, runs) for model in sorted(folder.glob("*.onnx"))}
    _report(f"Whole-process time in ms, median of {runs}", costs, lambda cost: cost.seconds * 1e3)
    _report("Peak resident memory in MiB", costs, lambda cost: cost.peak_bytes / 2**20)


def _measure_all(model: Path, runs: int) -> dict[str, Cost]:
    print(f"measuring {model.name}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / model.name
        return {name: measure(command(model, out), runs) for name, command in OPTIMIZERS.items()}


def _report(title: str, costs: dict[str, dict[str, Cost]], figure: Callable[[Cost], float]) -> None:
    table = {model: {name: figure(cost) for name, cost in row.items()} for model, row in costs.items()}
    table["geometric mean"] = {
        name: statistics.geometric_mean(row[name] for row in table.values()) for name in OPTIMIZERS
    }
    rows = [[model, *(_cell(row, name) for name in OPTIMIZERS)] for model, row in table.items()]
    print_table(f"{title} (and as a multiple of {BASELINE})", ["model", *OPTIMIZERS], rows)


def _cell(row: dict[str, float], name: str) -> str:
    ratio = "" if name == BASELINE else f" ({row[name] / row[BASELINE]:.1f}x)"
    return f"{row[name]:.1f}{ratio}"
