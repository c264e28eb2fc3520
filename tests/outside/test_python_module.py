"""A module with rulec's runtime in it shares a process with PyPI's torch, onnx and onnxruntime."""

import os
import subprocess

import pytest

from tools.dev.paths import BUILD, EXAMPLE_MODELS, ROOT

PEERS = ["torch", "onnx", "onnxruntime"]


@pytest.mark.parametrize(
    "order", [[*PEERS, "rulec_probe"], ["rulec_probe", *PEERS]], ids=["imported_last", "imported_first"]
)
def test_module_works_beside_its_peers(order):
    script = ROOT / "tests" / "python_module" / "use_together.py"
    subprocess.run(
        [os.environ["DEV_PYTHON"], ROOT / "dev", "torch", script, EXAMPLE_MODELS / "tiny_net.onnx", *order],
        env=os.environ | {"PYTHONPATH": str(BUILD / "tests" / "python_module")},
        check=True,
    )
