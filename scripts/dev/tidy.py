"""clang-tidy, in parallel, skipping each folder that has passed before with the same inputs."""

from __future__ import annotations

import functools
import hashlib
import json
import re
import shlex
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import versions
from .paths import BUILD, ROOT
from .process import JOBS, announce, output
from .programs import linter

# One empty file for each digest that passed.
_PASSED = BUILD / "tidy-passed"
# The compiler judges warnings; the flags in the database are its own, not Clang's.
_OPTIONS = ["--quiet", "--extra-arg=-w"]
# Clang cannot read GCC's precompiled headers.
_PRECOMPILED = re.compile(r"-Winvalid-pch|(-Xclang )?-include(-pch)? (-Xclang )?\S*cmake_pch\S*")
# Any change to a macro makes readability-duplicate-include start afresh.
_SEPARATOR = "#undef RULEC_END_OF_SOURCE\n"
# A project of its own, which only the full benchmark can build.
_NEEDS_MLIR = ROOT / "bench" / "mlir"
_TARGET = re.compile(r"([^/]+)\.dir/")
_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    """A source file, and the files that it reads."""

    source: Path
    target: str
    # The build's own, without the files to read and write.
    command: list[str]
    # The same for Clang.
    flags: list[str]
    inputs: list[Path]


# The units of one folder and target, whose headers take longer to parse than they do. What clang-tidy says
# about one depends on those before it, so a batch is always checked whole and in one order.
Batch = list[Unit]


def check(files: list[Path], project: list[Path]) -> bool:
    """Checks `files`. A header is checked as part of a source file of the `project` that includes it."""
    commands = _commands()
    files = [file for file in files if _NEEDS_MLIR not in file.parents]
    has_header = any(file.suffix == ".h" for file in files)
    folders = {file.parent for file in files}
    sources = [file for file in project if file in commands and (has_header or file.parent in folders)]
    _PASSED.mkdir(exist_ok=True)
    with ThreadPoolExecutor(JOBS) as pool:
        units = list(pool.map(lambda source: _scan(source, commands[source]), sources))
        chosen, unbuilt = _cover(files, units)
        for file in unbuilt:
            announce(f"{file.relative_to(ROOT)} is not part of the build")
        touched = [batch for batch in _batches(units) if any(unit in chosen for unit in batch)]
        batches = [batch for batch in touched if not _pass_mark(batch).exists()]
        return all(list(pool.map(_check_batch, batches))) and not unbuilt


def _commands() -> dict[Path, list[str]]:
    """By source. The build compiles most of them as part of a file that includes all of a target's."""
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file, words = Path(entry["file"]), shlex.split(entry["command"])
        sources = _INCLUDE.findall(file.read_text()) if file.parent.name == "Unity" else [file]
        commands |= {ROOT / source: words for source in sources}
    return commands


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


def _scan(source: Path, words: list[str]) -> Unit:
    end = words.index("-o")
    command, target = words[:end], _TARGET.findall(words[end + 1])[0]
    compiler, *flags = shlex.split(_PRECOMPILED.sub("", shlex.join(command)))
    rule = output(compiler, *flags, "-M", source, cwd=BUILD)
    _target, *inputs = shlex.split(rule.replace("\\\n", " "))
    return Unit(source, target, command, flags, [BUILD / name for name in inputs])


def _batches(units: Iterable[Unit]) -> list[Batch]:
    batches = defaultdict(list)
    for unit in sorted(units, key=lambda unit: unit.source):
        batches[(unit.source.parent, unit.target, *unit.flags)].append(unit)
    return sorted(batches.values(), key=len, reverse=True)


def _pass_mark(batch: Batch) -> Path:
    contents = map(_file_digest, [ROOT / ".clang-tidy", *(path for unit in batch for path in unit.inputs)])
    recipe = [*versions.LINTERS, *_OPTIONS, *batch[0].flags, *contents]
    return _PASSED / hashlib.sha256("\n".join(recipe).encode()).hexdigest()


def _check_batch(batch: Batch) -> bool:
    announce(f"clang-tidy {batch[0].source.parent.relative_to(ROOT)} ({len(batch)} sources)")
    # In one file, the first source stands alone anyway.
    passes = _is_tidy(batch) and all(map(_stands_alone, batch[1:]))
    if passes:
        _pass_mark(batch).touch()
    return passes


def _stands_alone(unit: Unit) -> bool:
    """Whether it compiles without the sources before it, as editors and the debug build need."""
    command = [*unit.command, "-fsyntax-only", "-w", str(unit.source)]
    return subprocess.run(command, cwd=BUILD, check=False).returncode == 0


def _is_tidy(batch: Batch) -> bool:
    """Checks the sources pasted into one file, since some checks skip what is only included."""
    first = batch[0]
    texts = [unit.source.read_text() + _SEPARATOR for unit in batch]
    origins = [
        f"{unit.source}:{line + 1}" for unit, text in zip(batch, texts) for line in range(text.count("\n"))
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=BUILD) as pasted:
        pasted.write("".join(texts))
        pasted.flush()
        flags = [f"-iquote{first.source.parent}", *first.flags]
        command = [str(linter("clang-tidy")), *_OPTIONS, pasted.name, "--", *flags]
        result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    if result.returncode:
        place = re.compile(re.escape(pasted.name) + r":(\d+)")
        findings = place.sub(lambda match: origins[int(match[1]) - 1], result.stdout + result.stderr)
        print(findings, end="", flush=True)
    return result.returncode == 0


@functools.cache
def _file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
