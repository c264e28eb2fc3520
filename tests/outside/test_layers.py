"""Includes point down the table of folders in docs/architecture.md, and libraries stay where they belong."""

import re
from fnmatch import fnmatch

import pytest

from scripts.dev.paths import ROOT

ROWS = [
    re.findall(r"`([^`]+)`", cell)
    for cell in re.findall(r"^\| (`.*?) \|", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
]
SOURCES = [
    path.relative_to(ROOT).as_posix()
    for folder in ("api", "compiler", "include", "python", "runtime")
    for path in sorted((ROOT / folder).rglob("*"))
    if path.suffix in (".cpp", ".h")
]


def row_of(path):
    """The row and the folder that hold the file."""
    path = re.sub(r"^rulec/", "include/rulec/", path)
    for row, patterns in enumerate(ROWS):
        for pattern in patterns:
            folder = "/".join(path.split("/")[: pattern.rstrip("/").count("/") + 1])
            if fnmatch(folder, pattern.rstrip("/")):
                return row, pattern if "." in pattern else folder
    pytest.fail(f"{path} is in no row of the table")


def includes_of(source, opening):
    return re.findall(rf'^#include {opening}(.+/.+)[">]', (ROOT / source).read_text(), re.MULTILINE)


def test_includes_point_down():
    upward = [
        (source, header)
        for source in SOURCES
        for header in includes_of(source, '"')
        if row_of(header)[0] <= row_of(source)[0] and row_of(header) != row_of(source)
    ]
    assert upward == []


def test_only_the_onnx_format_sees_its_library():
    users = {
        source for source in SOURCES for header in includes_of(source, "<") if header.startswith("onnx/")
    }
    assert users
    assert [source for source in users if not source.startswith("runtime/dialects/onnx/")] == []
