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
