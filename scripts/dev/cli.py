"""Sets up, builds and checks rulec. Each command first installs what it needs into .deps/."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import build, instrumented, lint, package, venvs
from .paths import BUILD, DIST
from .process import JOBS, announce, run


def _build(targets: list[str]) -> None:
    """[TARGET...]  build build/bin/rulec, optimized, or the given CMake targets"""
    if targets:
        build.build(*targets)
    else:
        build.refresh("rulec")


def _rulec(arguments: list[str]) -> None:
    """ARGS...  build rulec if it is out of date, and run it"""
    # The other program lacks `builtin`, so it does not depend on rules/, and editing a rule compiles no C++.
    needs_builtin = any(argument.rpartition("=")[2] == "builtin" for argument in arguments)
    program = "rulec" if needs_builtin else "rulec-bootstrap"
    build.refresh(program)
    os.execv(BUILD / "bin" / program, ["rulec", *arguments])


def _test(arguments: list[str]) -> None:
    """[CTEST_ARGS...]  build everything and run the tests"""
    build.build()
    run("ctest", "--preset", "release", f"-j{JOBS}", *arguments)


def _check(arguments: list[str]) -> None:
    """[PYTEST_ARGS...]  judge rulec from outside, with ONNX, ONNX Runtime and PyTorch"""
    build.build()
    run(venvs.tools(), "-m", "pytest", f"-n{JOBS}", "--dist=loadfile", *arguments)


def _sanitize(arguments: list[str]) -> None:
    """run the tests under AddressSanitizer and UndefinedBehaviorSanitizer"""
    argparse.ArgumentParser(prog="./dev sanitize").parse_args(arguments)
    instrumented.sanitize()


def _fuzz(arguments: list[str]) -> None:
    """[EXTENSION...]  fuzz the readers of these kinds of file, or of all"""
    parser = argparse.ArgumentParser(prog="./dev fuzz")
    parser.add_argument("extensions", nargs="*", metavar="EXTENSION", help=", ".join(instrumented.EXTENSIONS))
    parser.add_argument("--seconds", type=int, default=900, help="for each (default: 900)")
    options = parser.parse_args(arguments)
    if unknown := set(options.extensions).difference(instrumented.EXTENSIONS):
        parser.error(f"there is no target {unknown.pop()}")
    if not instrumented.fuzz(options.extensions or instrumented.EXTENSIONS, options.seconds):
        sys.exit(1)


def _coverage(arguments: list[str]) -> None:
    """measure which lines the tests run"""
    argparse.ArgumentParser(prog="./dev coverage").parse_args(arguments)
    instrumented.coverage()


def _lint(arguments: list[str]) -> None:
    """[--fix] [PATH...]  check formatting, style and types; --fix reformats"""
    parser = argparse.ArgumentParser(prog="./dev lint")
    parser.add_argument("--fix", action="store_true", help="reformat, and apply ruff's safe fixes")
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: the whole project")
    options = parser.parse_args(arguments)
    for path in options.paths:
        if not path.exists():
            parser.error(f"{path} does not exist")
    if not lint.lint([path.resolve() for path in options.paths], fix=options.fix):
        sys.exit("dev: lint failed")


def _package(arguments: list[str]) -> None:
    """[DIR]  leave a wheel and a tarball in DIR, by default a fresh dist/"""
    parser = argparse.ArgumentParser(prog="./dev package")
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: a fresh dist/")
    given = parser.parse_args(arguments).folder
    build.build("packaged")
    if not given:
        shutil.rmtree(DIST, ignore_errors=True)
    folder = (given or DIST).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print(package.tarball(folder))
    print(package.wheel(folder))


def _deps(arguments: list[str]) -> None:
    """install what a build needs, and build nothing"""
    argparse.ArgumentParser(prog="./dev deps").parse_args(arguments)
    build.install_dependencies()


def _bench(arguments: list[str]) -> None:
    """[--small] [NAME...]  run the benchmarks; --help lists them"""
    build.build("rulec", "rulec-ten", "rulec-typed")
    run(venvs.tools(), "-m", "bench", *arguments)


def _torch(arguments: list[str]) -> None:
    """ARGS...  run a Python that has PyTorch, ONNX and ONNX Runtime"""
    python = venvs.torch()
    os.execv(python, [str(python), *arguments])


_COMMANDS: dict[str, Callable[[list[str]], None]] = {
    "build": _build,
    "rulec": _rulec,
    "test": _test,
    "check": _check,
    "sanitize": _sanitize,
    "fuzz": _fuzz,
    "coverage": _coverage,
    "lint": _lint,
    "package": _package,
    "deps": _deps,
    "bench": _bench,
    "torch": _torch,
}


def _usage() -> str:
    lines = ["usage: ./dev COMMAND ...", "", __doc__, ""]
    for name, command in _COMMANDS.items():
        arguments, _, summary = str(command.__doc__).rpartition("  ")
        lines.append(f"  {name + ' ' + arguments:28}{summary}")
    return "\n".join(lines)


def main() -> int:
    # Not argparse: what follows the command belongs to another program, options and --help included.
    name, *arguments = sys.argv[1:] or [""]
    if name in ("-h", "--help"):
        print(_usage())
        return 0
    if name not in _COMMANDS:
        print(_usage(), file=sys.stderr)
        return 2
    try:
        _COMMANDS[name](arguments)
    except subprocess.CalledProcessError as error:
        announce(f"{Path(error.cmd[0]).name} failed with status {error.returncode}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
