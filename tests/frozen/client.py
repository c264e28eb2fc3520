import sys
from pathlib import Path

import onnx
import rulec

THERE = "dialect onnx\nrule clip_for_relu { before y = Relu(x); after y = Clip(x, min = 0.0) }"
BACK = "dialect onnx\nrule back { before y = Clip(x, min = 0.0); after y = Relu(x) }"

there, again, stats = rulec.Stats(), rulec.Stats(), rulec.Stats()
model = rulec.apply(Path(sys.argv[1]).read_bytes(), rules=THERE, stats=there)
model = rulec.apply(onnx.load_from_string(model), rulec.Rules(BACK), stats=again)
print(there.rewrites["clip_for_relu"], again.rewrites["back"])

model = rulec.apply(model, "builtin", validate=True, stats=stats)
assert rulec.compare(sys.argv[1], model)
assert rulec.verify(BACK.replace("Relu", "Abs"), effort=10).verdicts == {"back": "refuted"}
print(model.graph.input[0].name, "shrank" if stats.nodes_after < stats.nodes_before else "stayed")
try:
    rulec.apply("missing.onnx")
except rulec.Error:
    print("refused")
