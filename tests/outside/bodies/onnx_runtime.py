"""Runs ONNX files as they are written."""

import sys

import batch
import onnxruntime


def run_all(jobs):
    """For each `(model, feeds)`, the list of outputs or a `RuntimeError`."""
    return batch.run(sys.executable, "onnx_runtime.run", jobs)


def run(model, feeds):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]).run(None, feeds)
