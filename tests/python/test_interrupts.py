"""Ctrl-C ends work that would otherwise never end."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).with_name("interrupted.py")


@pytest.mark.parametrize("work", ["rewriting", "guard", "validation", "comparison"])
def test_ctrl_c(work, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    done = subprocess.run(
        [sys.executable, SCRIPT, work], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, done.stderr) == ("Max\n", "")
    assert list(tmp_path.iterdir()) == []


def test_python_may_exit_during_a_call_on_another_thread():
    script = """
import threading, time, onnx.parser, rulec
head = '<ir_version: 8, opset_import: ["": 18]>'
model = onnx.parser.parse_model(head + "g (float[2] x) => (float[2] y) { y = Relu(x) }")
guard = "all(a + b >= 0 for a in range(10 ** 6) for b in range(10 ** 6))"
rules = f"dialect onnx\\nrule r {{ before y = Relu(x); when {guard}; after y = x }}"
options = {"limits": {"choices": 2**40}}
threading.Thread(target=rulec.apply, args=(model, rules), kwargs=options, daemon=True).start()
time.sleep(0.2)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
