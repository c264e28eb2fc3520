#!/usr/bin/env python3
"""Judge an ONNX optimizer from outside, with the onnx checker and ONNX Runtime.

    judge_onnx.py 'rulec --apply rules/ {in} -o {out}' PATH... [--max-ratio R]

PATH is a model (.onnx, .onnxtxt) or a folder of them. A result must be valid, keep the model's
interface and metadata, stay small and compute the same outputs. Inputs come from NAME.*.npz beside
the model, with edge cases cut from them, else from a seeded generator. Where best_peer.json lies
beside the model, node counts are compared with it; --max-ratio then demands that no model has more
nodes than the best peer leaves, and that the geometric mean of the ratios is at most R.
"""

from __future__ import annotations

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime as ort

Feed = dict[str, np.ndarray]

SYMBOL_SIZES = [(2,), (3,), (5,), (3, 5)] * 2
TIMEOUT_S = 60


def load(path: Path) -> onnx.ModelProto:
    return onnx.parser.parse_model(path.read_text()) if path.suffix == ".onnxtxt" else onnx.load(path)


def walk(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    for node in nodes:
        yield node
        for attribute in node.attribute:
            for graph in [attribute.g] if attribute.HasField("g") else attribute.graphs:
                yield from walk(graph.node)


def operations(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    """Every node but Constant, those of subgraphs and functions included."""
    bodies = (model.graph, *model.functions)
    return [node for body in bodies for node in walk(body.node) if node.op_type != "Constant"]


def inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """What a caller may feed. Before IR version 4, every weight had to be listed as an input too."""
    weights = {tensor.name for tensor in model.graph.initializer if model.ir_version < 4}
    return [value for value in model.graph.input if value.name not in weights]


def random_feeds(model: onnx.ModelProto) -> Iterator[Feed]:
    """Inputs that have a default are first left out, then overridden."""
    rng = np.random.default_rng(0)
    defaults = {tensor.name for tensor in model.graph.initializer}
    for left_out in (defaults, set()):
        for sizes in SYMBOL_SIZES:
            bound: dict[str, int] = {}
            feed = {}
            for value in inputs(model):
                tensor = value.type.tensor_type
                dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
                shape = [
                    dim.dim_value
                    if dim.HasField("dim_value")
                    else bound.setdefault(dim.dim_param, sizes[len(bound) % len(sizes)])
                    for dim in tensor.shape.dim
                ]
                data: np.ndarray
                if dtype.kind == "f":
                    data = rng.standard_normal(shape) * 3
                else:
                    data = rng.integers(0, 2 if dtype.kind == "b" else 4, shape)
                if value.name not in left_out:
                    feed[value.name] = np.asarray(data).astype(dtype)
            yield feed


def edge_feeds(model: onnx.ModelProto, feed: Feed) -> Iterator[Feed]:
    """A batch of one; for text also a single token, and rows that are padded on the left or wholly masked."""
    dims = {value.name: value.type.tensor_type.shape.dim for value in inputs(model)}

    def first_along(axes: range) -> Feed:
        def cut(name: str) -> tuple[slice, ...]:
            return tuple(
                slice(1 if axis in axes and dim.dim_param else None) for axis, dim in enumerate(dims[name])
            )

        return {name: np.asarray(data[cut(name)]) for name, data in feed.items()}

    yield first_along(range(1))
    if "attention_mask" in feed:
        yield first_along(range(2))
        mask = np.ones_like(feed["attention_mask"])
        mask[0, :2] = mask[1:] = 0
        yield feed | {"attention_mask": mask}


def feeds_for(path: Path, model: onnx.ModelProto) -> list[Feed]:
    stored = [dict(np.load(file)) for file in sorted(path.parent.glob(f"{path.stem}.*.npz"))]
    return [*stored, *edge_feeds(model, stored[-1])] if stored else list(random_feeds(model))


def run(model: onnx.ModelProto, feeds: list[Feed]) -> list[np.ndarray]:
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = ort.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return [output for feed in feeds for output in session.run(None, feed)]


def same_values(expected: np.ndarray, actual: np.ndarray) -> bool:
    if (expected.shape, expected.dtype) != (actual.shape, actual.dtype):
        return False
    if expected.dtype.kind != "f":
        return np.array_equal(expected, actual)
    tolerance = 2e-2 if expected.dtype == np.float16 else 1e-4
    scale = float(np.abs(expected[np.isfinite(expected)]).max(initial=1))
    return np.allclose(actual, expected, rtol=tolerance, atol=tolerance * scale, equal_nan=True)


def refines(old: onnx.TypeProto, new: onnx.TypeProto) -> bool:
    """The same dtype and rank, and each dim that was a number or a symbol is still that, or now a number."""
    a, b = old.tensor_type, new.tensor_type
    if a.elem_type != b.elem_type or (a.HasField("shape") and len(a.shape.dim) != len(b.shape.dim)):
        return False
    pairs = zip(a.shape.dim, b.shape.dim, strict=False)
    return all(x == y or not x.ListFields() or (x.dim_param and y.HasField("dim_value")) for x, y in pairs)


def renamed(before: onnx.ModelProto, after: onnx.ModelProto) -> bool:
    """Whether a node that kept its op, operands, results and attributes lost its name or metadata."""

    def labels(model: onnx.ModelProto) -> dict[str, str]:
        return {
            str((node.op_type, node.input, node.output, node.attribute)): str(
                (node.name, node.metadata_props)
            )
            for node in model.graph.node
            if node.op_type != "Constant"
        }

    old = labels(before)
    return any(old.get(node, label) != label for node, label in labels(after).items())


def faults(before: onnx.ModelProto, after: onnx.ModelProto, feeds: list[Feed]) -> Iterator[str]:
    for side, values in (("inputs", inputs), ("outputs", lambda model: model.graph.output)):
        old, new = ([value.name for value in values(model)] for model in (before, after))
        if old != new:
            yield f"{side} {old} became {new}"
    if [value.type for value in inputs(before)] != [value.type for value in inputs(after)]:
        yield "an input's type changed"
    if not all(
        refines(a.type, b.type) for a, b in zip(before.graph.output, after.graph.output, strict=False)
    ):
        yield "an output's type lost or changed something"
    if renamed(before, after):
        yield "an untouched node lost its name or metadata"
    for field in ("doc_string", "model_version", "metadata_props"):
        if getattr(before, field) != getattr(after, field):
            yield f"{field} changed"
    old_opsets = {opset.domain: opset.version for opset in before.opset_import}
    if any(old_opsets.get(opset.domain) != opset.version for opset in after.opset_import):
        yield "an opset was added or changed"
    if after.ByteSize() > 1.25 * before.ByteSize() + 65536:
        yield f"grew from {before.ByteSize()} to {after.ByteSize()} bytes"
    old_ops, new_ops = ({node.op_type for node in operations(model)} for model in (before, after))
    if "DequantizeLinear" in old_ops - new_ops:
        yield "quantized weights were expanded"
    pads = [
        a for node in operations(after) if node.op_type == "Conv" for a in node.attribute if a.name == "pads"
    ]
    if any(min(attribute.ints) < 0 for attribute in pads):  # The spec forbids it; the checker lets it pass.
        yield "Conv has negative pads"
    onnx.checker.check_model(after, full_check=True)
    if not all(same_values(*pair) for pair in zip(run(before, feeds), run(after, feeds), strict=True)):
        yield "outputs differ"


def optimize(command: str, model: onnx.ModelProto) -> onnx.ModelProto:
    with tempfile.TemporaryDirectory() as folder:
        source, target = f"{folder}/in.onnx", f"{folder}/out.onnx"
        onnx.save(model, source)
        words = [word.replace("{in}", source).replace("{out}", target) for word in shlex.split(command)]
        done = subprocess.run(words, capture_output=True, text=True, timeout=TIMEOUT_S)
        if done.returncode:
            raise RuntimeError(f"exit {done.returncode}: {done.stderr[-200:]}")
        return onnx.load(target)


def best_peer_nodes(path: Path) -> int | None:
    table = path.with_name("best_peer.json")
    return json.loads(table.read_text())[path.stem]["nodes"] if table.exists() else None


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command")
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--max-ratio", type=float)
    arguments = parser.parse_args()
    ort.set_default_logger_severity(4)

    paths = [
        p for given in arguments.paths for p in (sorted(given.glob("*.onnx*")) if given.is_dir() else [given])
    ]
    failed, ratios = 0, []
    for path in paths:
        before = load(path)
        feeds = feeds_for(path, before)
        row, found = f"{path.stem}: {len(operations(before))}", []
        try:
            after = optimize(arguments.command, before)
            nodes, peer = len(operations(after)), best_peer_nodes(path)
            row += f" -> {nodes} nodes"
            if peer:
                ratios.append(nodes / peer)
                row += f" (best peer {peer})"
                if arguments.max_ratio and nodes > peer:
                    found.append("more nodes than the best peer")
            for fault in faults(before, after, feeds):
                found.append(fault)
        except Exception as error:  # A crash or an invalid result is a verdict on this model.
            found.append(" ".join(str(error).split())[:200] or type(error).__name__)
        failed += bool(found)
        print(row, *(["FAILED:", "; ".join(found)] if found else []), flush=True)

    mean = statistics.geometric_mean(ratios) if ratios else None
    print(
        f"{len(paths) - failed} of {len(paths)} models hold"
        + (f"; {mean:.3f} x the best peer's nodes" if mean else "")
    )
    too_many = arguments.max_ratio and (mean is None or mean > arguments.max_ratio)
    return int(bool(failed or too_many or not paths))


if __name__ == "__main__":
    sys.exit(main())
