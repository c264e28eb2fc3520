"""Writes docs/rules.md from the `///` comments in rules/: `python3 -m scripts.catalogue`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from scripts.dev.paths import ROOT

PAGE = ROOT / "docs" / "rules.md"

_HEAD = """\
# The shipped rules

`python3 -m scripts.catalogue` makes this page from the comments in [`rules/`](../rules).
`--disable NAME` turns off a rule or a pass, and `--enable NAME` turns on an optional one.
`--set NAME=VALUE` gives an option another value. A rule marked ≈ may change the last digits of floats.
"""
# `rulec --format` keeps items at the start of a line, and closes them there.
_ITEM = re.compile(
    r"^pass (\w+) optional\b|^pass \w+|((?:^///.*\n)*)^rule (\w+) \{$((?s:.*?))^\}$", re.MULTILINE
)

_OPTION = re.compile(r"((?:^///.*\n)*)^option (\w+): (.+?) = (.+)$", re.MULTILINE)


def _cell(comment: str) -> str:
    return " ".join(comment.replace("///", " ").split()).replace("|", "\\|")


def _option_rows(path: Path) -> Iterator[str]:
    for comment, name, kind, default in _OPTION.findall(path.read_text(encoding="utf-8")):
        yield f"| [`{name}`](../{path.relative_to(ROOT)}) | `{kind}` | `{default}` | {_cell(comment)} |\n"


def _rows(path: Path) -> Iterator[str]:
    optional_pass = None
    for item in _ITEM.finditer(path.read_text(encoding="utf-8")):
        pass_name, comment, name, body = item.groups()
        if not name:
            optional_pass = pass_name
            continue
        mark = " ≈" if "changes rounding" in body else ""
        switch = f" Needs `--enable {optional_pass}`." if optional_pass else ""
        yield f"| [`{name}`](../{path.relative_to(ROOT)}){mark} | {_cell(comment)}{switch} |\n"


def catalogue() -> str:
    page = _HEAD
    for folder in sorted((ROOT / "rules").iterdir()):
        if rows := "".join(row for path in sorted(folder.glob("*.rules")) for row in _rows(path)):
            page += f"\n## {folder.name}\n\n| Rule | Why |\n|---|---|\n{rows}"
        if rows := "".join(row for path in sorted(folder.glob("*.rules")) for row in _option_rows(path)):
            page += f"\n| Option | Type | Default | Meaning |\n|---|---|---|---|\n{rows}"
    return page


if __name__ == "__main__":
    PAGE.write_text(catalogue(), encoding="utf-8")
