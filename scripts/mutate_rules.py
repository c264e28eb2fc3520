#!/usr/bin/env python3
"""Measure how many small mistakes in rules `rulec --verify` finds.

    mutate_rules.py FOLDER... [--sample N] [--seed N] [--only TEXT] [--jobs N] [--rulec PATH] [--correct FILE]

Each mutant differs from one rule in one place, and is verified in one of its file's dialects. A survivor
counts as missed, unless correct_mutants.txt says why it is a correct rule. Exits 1 if fewer than 90% of the
other mutants that compile are refuted, or if one is refuted that is said to be correct: then either that
reason or the verifier is wrong.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

HERE = Path(__file__).resolve().parent
CORRECT = HERE / "correct_mutants.txt"
TARGET = 0.9

RULE = re.compile(r"^rule (\w+) \{$.*?^\}$", re.MULTILINE | re.DOTALL)
STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//.*')
OP_CALL = re.compile(r"(?<![\w.])(?:\w@)?([A-Z]\w*|(?:nn|F|torch|Tensor|pnnx)\.\w+|[fg]|\([\w. |]+\))\(")
DIALECTS = re.compile(r"^dialect (.*)$", re.MULTILINE)
SUBSCRIPT = re.compile(r"(?<=[\w\])])(?<!\b_)(?<!\b[fiu]\d\d)(?<!\b[iu]8)\[")
OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
# Swapping the operands of these gives the same rule.
COMMUTATIVE = {"Add", "Mul", "Min", "Max", "Sum", "Mean", "And", "Or", "Xor", "Equal", "ADD", "MUL"}

# The start and end of a piece of text, and what takes its place.
Edit = tuple[int, int, str]


def closing(text: str, start: int, stop: str) -> int:
    """Where the first of the characters `stop` stands outside the brackets that open after `start`."""
    depth = 0
    is_in_string = False
    for position in range(start, len(text)):
        is_in_string ^= text[position] == '"'
        if is_in_string:
            continue
        if depth == 0 and text[position] in stop:
            return position
        depth += (text[position] in "([") - (text[position] in ")]")
    return len(text)


def split(text: str, start: int, end: int, separator: str) -> list[tuple[int, int]]:
    """The parts between the separators that are outside brackets, without their margins."""
    hidden = list(text[:end])
    position = start
    while (position := closing(text[:end], position, "([")) < end:
        after = closing(text, position + 1, ")]") + 1
        hidden[position:after] = "#" * (after - position)
        position = after
    parts = re.compile(rf"\s*(.*?)\s*(?:{separator}|\Z)", re.DOTALL).finditer("".join(hidden), start)
    return [part.span(1) for part in parts if part[1]]


def without_comments(text: str) -> str:
    """Spaces stand in their place, so that all else keeps its position."""
    return STRING_OR_COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text)


def drop_guard(rule: str) -> Iterator[Edit]:
    for when in re.finditer(r"^ *when +", rule, re.MULTILINE):
        start, end = when.end(), closing(rule, when.end(), "\n")
        is_conjunction = len(split(rule, start, end, r"\b(?:or|if)\b")) == 1
        for first, last in split(rule, start, end, r"\band\b") if is_conjunction else [(start, end)]:
            yield first, last, "true"


def swap_operands(rule: str) -> Iterator[Edit]:
    for call in OP_CALL.finditer(rule):
        if set(re.findall(r"\w+", call[1])) <= COMMUTATIVE:
            continue
        arguments = split(rule, call.end(), closing(rule, call.end(), ")"), ",")
        operands = [(a, b) for a, b in arguments if not re.match(r"[\w.]+ = |\*\*", rule[a:b])]
        for (a, b), (c, d) in zip(operands, operands[1:]):
            if rule[a:b] != rule[c:d]:
                yield a, d, rule[c:d] + rule[b:c] + rule[a:b]


def flip_comparison(rule: str) -> Iterator[Edit]:
    for comparison in re.finditer(r"(\S+) (==|!=|<=?|>=?)(?= (\S+))", rule):
        yield (
            comparison.start(),
            comparison.end(3),
            f"{comparison[1]} {OPPOSITES[comparison[2]]} {comparison[3]}",
        )


def move_index(rule: str) -> Iterator[Edit]:
    for bracket in SUBSCRIPT.finditer(rule):
        first = bracket.start() - len(re.split(r"[^\w.]", rule[: bracket.start()])[-1])
        last = closing(rule, bracket.end(), "]")
        for start, end in split(rule, bracket.end(), last, ":"):
            index = rule[start:end]
            moved = str(int(index) + 1) if re.fullmatch(r"-?\d+", index) else f"({index}) + 1"
            yield first, last + 1, rule[first:start] + moved + rule[end : last + 1]


KINDS = (drop_guard, swap_operands, flip_comparison, move_index)


@dataclass(frozen=True)
class Mutant:
    path: Path
    rule: str
    kind: str
    # `rule: old -> new`, with a number if the rule has that text more than once.
    label: str
    text: str

    @property
    def full_label(self) -> str:
        return f"{self.path.resolve().parent.name}/{self.label}"


def mutants_of(path: Path) -> Iterator[Mutant]:
    text = path.read_text()
    for rule in RULE.finditer(text):
        seen: Counter[str] = Counter()
        code = without_comments(rule[0])
        for kind in KINDS:
            for start, end, new in kind(code):
                label = " ".join(f"{rule[1]}: {code[start:end]} -> {new}".split())
                seen[label] += 1
                label += f" #{seen[label]}" if seen[label] > 1 else ""
                mutated = text[: rule.start() + start] + new + text[rule.start() + end :]
                yield Mutant(path, rule[1], kind.__name__, label, mutated)


def in_one_dialect(mutant: Mutant) -> str:
    """The text of the mutant's file. Its label decides which dialect stays."""
    choose = random.Random(mutant.label).choice
    return DIALECTS.sub(lambda line: "dialect " + choose(line[1].split(", ")), mutant.text)


