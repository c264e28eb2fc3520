"""The tour of the rule language that was written before its implementation."""

import re
import subprocess

import pytest

from scripts.dev.paths import RULEC, SHARED

TOUR = SHARED / "language" / "tour.rules"


@pytest.mark.skipif(not TOUR.exists(), reason=f"there is no {TOUR}")
def test_tour_passes():
    result = subprocess.run([RULEC, "--test", TOUR], check=True, stdout=subprocess.PIPE, text=True)
    assert re.search(r"[1-9]\d* passed, 0 failed", result.stdout)
