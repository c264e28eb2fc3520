"""Models that are large in nodes, in weights, and in external data."""

from __future__ import annotations

import shutil
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
import onnx

from scripts.dev import venvs
from scripts.dev.paths import BUILD, EXAMPLE_MODELS, SHARED

from . import measure, peers
from .measure import Command, Effort
from .table import print_table

EXPORTER = SHARED / "tools" / "export_corpus.py"
EXPORTED = BUILD / "bench-models"
# Seconds. The peers are slow on many nodes, so each runs once, and is stopped after this long.
PATIENCE = 90.0


def run(effort: Effort) -> None:
    rows = [
        _many_nodes(_model("llama_deep", effort), effort),
        *_many_weights(_model("bert_base", effort), effort),
        _external_data(effort),
    ]
    print_table("Large models, with builtin", ["model", "rulec", "against", "ratio"], rows)


def _model(name: str, effort: Effort) -> Path:
    if effort.is_small or not EXPORTER.exists():
        print(f"tiny_net stands in for {name}, which {EXPORTER} makes for a full run")
        return EXAMPLE_MODELS / "tiny_net.onnx"
    path = EXPORTED / f"{name}.onnx"
    if not path.exists():
        measure.run([venvs.exporters(), EXPORTER, EXPORTED, name])
    return path


def _seconds_or_patience(command: Command) -> float:
    start = time.perf_counter()
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return PATIENCE
    return time.perf_counter() - start


def _many_nodes(model: Path, effort: Effort) -> list[str]:
    out = effort.scratch / "out.onnx"
    ours = statistics.median(
        measure.seconds(measure.apply("builtin", model, out)) for _ in range(effort.runs)
    )
    theirs = {peer: _seconds_or_patience(peers.command(peer, model, out)) for peer in peers.NAMES}
    fastest = min(theirs, key=theirs.__getitem__)
    others = ", ".join(f"{name} {'over ' * (took == PATIENCE)}{took:.1f} s" for name, took in theirs.items())
    return [model.stem, f"{ours:.3f} s", others, f"{theirs[fastest] / ours:.0f}x faster than {fastest}"]


def _many_weights(model: Path, effort: Effort) -> list[list[str]]:
    out = effort.scratch / "out.onnx"

    def into_new_file(command: Command) -> float:
        return measure.into_new_file(out, partial(measure.seconds, command))

    commands: dict[str, Command] = {
        "cp": ["cp", "--reflink=never", model, out],
        "all rules": measure.apply("builtin", model, out),
        # The rules that join or scale its matrices are among these.
        "same weights": [*measure.apply("builtin", model, out), "--disable=rounding"],
    }
    times = measure.medians({name: partial(into_new_file, c) for name, c in commands.items()}, effort.runs)
    synced = "cp and sync"
    replacing: dict[str, Command] = {
        synced: ["sh", "-c", 'cp --reflink=never "$0" "$1" && sync "$1"', model, out],
        "same weights, over an existing file": commands["same weights"],
    }
    over = measure.medians({name: partial(measure.seconds, c) for name, c in replacing.items()}, effort.runs)
    return [*_against("cp", times, model), *_against(synced, over, model)]


def _against(baseline: str, times: dict[str, float], model: Path) -> list[list[str]]:
    copy = times[baseline]
    return [
        [f"{model.stem}, {name}", f"{took:.3f} s", f"{baseline} {copy:.3f} s", f"{took / copy:.2f}x the time"]
        for name, took in times.items()
        if name != baseline
    ]


def _external_data(effort: Effort) -> list[str]:
    folder = effort.scratch / "external"
    model, size = _write_stack_of_matmuls(folder, width=64 if effort.is_small else 4096, depth=34)
    peak = measure.peak_anonymous_bytes(measure.apply("builtin", model, effort.scratch / "stack.onnx"))
    shutil.rmtree(folder)
    return [
        "external data",
        f"{peak / 1e6:.0f} MB anonymous",
        f"{size / 1e6:.0f} MB",
        f"{peak / size:.3f} of it",
    ]


def _write_stack_of_matmuls(folder: Path, *, width: int, depth: int) -> tuple[Path, int]:
    """Each has an Identity to drop. One reads its weight through a Transpose, which is folded."""
    folder.mkdir()
    weight = np.random.default_rng(0).standard_normal((width, width), dtype=np.float32)
    nodes, weights = [onnx.helper.make_node("Transpose", ["w0"], ["turned"])], []
    with (folder / "weights.data").open("wb") as data:
        for layer in range(depth):
            stored = onnx.TensorProto(name=f"w{layer}", dims=weight.shape, data_type=onnx.TensorProto.FLOAT)
            stored.data_location = onnx.TensorProto.EXTERNAL
            for key, value in (
                ("location", "weights.data"),
                ("offset", data.tell()),
                ("length", weight.nbytes),
            ):
                stored.external_data.add(key=key, value=str(value))
            (weight + layer).tofile(data)
            weights.append(stored)
            operands = [f"x{layer}", stored.name if layer else "turned"]
            nodes.append(onnx.helper.make_node("MatMul", operands, [f"y{layer}"]))
            nodes.append(onnx.helper.make_node("Identity", [f"y{layer}"], [f"x{layer + 1}"]))
    first, last = (
        [onnx.helper.make_tensor_value_info(f"x{layer}", onnx.TensorProto.FLOAT, ["batch", width])]
        for layer in (0, depth)
    )
    graph = onnx.helper.make_graph(nodes, "stack", first, last, weights)
    path = folder / "stack.onnx"
    onnx.save(onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 21)]), path)
    return path, depth * weight.nbytes
