"""Includes follow the tree: a folder sees only siblings that its parent's CMakeLists.txt adds earlier."""

import re
from pathlib import PurePosixPath

import pytest

from scripts.dev.paths import ROOT

SOURCES = [
    PurePosixPath(path.relative_to(ROOT))
    for folder in ("runtime", "compiler", "api", "tools")
    for path in sorted((ROOT / folder).rglob("*"))
    if path.suffix in (".cpp", ".h", ".def")
]
PUBLIC_HEADERS = PurePosixPath("api/include")


def layers_in(folder):
    """From the lowest up. Empty for a folder that is one library, whose files may all see each other."""
    build_file = ROOT / folder / "CMakeLists.txt"
    text = build_file.read_text() if build_file.exists() else ""
    return re.findall(r"^\s*add_subdirectory\((\S+)\)", text, re.MULTILINE)


def may_include(source, header):
    if header.parts[0] == "rulec":
        return source.parts[0] in ("api", "tools")
    if PUBLIC_HEADERS in source.parents:
        return False
    depth = next(i for i, pair in enumerate(zip(source.parts, header.parts)) if pair[0] != pair[1])
    folder = PurePosixPath(*source.parts[:depth])
    own, other = source.parts[depth], header.parts[depth]
    if folder.name == "dialects":
        return other == "stack.h" or own == "registry"  # No stack sees another.
    if folder.parent.name == "dialects":
        return True  # A stack is one layer, however many libraries it is built as.
    layers = layers_in(folder)
    # What stands in a folder beside its layers puts them together.
    return layers.index(other) < layers.index(own) if {own, other} <= set(layers) else own not in layers


def includes_of(source, opening):
    names = re.findall(rf'^#include {opening}(.+/.+)[">]', (ROOT / source).read_text(), re.MULTILINE)
    return map(PurePosixPath, names)


def test_includes_point_down():
    pairs = [(source, header) for source in SOURCES for header in includes_of(source, '"')]
    assert pairs
    assert [pair for pair in pairs if not may_include(*pair)] == []


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("runtime/job/validate/a.cpp", "compiler/source/b.h"),
        ("runtime/ir/a.cpp", "runtime/engine/driver/b.h"),
        ("runtime/engine/rewrite/a.cpp", "runtime/engine/driver/b.h"),
        ("runtime/dialects/mnn/a.cpp", "runtime/dialects/onnx/b.h"),
        ("runtime/dialects/onnx/a.cpp", "runtime/dialects/mnn/b.h"),
        ("runtime/dialects/onnx/a.cpp", "runtime/dialects/registry/b.h"),
        ("compiler/check/a.cpp", "compiler/compile.h"),
        ("compiler/check/a.cpp", "rulec/model.h"),
        ("api/src/a.cpp", "tools/verify/b.h"),
        ("api/include/rulec/a.h", "runtime/ir/b.h"),
    ],
)
def test_an_include_that_points_up_is_caught(source, header):
    assert not may_include(PurePosixPath(source), PurePosixPath(header))


@pytest.mark.parametrize(
    ("library", "folder"), [("onnx", "runtime/dialects/onnx"), ("nanobind", "api/python")]
)
def test_a_library_is_seen_in_one_folder(library, folder):
    users = {
        source for source in SOURCES for header in includes_of(source, "<") if header.parts[0] == library
    }
    assert users
    assert [source for source in users if PurePosixPath(folder) not in source.parents] == []


def test_only_a_front_starts_from_the_default_limits():
    users = {source.parent for source in SOURCES if "Limits::defaults()" in (ROOT / source).read_text()}
    assert set(map(str, users)) == {"api/src", "compiler", "tools/command"}
