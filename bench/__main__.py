"""Runs the named benchmarks, or all of them."""

import argparse

from . import whole_process

BENCHMARKS = {"whole_process": whole_process.run}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", choices=BENCHMARKS)
    parser.add_argument("--runs", type=int, default=5, help="timed runs behind each median (default: 5)")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for name in options.names or BENCHMARKS:
        BENCHMARKS[name](options.runs)


main()