def verdict_on(mutant: Mutant, rulec: Path) -> str | None:
    """None if the mutant does not compile."""
    with tempfile.TemporaryDirectory() as folder:
        library = mutant.path.resolve().parents[1]  # Imports may lead to a sibling folder.
        copy = Path(shutil.copytree(library, Path(folder, "rules"))) / mutant.path.resolve().relative_to(
            library
        )
        copy.write_text(in_one_dialect(mutant))
        if subprocess.run([rulec, "--check", copy], capture_output=True, check=False).returncode == 1:
            return None
        stats = Path(folder, "stats.json")
        command = [str(rulec), "--verify", str(copy), "--only", mutant.rule, "--stats", str(stats)]
        command.append("--infinities")  # The shipped rules guard against them.
        run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if not stats.exists():
            sys.exit(f"rulec failed with status {run.returncode} on {mutant.label}\n{run.stderr}")
        return str(json.loads(stats.read_text())["verdicts"][mutant.rule])


def correct_labels(path: Path) -> list[str]:
    """Patterns for `fnmatch` that match `FOLDER/label`, in which only `*` is special."""
    patterns = []
    folder = "*"
    for line in path.read_text().splitlines():
        if heading := re.fullmatch(r"\[(\w+)\]", line):
            folder = heading[1]
        elif line.startswith(" "):
            patterns.append(folder + "/" + re.sub(r"([\[?])", r"[\1]", line.strip()))
    return patterns


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", default="", help="try only the mutants whose labels have this text")
    parser.add_argument("--sample", type=int, help="try only this many mutants")
    parser.add_argument("--seed", type=int, default=0, help="chooses the sample")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--rulec", type=Path, default=HERE.parent / "build" / "bin" / "rulec")
    parser.add_argument("--correct", type=Path, default=CORRECT, help="the mutants that are correct rules")
    options = parser.parse_args()

    paths = [path for folder in options.folders for path in sorted(folder.glob("*.rules"))]
    every = [mutant for path in paths for mutant in mutants_of(path) if options.only in mutant.label]
    # By label, so that an edit of one rule leaves the rest of a sample as it was.
    every.sort(key=lambda mutant: random.Random(f"{options.seed} {mutant.label}").random())
    chosen = every[: options.sample]
    correct = correct_labels(options.correct)
    wrongly_excused = []
    counts: Counter[tuple[str, str]] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for mutant, verdict in zip(chosen, pool.map(lambda each: verdict_on(each, options.rulec), chosen)):
            is_correct = any(fnmatchcase(mutant.full_label, pattern) for pattern in correct)
            if is_correct and verdict == "refuted":
                wrongly_excused.append(mutant.full_label)
            fate = "refuted" if verdict == "refuted" else "correct" if is_correct else "missed"
            fate = fate if verdict else "invalid"
            counts.update([(mutant.kind, fate), ("all", fate)])
            print(f"{fate:<8}{verdict or '':<12}{mutant.full_label}", flush=True)

    fates = ("invalid", "refuted", "correct", "missed")
    print(f"\n{len(chosen)} of {len(every)} mutants\n{'':<16}" + "".join(f"{fate:>9}" for fate in fates))
    for kind in [*(kind.__name__ for kind in KINDS), "all"]:
        print(f"{kind:<16}" + "".join(f"{counts[kind, fate]:>9}" for fate in fates))
    refuted, missed = counts["all", "refuted"], counts["all", "missed"]
    if refuted + missed == 0:
        sys.exit("no mutant was tried that compiles and may be wrong")
    print(f"\n{refuted / (refuted + missed):.1%} refuted, of those not shown to be correct")
    for label in wrongly_excused:
        print(f"error: '{label}' is said to be correct, but is refuted", file=sys.stderr)
    return int(bool(wrongly_excused) or refuted < TARGET * (refuted + missed))


if __name__ == "__main__":
    sys.exit(main())
