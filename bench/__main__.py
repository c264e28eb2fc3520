"""Runs the named benchmarks, or all of them."""

import argparse
import os
import tempfile
from pathlib import Path

from scripts.dev.paths import BUILD

from . import against_mlir, growth, large_models, many_rules, quality, scaling, whole_process
from .measure import Effort

BENCHMARKS = {
    "whole_process": whole_process.run,
    "quality": quality.run,
    "scaling": scaling.run,
    "growth": growth.run,
    "many_rules": many_rules.run,
    "against_mlir": against_mlir.run,
    "large_models": large_models.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", choices=BENCHMARKS)
    parser.add_argument("--runs", type=int, default=5, help="timed runs behind each median (default: 5)")
    parser.add_argument("--small", action="store_true", help="only show that they work, on small inputs")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for name in options.names or BENCHMARKS:
        with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
            os.environ["RULEC_CACHE_DIR"] = f"{scratch}/cache"
            BENCHMARKS[name](Effort(1 if options.small else options.runs, options.small, Path(scratch)))


main()
