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

original = Path(model).read_bytes()
optimized = modules["rulec"].apply(original, validate=True)
before, after = (modules["onnx"].load_from_string(data) for data in (original, optimized))
modules["onnx"].checker.check_model(after, full_check=True)
assert len(after.graph.node) < len(before.graph.node)

torch = modules["torch"]
feed = {"image": torch.ones(1, 3, 16, 16).numpy()}
expected, actual = (
    modules["onnxruntime"].InferenceSession(data).run(None, feed)[0] for data in (original, optimized)
)
torch.testing.assert_close(actual, expected)
