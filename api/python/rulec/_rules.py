"""The ways to name rules, and verifying them."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Union

from . import _arguments, _native

PROGRAM = Path(__file__).parent / "bin" / "rulec"
RULES_DIR = Path(__file__).parent / "share" / "rulec" / "rules"
"""The shipped `.rules` files, of which "builtin" is the compiled form."""

RuleSource = Union[str, "os.PathLike[str]"]
RuleInput = Union[RuleSource, "Rules", Iterable[Union[RuleSource, "Rules"]]]


class RuleWarning(UserWarning):
    """A doubtful line in a rule, or a rewrite that was refused as faulty."""


class Rules:
    """Rules that are compiled once, for any number of calls and threads.

    Each source is "builtin", the path of a file or a folder, or source text. `limits` are those for
    compiling them.
    """

    def __init__(self, *sources: RuleSource, limits: Mapping[str, int] | None = None) -> None:
        given, options = rule_sources("sources", sources), _arguments.options(limits=limits)
        self._compiled = _native.compile_rules(given, options, warn)


def warn(message: str) -> None:
    """For `_native`, when a public function calls that. The warning points at the user's line."""
    warnings.warn(message, RuleWarning, stacklevel=3)


def _is_text(source: RuleSource) -> bool:
    return isinstance(source, str) and bool(re.search(r"\n|\{.*\bbefore\b|^\s*dialect\s", source))


def _each(name: str, rules: object) -> list[Rules | bytes | str]:
    """A path becomes bytes. "builtin" and source text stay as they are."""
    expected = '"builtin", a path, source text or Rules'
    if isinstance(rules, (str, os.PathLike, Rules)):
        given: list[tuple[str, object]] = [(name, rules)]
    else:
        given = _arguments.elements(name, rules, f"{expected}, or a list of these")
    checked: list[Rules | bytes | str] = []
    for place, source in given:
        if isinstance(source, Rules):
            checked.append(source)
        elif not isinstance(source, (str, os.PathLike)):
            raise _arguments.wrong_type(place, expected, source)
        elif source == "builtin" or _is_text(source):
            checked.append(_arguments.text(place, source))
        else:
            checked.append(_arguments.path(place, source))
    return checked


def rule_sources(name: str, rules: object) -> list[_native.Rules | bytes | str]:
    """The argument `name`, as `_native` takes rules."""
    sources: list[_native.Rules | bytes | str] = []
    for source in _each(name, rules):
        if isinstance(source, Rules):
            sources += source._compiled
        else:
            sources.append(_native.Rules.builtin() if source == "builtin" else source)
    return sources


@dataclass(frozen=True)
class Verification:
    """True if there were rules, and each holds or is skipped with permission."""

    verdicts: dict[str, str]
    """For each rule: "holds", "refuted", "unexercised" or "skipped"."""
    instances: dict[str, int]
    """On how many graphs each was seen to hold."""
    diagnostics: str
    """The counterexamples, as the command prints them."""
    allow_skipped: bool = False
    """Whether a rule may be "skipped", as one is whose ops lack a body."""

    def __bool__(self) -> bool:
        passing = {"holds", "skipped"} if self.allow_skipped else {"holds"}
        return bool(self.verdicts) and passing.issuperset(self.verdicts.values())


def verify(
    rules: RuleSource | Iterable[RuleSource] = "builtin",
    *,
    only: str | Iterable[str] = (),
    settings: Mapping[str, object] | None = None,
    seed: int | None = None,
    effort: int | None = None,
    allow_skipped: bool = False,
    limits: Mapping[str, int] | None = None,
) -> Verification:
    """Searches for graphs on which the rules are wrong, as `rulec --verify` does.

    Raises `Error` if they do not compile. A wrong rule is no error, but a false result.
    """
    sources = _each("rules", rules)
    options = [f"--only={name}" for name in _arguments.names("only", only)]
    options += [f"--set={word}" for word in _arguments.spelled_settings("settings", settings)]
    for keyword, number in (("seed", seed), ("effort", effort)):
        if number is not None:
            options.append(f"--{keyword}={_arguments.integer(keyword, number, range(-(2**63), 2**64))}")
    if _arguments.flag("allow_skipped", allow_skipped):
        options.append("--allow-skipped")
    all_limits = _native.default_limits() | (_arguments.limits("limits", limits) or {})
    options += [f"--limit={name}={value}" for name, value in all_limits.items()]

    # The verifier forks to survive crashes of ONNX Runtime, which is safe only in a process of its own.
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results.json")
        paths = [_as_file(each, Path(scratch, f"text{i}.rules")) for i, each in enumerate(sources, 1)]
        run = subprocess.run(
            [PROGRAM, "--verify", f"--stats={results}", *options, "--", *paths],
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
            check=False,
        )
        diagnostics = run.stderr.replace(f"{scratch}/", "").rstrip()
        if not results.exists():
            raise _native.Error(diagnostics or f"rulec --verify ended with status {run.returncode}")
        found = json.loads(results.read_bytes())
    return Verification(found["verdicts"], found["instances"], diagnostics, allow_skipped)


def _as_file(source: Rules | bytes | str, spare: Path) -> Path | bytes:
    if isinstance(source, Rules):
        raise TypeError("rules must be paths or source text, since compiled Rules have lost their tests")
    if isinstance(source, bytes):
        return source
    if source == "builtin":
        return RULES_DIR
    spare.write_text(source, encoding="utf-8")
    return spare
