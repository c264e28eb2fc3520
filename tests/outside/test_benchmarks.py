"""Each benchmark runs, at a small size."""

import subprocess
import sys

from scripts.dev.paths import ROOT


def test_benchmarks_print_their_tables():
    tables = subprocess.check_output([sys.executable, "-m", "bench", "--small"], cwd=ROOT, text=True)
    for heading in (
        "Whole-process time",
        "Inference time",
        "bytes a node",
        "ten times the size",
        "1,000 rules",
        "interpreted",
        "anonymous",
    ):
        assert heading in tables
