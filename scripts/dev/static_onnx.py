"""ONNX and protobuf-lite, built from their makers' source packages."""

from __future__ import annotations

import tempfile
from pathlib import Path

from . import conda, stamp, versions
from .paths import DEPS, ONNX_PREFIX, ROOT, tool
from .process import JOBS, prepare

PROJECT = ROOT / "cmake" / "static_onnx"


def ensure() -> None:
    conda.ensure()
    recipe = [versions.ONNX_SOURCE, versions.PROTOBUF_SOURCE, (PROJECT / "CMakeLists.txt").read_text()]
    stamp.ensure(ONNX_PREFIX, recipe, "building ONNX and protobuf, which takes a minute or two", _build)


def _build() -> None:
    with tempfile.TemporaryDirectory(dir=DEPS) as name:
        scratch = Path(name)
        onnx = _fetch_source(versions.ONNX_SOURCE, scratch / "onnx")
        protobuf = _fetch_source(versions.PROTOBUF_SOURCE, scratch / "grpc") / "third_party/protobuf/src"
        tree = scratch / "build"
        sources = [f"-DONNX_SOURCE={onnx}", f"-DPROTOBUF_SOURCE={protobuf}"]
        prepare("cmake", "-S", PROJECT, "-B", tree, "-GNinja", "--install-prefix", ONNX_PREFIX, *sources)
        prepare("cmake", "--build", tree, "--target", "install", f"-j{JOBS}")


def _fetch_source(requirement: str, folder: Path) -> Path:
    folder.mkdir()
    constraint = folder / "constraint.txt"
    constraint.write_text(versions.SOURCE_BUILD_CONSTRAINT)
    name = requirement.partition("==")[0]
    options = ["--quiet", "--no-deps", f"--no-binary={name}", f"--build-constraint={constraint}"]
    prepare(tool("python"), "-m", "pip", "download", *options, "--dest", folder, requirement)
    (archive,) = folder.glob("*.tar.gz")
    prepare("cmake", "-E", "chdir", folder, "cmake", "-E", "tar", "xf", archive)
    return folder / archive.name.removesuffix(".tar.gz")
