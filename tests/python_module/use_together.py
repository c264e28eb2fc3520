"""use_together.py MODEL MODULE...: imports the modules in that order, then has each do real work."""

import importlib
import sys
from pathlib import Path

model, *names = sys.argv[1:]
modules = {name: importlib.import_module(name) for name in names}

# A newer C++ library from a conda prefix would hide a symbol that the system's one lacks.
maps = Path("/proc/self/maps").read_text().splitlines()
(libstdcxx,) = {Path(line.split(maxsplit=5)[-1]) for line in maps if "/libstdc++.so" in line}
assert ".deps" not in libstdcxx.parts, libstdcxx

proto = modules["onnx"].load(model)
modules["onnx"].checker.check_model(proto, full_check=True)
image = modules["torch"].ones(1, 3, 16, 16).numpy()
(logits,) = modules["onnxruntime"].InferenceSession(model).run(None, {"image": image})
assert logits.shape == (1, 10)
assert modules["rulec_probe"].count_nodes(model) == len(proto.graph.node)
