"""No check passes because its cases, its tools or its excuses are missing."""

import os
import shutil
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from command import RULES, saved

from scripts import mutate_rules
from scripts.dev.paths import ROOT, RULEC

HERE = Path(__file__).parent
ABSENT = {
    "mark": "@pytest.mark.skip(reason='why')\ndef test_it(): pass",
    "call": "def test_it(): pytest.skip('why')",
    "fixture": "@pytest.fixture\ndef tool(): pytest.skip('why')\ndef test_it(tool): pass",
    "module": "pytest.importorskip('no_such_module')",
    "no cases": "@pytest.mark.parametrize('case', [])\ndef test_it(case): pass",
    "expected failure": "@pytest.mark.xfail\ndef test_it(): assert False",
    "no models": "from command import models_in\n"
    "@pytest.mark.parametrize('model', ['own', *models_in(Path('absent'), '*')])\ndef test_it(model): pass",
}


def run_pytest(folder, test, *, ci, allowed=""):
    for name in ("conftest.py", "command.py"):
        shutil.copy(HERE / name, folder)
    saved(folder / "allowed_skips.txt", allowed)
    saved(folder / "test_other.py", "def test_other(): pass")
    saved(folder / "test_it.py", f"import pytest\nfrom pathlib import Path\n{test}\n")
    environment = os.environ | {"CI": "true" if ci else "", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "pytest", "-q"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("kind", ABSENT)
def test_a_skip_fails_in_ci_alone(kind, tmp_path):
    assert run_pytest(tmp_path, ABSENT[kind], ci=False).returncode == 0
    in_ci = run_pytest(tmp_path, ABSENT[kind], ci=True)
    assert in_ci.returncode != 0
    assert "is not in allowed_skips.txt" in in_ci.stdout


def test_a_listed_skip_passes(tmp_path):
    done = run_pytest(tmp_path, ABSENT["call"], ci=True, allowed="A reason.\n  test_it.py::test_it\n")
    assert done.returncode == 0
    assert "1 skipped" in done.stdout


@pytest.mark.parametrize("judge", ["judge_onnx", "judge_quantized"])
def test_a_judge_fails_without_models(judge, tmp_path):
    command = [sys.executable, "-m", f"scripts.{judge}", "cp {in} {out}", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode != 0
    assert "0 of 0 models hold" in done.stdout


def test_every_excuse_covers_a_mutant():
    labels = [each.full_label for path in RULES.glob("*/*.rules") for each in mutate_rules.mutants_of(path)]
    excuses = mutate_rules.correct_labels(mutate_rules.CORRECT)
    assert excuses
    assert [excuse for excuse in excuses if not any(fnmatchcase(label, excuse) for label in labels)] == []


@pytest.mark.parametrize(("excuses", "status"), [("", 0), ("A wrong reason.\n  negate: 0, x -> x, 0\n", 1)])
def test_an_excused_mutant_that_is_refuted_fails_the_run(excuses, status, tmp_path):
    folder = tmp_path / "rules" / "onnx"
    folder.mkdir(parents=True)
    rule = "rule negate {\n  before y = Sub(0, x)\n  after y = Neg(x)\n}\n"
    saved(folder / "negate.rules", f"dialect onnx\n\n{rule}")
    correct = saved(tmp_path / "correct.txt", excuses)
    command = [sys.executable, mutate_rules.__file__, folder, "--correct", correct, "--rulec", RULEC]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    assert ("is said to be correct" in done.stderr) == bool(status)
