"""ONNX Runtime's basic optimizations as a command: ort_basic.py MODEL OUT"""

import sys

import onnxruntime as ort

model, out = sys.argv[1:]
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
options.optimized_model_filepath = out
ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
