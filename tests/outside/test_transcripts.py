"""The `console` blocks of the docs, the examples and tests/transcripts/ show what really happens.

A page runs in a folder of its own, with copies of `rules/` and `examples/`. A block whose first line is
`// NAME` is saved under that name. In an output, `...` stands for any text, and `[N]` is an exit status.
With RULEC_UPDATE_TRANSCRIPTS=1, outputs that differ are written into their pages.
"""

import os
import re
import shutil
import subprocess

import pytest

from scripts.dev.paths import CORPUS, ROOT, RULEC

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FOLDERS = [".", "docs", "examples", "tests/transcripts", "tests/frozen"]
PAGES = [
    page
    for folder in FOLDERS
    for page in sorted((ROOT / folder).glob("*.md"))
    if "```console" in page.read_text()
]


def output_of(command, folder):
    environment = os.environ | {"PATH": f"{RULEC.parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
    )
    output = re.sub(r"\b[\d.]+ m?s\b", "... ms", done.stdout)
    return output + (f"[{done.returncode}]\n" if done.returncode else "")


def agrees(expected, actual):
    pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n|\.\.\.", expected)))
    has_failed = re.compile(r"(?m)^\[\d+\]\n\Z").search
    return re.fullmatch(pattern, actual, re.DOTALL) and bool(has_failed(expected)) == bool(has_failed(actual))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page(page, tmp_path):
    text = page.read_text()
    for folder in ("rules", "examples", "tests/frozen"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    if "swin.onnx" in text:
        if not CORPUS.is_dir():
            pytest.skip(f"there is no model corpus in {CORPUS}")
        shutil.copy(CORPUS / "swin.onnx", tmp_path)

    def replay_step(step):
        actual = output_of(step[1], tmp_path)
        return step[0] if agrees(step[2], actual) else f"$ {step[1]}\n{actual}"

    def replay_block(block):
        if name := re.match(r"// ([\w/]+\.\w+)\n", block[2]):
            (tmp_path / name[1]).write_text(block[2])
        return STEP.sub(replay_step, block[0][:-3]) + "```" if block[1] == "console" else block[0]

    replayed = BLOCK.sub(replay_block, text)
    if os.environ.get("RULEC_UPDATE_TRANSCRIPTS"):
        page.write_text(replayed)
    assert replayed == text
