"""The ways to name rules, and verifying them."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Union

from . import _native

PROGRAM = Path(__file__).parent / "bin" / "rulec"
RULES_DIR = Path(__file__).parent / "share" / "rulec" / "rules"
"""The shipped `.rules` files, of which "builtin" is the compiled form."""

RuleSource = Union[str, "os.PathLike[str]"]
RuleInput = Union[RuleSource, "Rules", Iterable[Union[RuleSource, "Rules"]]]


class RuleWarning(UserWarning):
    """A doubtful line in a rule, or a rewrite that was refused as faulty."""


class Rules:
    """Rules that are compiled once, for any number of calls and threads.

    Each source is "builtin", the path of a file or a folder, or source text.
    """

    def __init__(self, *sources: RuleSource) -> None:
        self._compiled = compile_rules(sources, dialect="")


def _is_text(source: RuleSource) -> bool:
    return isinstance(source, str) and bool(re.search(r"\n|\{.*\bbefore\b|^\s*dialect\s", source))


def _each(rules: RuleInput) -> list[RuleSource | Rules]:
    return [rules] if isinstance(rules, (str, bytes, os.PathLike, Rules)) else list(rules)


def names(given: str | Iterable[str]) -> list[str]:
    """One string is one name, and not its letters."""
    return [given] if isinstance(given, str) else list(given)


def compile_rules(rules: RuleInput, dialect: str) -> list[_native.Rules]:
    """With a dialect, the files of others are skipped."""
    compiled = []
    for source in _each(rules):
        if isinstance(source, Rules):
            compiled += source._compiled
            continue
        if source == "builtin":
            compiled.append(_native.Rules.builtin())
        elif _is_text(source):
            compiled.append(_native.Rules.parse(str(source)))
        else:
            compiled.append(_native.Rules.load(encode_path(source), dialect))
        if message := compiled[-1].warnings:
            warnings.warn(message, RuleWarning, stacklevel=3)
    return compiled


def encode_path(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise ValueError(f"{path!r} is not a path")
    return encoded


@dataclass(frozen=True)
class Verification:
    """True if there were rules, and none was refuted or went unexercised."""

    verdicts: dict[str, str]
    """For each rule: "holds", "refuted", "unexercised" or "skipped"."""
    instances: dict[str, int]
    """On how many graphs each was seen to hold."""
    diagnostics: str
    """The counterexamples, as the command prints them."""

    def __bool__(self) -> bool:
        return bool(self.verdicts) and {"refuted", "unexercised"}.isdisjoint(self.verdicts.values())


def verify(
    rules: RuleSource | Iterable[RuleSource] = "builtin",
    *,
    only: str | Iterable[str] = (),
    seed: int | None = None,
    effort: int | None = None,
) -> Verification:
    """Searches for graphs on which the rules are wrong, as `rulec --verify` does.

    Raises `Error` if they do not compile. A wrong rule is no error, but a false result.
    """
    # The verifier forks to survive crashes of ONNX Runtime, which is safe only in a process of its own.
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results.json")
        options = [f"--stats={results}", *(f"--only={name}" for name in names(only))]
        options += [f"--{k}={v}" for k, v in (("seed", seed), ("effort", effort)) if v is not None]
        paths = [_as_file(each, Path(scratch, f"text{i}.rules")) for i, each in enumerate(_each(rules), 1)]
        run = subprocess.run(
            [PROGRAM, "--verify", *options, "--", *paths],
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
            check=False,
        )
        diagnostics = run.stderr.replace(f"{scratch}/", "").rstrip()
        if not results.exists():
            raise _native.Error(diagnostics or f"rulec --verify ended with status {run.returncode}")
        found = json.loads(results.read_bytes())
    return Verification(found["verdicts"], found["instances"], diagnostics)


def _as_file(source: RuleSource | Rules, spare: Path) -> RuleSource:
    if isinstance(source, Rules):
        raise TypeError("verify takes paths or source text, since compiled rules have lost their tests")
    if not _is_text(source):
        return RULES_DIR if source == "builtin" else source
    spare.write_text(str(source), encoding="utf-8")
    return spare
