"""What the packages take from others besides linked code: ONNX Runtime, nanobind, and everybody's licence."""

from __future__ import annotations

import json
import shutil
import tempfile
from pathlib import Path

from . import conda, stamp, versions
from .paths import BUNDLED, CONDA_PREFIX, DEPS, tool
from .process import prepare

# The conda packages whose code is linked in. libprotobuf stands for the same release, built from source.
_LINKED = {
    "antlr-cpp-runtime": "antlr",
    "fmt": "fmt",
    "libprotobuf": "protobuf",
    "llvmdev": "llvm",
    "zlib": "zlib",
}
_LICENSES = BUNDLED / "licenses"


def ensure() -> None:
    conda.ensure()
    recipe = [*versions.BUNDLED, stamp.made_from(CONDA_PREFIX), Path(__file__).read_text()]
    stamp.ensure(BUNDLED, recipe, "fetching ONNX Runtime, nanobind and licences", _fetch)


def _fetch() -> None:
    with tempfile.TemporaryDirectory(dir=DEPS) as name:
        wheels = Path(name)
        options = ["--quiet", "--no-deps", "--no-compile", "--target", name]
        prepare(tool("python"), "-m", "pip", "install", *options, *versions.BUNDLED)
        shutil.copytree(wheels / "nanobind", BUNDLED / "nanobind")
        _take_onnx_runtime(wheels / "onnxruntime")
        for project in ("nanobind", "onnx"):
            (folder,) = wheels.glob(f"{project}-*.dist-info/licenses")
            shutil.copytree(folder, _LICENSES / project)
    _take_conda_licenses()


def _take_onnx_runtime(package: Path) -> None:
    """PyPI's build, since conda-forge's needs a newer C++ library than many systems have."""
    (BUNDLED / "lib").mkdir()
    # Under a name of our own, so that the loader takes no other copy for it.
    (library,) = package.glob("capi/libonnxruntime.so.*")
    shutil.copy(library, BUNDLED / "lib" / "librulec_onnxruntime.so")
    (_LICENSES / "onnxruntime").mkdir(parents=True)
    for name in ("LICENSE", "ThirdPartyNotices.txt"):
        shutil.copy(package / name, _LICENSES / "onnxruntime")


def _take_conda_licenses() -> None:
    for record in (CONDA_PREFIX / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        if name := _LINKED.get(package["name"]):
            shutil.copytree(Path(package["extracted_package_dir"], "info", "licenses"), _LICENSES / name)
    shutil.copytree(CONDA_PREFIX / "share" / "licenses" / "libstdc++", _LICENSES / "libstdc++")
