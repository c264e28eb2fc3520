"""The docs are complete and hang together. test_transcripts.py runs their commands."""

import re
import subprocess

from command import RULES, rulec

from scripts import catalogue
from scripts.dev.paths import ROOT

PAGES = [page for pattern in ("*.md", "docs/*.md", "examples/**/*.md") for page in sorted(ROOT.glob(pattern))]


def test_the_catalogue_is_current_and_complete():
    page = catalogue.PAGE.read_text()
    assert page == catalogue.catalogue()
    listed = re.findall(r"^  (\w+)", rulec("--list", RULES).stdout, re.MULTILINE)
    assert set(re.findall(r"^\| \[`(\w+)`", page, re.MULTILINE)) == set(listed)


def test_every_flag_is_described():
    manual = "".join(page.read_text() for page in PAGES)
    modes = re.findall(r"^  (--[\w-]+)", rulec("--help").stdout, re.MULTILINE)
    flags = {flag for mode in modes for flag in re.findall(r"--[\w-]+", rulec("--help", mode).stdout)}
    assert len(flags) > len(modes)
    assert {flag for flag in flags if not re.search(rf"{flag}(?![\w-])", manual)} == set()


def test_dev_lists_every_command_that_the_pages_use():
    usage = subprocess.run([ROOT / "dev", "--help"], capture_output=True, text=True, check=True).stdout
    used = {name for page in PAGES for name in re.findall(r"\./dev (\w+)", page.read_text())}
    assert {"test", "sanitize"} <= used <= set(re.findall(r"^  (\w+)", usage, re.MULTILINE))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((page.name, name, anchor))
    assert broken == []


def test_the_cpp_for_users_comes_from_examples_that_run():
    programs = "".join("".join(path.read_text().split()) for path in ROOT.glob("examples/*/*.cpp"))
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("embedding.md", "limits.md"))
    blocks = re.findall(r"(?s)```cpp\n(.*?)```", manual)
    assert blocks
    assert [block for block in blocks if "".join(block.split()) not in programs] == []
