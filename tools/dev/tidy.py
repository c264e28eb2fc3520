"""clang-tidy, in parallel, skipping each file that has passed before with the same inputs."""

from __future__ import annotations

import functools
import hashlib
import json
import re
import shlex
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .paths import BUILD, ROOT, tool
from .process import JOBS, announce, output

# One empty file for each digest that passed. A change of tool versions empties build/, and so this.
_PASSED = BUILD / "tidy-passed"
# The compiler judges warnings; the flags in the database are its own, not Clang's.
_COMMAND = [str(tool("clang-tidy")), "--quiet", "--extra-arg=-w"]
# Clang cannot read GCC's precompiled headers, and reading a source without shows what it fails to include.
_PRECOMPILED = re.compile(r"-Winvalid-pch|(-Xclang )?-include(-pch)? (-Xclang )?\S*cmake_pch\S*")
# A project of its own, which only the full benchmark can build.
_NEEDS_MLIR = ROOT / "bench" / "mlir"


@dataclass(frozen=True)
class Unit:
    """A source file, with all that decides what clang-tidy says about it."""

    source: Path
    flags: list[str]
    inputs: list[Path]

    def digest(self) -> str:
        contents = map(_file_digest, [ROOT / ".clang-tidy", *self.inputs])
        return hashlib.sha256("\n".join([*_COMMAND, *self.flags, *contents]).encode()).hexdigest()


def check(files: list[Path], project: list[Path]) -> bool:
    """Checks `files`. A header is checked as part of a source file of the `project` that includes it."""
    database = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): _PRECOMPILED.sub("", entry["command"]) for entry in database}
    files = [file for file in files if _NEEDS_MLIR not in file.parents]
    has_header = any(file.suffix == ".h" for file in files)
    sources = [file for file in (project if has_header else files) if file in commands]
    _PASSED.mkdir(exist_ok=True)
    with ThreadPoolExecutor(JOBS) as pool:
        units = pool.map(lambda source: _scan(source, commands[source]), sources)
        chosen, unbuilt = _cover(files, units)
        for file in unbuilt:
            announce(f"{file.relative_to(ROOT)} is not part of the build")
        return all(list(pool.map(_check_unit, chosen))) and not unbuilt


def _cover(files: list[Path], units: Iterable[Unit]) -> tuple[list[Unit], list[Path]]:
    """Few and light units that between them read all the files, and the files that no unit reads."""
    lightest_first = sorted(units, key=lambda unit: len(unit.inputs))
    chosen = [unit for unit in lightest_first if unit.source in files]
    unread = set(files).difference(*(unit.inputs for unit in chosen))
    for unit in lightest_first:
        if not unread.isdisjoint(unit.inputs):
            chosen.append(unit)
            unread.difference_update(unit.inputs)
    return chosen, sorted(unread)


def _scan(source: Path, command: str) -> Unit:
    compiler, *flags = shlex.split(command)
    flags = flags[: flags.index("-o")]
    rule = output(compiler, *flags, "-M", source, cwd=BUILD)
    _target, *inputs = shlex.split(rule.replace("\\\n", " "))
    return Unit(source, flags, [BUILD / name for name in inputs])


def _check_unit(unit: Unit) -> bool:
    mark = _PASSED / unit.digest()
    if mark.exists():
        return True
    announce(f"clang-tidy {unit.source.relative_to(ROOT)}")
    command = [*_COMMAND, str(unit.source), "--", *unit.flags]
    result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout + result.stderr, end="", flush=True)
        return False
    mark.touch()
    return True


@functools.cache
def _file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
