"""The page that `--report` writes, as headless Chromium sees it."""

import os
import re
import subprocess

import onnx
import pytest
from command import TINY_NET, rulec, with_stats

from scripts.dev import debian, programs

HOSTILE = "</script><b>"

needs_chromium = pytest.mark.skipif(not debian.is_available(), reason="Chromium comes from Debian 12")


def write_report(folder, path):
    """`path` is where `dot` is looked for."""
    model = onnx.load(TINY_NET)
    for node in model.graph.node:
        node.name = HOSTILE
    onnx.save(model, folder / "<i>.onnx")
    arguments = ["--apply", "builtin", folder / "<i>.onnx", "--report", folder / "report.html"]
    return with_stats(folder, *arguments, env=os.environ | {"PATH": str(path)})


def rendered(page):
    command = [
        *programs.chromium(),
        "--no-sandbox",
        f"--user-data-dir={page.parent}",
        "--dump-dom",
        page.as_uri(),
    ]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


@needs_chromium
@pytest.mark.parametrize("has_dot", [True, False], ids=["drawn", "as_text"])
def test_names_stay_text(has_dot, tmp_path):
    stats = write_report(tmp_path, programs.dot().parent if has_dot else tmp_path)
    page = rendered(tmp_path / "report.html")
    assert "&lt;/script&gt;&lt;b&gt;" in page
    assert not re.search(r"<(script|b|i)\b", page)
    assert not re.search(r'(src|href)="[^#]', page)
    assert f"{stats['nodes_before']} → {stats['nodes_after']}" in page
    assert set(re.findall(r"<h3>(\w+)</h3>", page)) == set(stats["rewrites"])
    assert (page.count("<svg") >= len(stats["rewrites"])) == has_dot
    assert ("Matches are shown as text" in page) != has_dot


def test_the_report_changes_no_result(tmp_path):
    rulec("--apply", "builtin", TINY_NET, "-o", tmp_path / "a.onnx")
    rulec(
        "--apply", "builtin", TINY_NET, "-o", tmp_path / "b.onnx", "--report", tmp_path / "r.html", "--trace"
    )
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()
