"""`interrupted.py WORK` sends itself Ctrl-C during endless work, and then uses the model again."""

import os
import signal
import sys
import threading
import time

import onnx
import rulec

RELU = "g (float[2] x) => (float[2] y) { y = Relu(x) }"
LOOP = """g (float[2] x) => (float[2] y) <int64 n = {1000000000000000}, bool go = {1}> {
  r = Relu(x)
  y = Loop(n, go, r) <body = b (int64 i, bool c, float[2] v) => (bool d, float[2] w) {
    d = Identity(c) w = Sin(v) }> }"""
SOUND = "dialect onnx\nrule r { before y = Relu(x); after y = Max(x, 0.0) }"
CYCLE = SOUND + "\nrule back { before y = Max(x, 0.0); after y = Relu(x) }"
GUARD = SOUND.replace("after", "let xs = range(10 ** 6); when all(i + j >= 0 for i in xs for j in xs); after")
NO_LIMITS = {"rewrites": 2**40, "choices": 2**48}

WORK = {
    "rewriting": (RELU, lambda model: rulec.apply(model, CYCLE, output="out.onnx", limits=NO_LIMITS)),
    "guard": (RELU, lambda model: rulec.apply(model, GUARD, output="out.onnx", limits=NO_LIMITS)),
    "validation": (LOOP, lambda model: rulec.apply(model, SOUND, output="out.onnx", validate=True)),
    "comparison": (LOOP, lambda model: rulec.compare(model, model)),
}


def interrupt(start):
    """Once the process has worked for a while, and so from within the call."""
    while time.process_time() < start + 0.5:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)


text, work = WORK[sys.argv[1]]
model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["" : 17]>' + text)
original = model.SerializeToString()
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, args=[time.process_time()], daemon=True).start()
try:
    work(model)
except KeyboardInterrupt:
    assert model.SerializeToString() == original
    print(rulec.apply(model, SOUND).graph.node[0].op_type)
