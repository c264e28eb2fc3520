"""ONNX Runtime's basic optimizations as a command: ort_basic.py MODEL OUT

Prints the seconds from load to save."""

import sys
import time

import onnxruntime as ort

model, out = sys.argv[1:]
start = time.perf_counter()
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
options.optimized_model_filepath = out
ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
print(time.perf_counter() - start)
