#!/usr/bin/env python3
"""Check that an ONNX optimizer's result survives the usual next step, ONNX Runtime's quantizer.

    python -m scripts.judge_quantized 'rulec --apply builtin {in} -o {out}' PATH...

Wherever the original gets through `quant_pre_process` and `quantize_dynamic`, or through the second
alone, the result must too, and end about as close to the float model. The second test is fair only
where the quantizer can reach the original's weights, as in `tests/quantized_next`.
"""

from __future__ import annotations

import argparse
import contextlib
import logging
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnxruntime.quantization import QuantType, quant_pre_process, quantize_dynamic

from scripts import judge_onnx as judge


def quantized(model: onnx.ModelProto, preprocess: bool) -> onnx.ModelProto:
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
    ):  # A failed step leaves files behind.
        onnx.save(model, "float.onnx")
        if preprocess:
            quant_pre_process("float.onnx", "float.onnx", auto_merge=True)
        quantize_dynamic("float.onnx", "small.onnx", weight_type=QuantType.QUInt8)
        return onnx.load("small.onnx")


def faults(before: onnx.ModelProto, after: onnx.ModelProto, feeds: list[judge.Feed]) -> Iterator[str]:
    exact = judge.run(before, feeds)

    def error(model: onnx.ModelProto, preprocess: bool) -> float:
        results = judge.run(quantized(model, preprocess), feeds)
        return max(
            float(np.linalg.norm(a - b) / np.linalg.norm(a))
            for a, b in zip(exact, results, strict=True)
            if a.any()
        )

    for preprocess, steps in ((False, "quantizing"), (True, "preprocessing and quantizing")):
        try:
            allowed = error(before, preprocess)
        except Exception:  # The original does not get through either.
            continue
        try:
            if (found := error(after, preprocess)) > 1.3 * allowed + 0.01:
                yield f"{steps} errs by {found:.3f}, and by {allowed:.3f} on the original"
        except Exception as failure:
            yield f"{steps} fails with {type(failure).__name__}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command")
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    logging.disable(logging.CRITICAL)
    ort.set_default_logger_severity(4)

    paths = [
        p for given in arguments.paths for p in (sorted(given.glob("*.onnx*")) if given.is_dir() else [given])
    ]
    failed = 0
    for path in paths:
        before = judge.load(path)
        found = list(
            faults(before, judge.optimize(arguments.command, before), judge.feeds_for(path, before)[:2])
        )
        failed += bool(found)
        print(f"{path.stem}:", "FAILED: " + "; ".join(found) if found else "holds", flush=True)
    print(f"{len(paths) - failed} of {len(paths)} models hold")
    return int(bool(failed or not paths))


if __name__ == "__main__":
    sys.exit(main())
