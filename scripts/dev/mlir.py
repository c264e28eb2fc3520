"""MLIR, which only a benchmark needs, and the program that it times."""

from __future__ import annotations

import functools
from pathlib import Path

from . import conda, versions
from .paths import BUILD, DEPS, ROOT
from .process import prepare


@functools.cache
def rewriter() -> Path:
    prefix, tree = DEPS / "mlir", BUILD / "mlir"
    conda.ensure_prefix(prefix, versions.MLIR, "installing MLIR from conda-forge")
    options = ["-GNinja", "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={prefix}"]
    prepare("cmake", "-S", ROOT / "bench" / "mlir", "-B", tree, *options)
    prepare("cmake", "--build", tree)
    return tree / "mlir_rewriter"
