"""Writes the graph of a TFLite model as Arm NN has optimized it: `armnn_oracle.py BACKENDS MODEL DOT`."""

import sys

import pyarmnn

backends, model, dot = sys.argv[1:]
options = pyarmnn.CreationOptions()
options.m_DynamicBackendsPath = backends
runtime = pyarmnn.IRuntime(options)
parser = pyarmnn.ITfLiteParser()
network = parser.CreateNetworkFromBinaryFile(model)
optimized, _ = pyarmnn.Optimize(
    network, [pyarmnn.BackendId("CpuRef")], runtime.GetDeviceSpec(), pyarmnn.OptimizerOptions()
)
optimized.SerializeToDot(dot)
