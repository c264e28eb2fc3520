"""Formatting, static checks and type checks. Any warning is a failure."""

from __future__ import annotations

import subprocess
from pathlib import Path

from . import build, tidy, venvs
from .paths import ROOT
from .process import ENVIRONMENT, output
from .programs import linter


def lint(given: list[Path], *, fix: bool) -> bool:
    """Checks the given files and folders, or the whole project. Every tool runs, also after one fails."""
    if given:
        build.configure()
    else:
        build.build()  # For the generated headers.
    files = _project_files(*given)
    cpp = [file for file in files if file.suffix in (".cpp", ".h")]
    python = [file for file in files if file.suffix == ".py" or file == ROOT / "dev"]
    verdicts = []
    if python:
        if fix:
            _passes(linter("ruff"), "check", "--quiet", "--fix-only", *python)
        verdicts.append(_passes(linter("ruff"), "format", "--quiet", *([] if fix else ["--diff"]), *python))
        verdicts.append(_passes(linter("ruff"), "check", "--quiet", *python))
    if typed := [file for file in python if ROOT / "tests" not in file.parents]:
        verdicts.append(_passes(venvs.tools(), "-m", "mypy", *typed))
    if cpp:
        verdicts.append(_passes(linter("clang-format"), "-i" if fix else "--dry-run", "--Werror", *cpp))
        verdicts.append(tidy.check(cpp, _project_files()))
    return all(verdicts)


def _project_files(*under: Path) -> list[Path]:
    """The files that Git tracks or would offer to add."""
    names = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *under)
    return [ROOT / name for name in names.split("\0") if (ROOT / name).is_file()]


def _passes(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, check=False).returncode == 0
