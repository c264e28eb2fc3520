"""In CI, a check that is skipped has failed, unless `allowed_skips.txt` says why it cannot run."""

import os
import tempfile
from pathlib import Path

import pytest

LINES = Path(__file__).with_name("allowed_skips.txt").read_text().splitlines()
ALLOWED = {line.strip() for line in LINES if line.startswith(" ")}


def pytest_configure(config):
    """The checks have their own cache of compiled rules, which starts empty."""
    cache = tempfile.TemporaryDirectory(prefix="rulec-cache-")
    config.add_cleanup(cache.cleanup)
    os.environ["RULEC_CACHE_DIR"] = cache.name


def pytest_generate_tests(metafunc):
    """A test of bodies has a case for each op; see bodies/harness.py."""
    if hasattr(metafunc.function, "ops"):
        metafunc.parametrize("op", sorted(metafunc.function.ops))


def fail_if_skipped(report):
    name = report.nodeid.removeprefix("tests/outside/")
    if report.skipped and os.environ.get("CI") and name not in ALLOWED:
        reason = vars(report).pop("wasxfail") if hasattr(report, "wasxfail") else report.longrepr[-1]
        report.outcome = "failed"
        report.longrepr = f"{name} did not run, and is not in allowed_skips.txt. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))
