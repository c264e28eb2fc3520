"""Judges the bodies of a dialect's ops by the runtime that defines those ops.

    stack = Stack("tflite", runtime="LiteRT", extension=".tflite", run_all=run_in_litert)
    test_body, test_every_body_has_a_generator = stack.test_body, stack.test_every_body_has_a_generator

    @stack.generator("ABS", "NEG")
    def unary(call):
        call.apply(call.input(call.array(call.shape())))

A call runs in the runtime, from the file that rulec writes. The same must come from the ONNX that rulec makes
of the body, from the inferred types, also with open sizes, and from folding the call on constants.
"""

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx_runtime
import pytest
from calls import Call, dtype_name

from scripts.dev.paths import ROOT, RULEC

DEPARTURES = ROOT / "docs" / "departures.md"
FOLD = "rule fold {\n  before *ys = _(*_: const, **_)\n  after *ys = evaluate(ys)\n}\n"


def departures_of(runtime):
    section = DEPARTURES.read_text().split(f"\n## {runtime}\n")[1].split("\n## ")[0]
    return set(re.findall(r"^\| `([^`]+)`", section, re.MULTILINE))


def ops_with_bodies(dialect):
    files = (ROOT / "runtime" / "dialects" / dialect / "bodies").glob("*.rules")
    heads = re.findall(r"^op\s+(\([^)]*\)|[^(]+)\(", "\n".join(map(Path.read_text, files)), re.MULTILINE)
    return {op for head in heads for op in re.findall(r"[\w.:]+", head)}


def calls_for_each_op(in_ci):
    return int(os.environ.get("RULEC_BODY_CALLS", 100 if os.environ.get("RULEC_THOROUGH") else in_ci))


class RulecError(RuntimeError):
    pass


def refused(outcome):
    return isinstance(outcome, RuntimeError)


def rulec(*arguments):
    """What the command prints, or a `RulecError` if it reports a fault. It must not crash."""
    done = subprocess.run([RULEC, *arguments], capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode in (0, 1), f"status {done.returncode} from {done.args}\n{done.stderr}"
    return RulecError(done.stderr.strip()) if done.returncode else done.stdout


def difference(call, expected, actual):
    """What is wrong with the outputs `actual`, or None."""
    if len(actual) != len(expected):
        return f"{len(actual)} outputs, not {len(expected)}"
    for name, wanted, got in zip(call.results, expected, actual):
        if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
            return f"{name} is {got.dtype}{list(got.shape)}, not {wanted.dtype}{list(wanted.shape)}"
        if wanted.dtype.kind in "fc":
            scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
            agrees = np.isclose(got, wanted, rtol=0, atol=call.tolerance * float(scale), equal_nan=True)
        else:
            agrees = np.asarray(abs(got.astype(object) - wanted.astype(object)) <= call.steps, bool)
        if not agrees.all():
            at = tuple(map(int, np.argwhere(~agrees)[0]))
            return f"{name}{list(at)} is {got[at]}, not {wanted[at]}; {(~agrees).sum()} of {got.size} differ"
    return None


def misinference(call, expected, printed, symbols):
    """What the types in a printed graph get wrong, or None. A dtype must be known, and a size may be."""
    functions = {"div": lambda a, b: a // b, "min": min, "max": max}
    for name, wanted in zip(call.results, expected):
        typed = re.search(rf"\b{name}: (\w+)(\[[^\]]*\])?", printed)
        if not typed or typed[1] != dtype_name(wanted.dtype):
            return f"{typed[0] if typed else f'{name} has no type'}, but it is {wanted.dtype}"
        if not typed[2]:
            continue
        text = re.sub(r"`[^`]*`", "_", typed[2])
        unknown = dict.fromkeys(re.findall(r"[A-Za-z_]\w*", text), np.nan)
        sizes = eval(text, unknown | functions | symbols)
        if len(sizes) != wanted.ndim or any(a != b and not np.isnan(a) for a, b in zip(sizes, wanted.shape)):
            return f"{typed[0]} with {symbols}, but it is {list(wanted.shape)}"
    return None


@dataclass
class Trial:
    """A call, and what became of it. Each outcome is a list of arrays, or a `RuntimeError`."""

    call: Call
    graph: Path
    #: Outcomes, of `runtime` and `body`, and where rulec gives a model, of `open sizes` and `fold`.
    outcomes: dict = field(default_factory=dict)
    #: Printed graphs, each with the sizes that its symbols stand for.
    printed: list = field(default_factory=list)

    @property
    def counts(self):
        return not refused(self.outcomes["runtime"]) and not self.call.is_invalid and not self.call.departure

    def faults(self):
        call, expected = self.call, self.outcomes["runtime"]
        ours = {source: outcome for source, outcome in self.outcomes.items() if source != "runtime"}
        if isinstance(expected, RulecError) and not call.is_invalid:
            return [f"rulec cannot write it: {expected}"]
        if refused(expected):
            accepting = [source for source, outcome in ours.items() if not refused(outcome)]
            return [f"{source}: accepts what the runtime refuses: {expected}" for source in accepting[:1]]
        if call.is_invalid and refused(ours.get("body", RuntimeError())):
            return []
        found = [
            (source, f"fails: {outcome}" if refused(outcome) else difference(call, expected, outcome))
            for source, outcome in ours.items()
        ]
        for printed, symbols in self.printed:
            if not symbols or "open sizes" in ours:
                fault = printed if refused(printed) else misinference(call, expected, printed, symbols)
                found.append(("types", fault))
        return [f"{source}: {fault}" for source, fault in found if fault]


@dataclass
class Stack:
    dialect: str
    #: The heading of its section in docs/departures.md.
    runtime: str
    #: That of the files which the runtime reads. With None, `run_all` gets each `Call` in place of a file.
    extension: str | None
    #: For each `(file, feeds)`, a `RuntimeError` or the outputs in order, as a list or a dict. See batch.py.
    run_all: Callable
    calls_in_ci: int = 5
    #: Lines that every graph starts with.
    preamble: str = ""
    #: Rules that run before a graph is written as ONNX. If there are any, one must fire.
    lowering: str = ""
    generators: dict = field(default_factory=dict)

    def __post_init__(self):
        self._trials = {}

        def test_body(op, request, tmp_path_factory):
            if op not in self._trials:
                chosen = [item for item in request.session.items if item.obj is test_body]
                ops = [item.callspec.params["op"] for item in chosen]
                self._trials = self._try(ops, tmp_path_factory.mktemp(self.dialect))
            if report := self._report(self._trials[op]):
                pytest.fail(report, pytrace=False)

        def test_every_body_has_a_generator():
            assert set(self.generators) == ops_with_bodies(self.dialect)

        # ../conftest.py gives the test a case for each op, once all generators are there.
        test_body.ops = self.generators
        self.test_body, self.test_every_body_has_a_generator = test_body, test_every_body_has_a_generator

    def generator(self, *ops):
        """Registers a function that fills in a `Call` of each of these ops. Several for one op take turns."""

        def register(function):
            for op in ops:
                self.generators.setdefault(op, []).append(function)
            return function

        return register

    def _report(self, trials):
        listed = departures_of(self.runtime) | departures_of("ONNX Runtime") | {None}
        if unlisted := {trial.call.departure for trial in trials} - listed:
            return f"{DEPARTURES.name} has no row for {unlisted}"
        failed = [
            (trial, faults) for trial in trials if not trial.call.departure and (faults := trial.faults())
        ]
        if failed:
            shown = [
                "\n".join(
                    [str(trial.graph), *faults, re.sub(r'base64\("[^"]{48,}"\)', "...", trial.call.text())]
                )
                for trial, faults in failed[:3]
            ]
            return "\n".join([f"{len(failed)} of {len(trials)} calls differ", *shown])
        if not any(trial.counts for trial in trials):
            return f"no valid call runs: {trials[0].graph}: {trials[0].outcomes['runtime']}"
        return None

    def _try(self, ops, folder):
        for name, rules in {"none": "", "lowering": self.lowering, "fold": FOLD}.items():
            (folder / f"{name}.rules").write_text(f"dialect {self.dialect}\n{rules}")
        native, onnx, trials = [], [], {op: [] for op in ops}
        for op in ops:
            generators = self.generators[op]
            for number in range(max(calls_for_each_op(self.calls_in_ci), len(generators))):
                call = Call(op, number)
                generators[number % len(generators)](call)
                trials[op].append(self._prepare(call, folder, native, onnx))
        for run_all, jobs in ((self.run_all, native), (onnx_runtime.run_all, onnx)):
            for (trial, source, _), outcome in zip(jobs, run_all([job for *_, job in jobs]), strict=True):
                trial.outcomes[source] = list(outcome.values()) if isinstance(outcome, dict) else outcome
        return trials

    def _prepare(self, call, folder, native, onnx):
        """Has rulec write the models of a call, and adds a job for each to `native` or `onnx`."""
        stem = re.sub(r"\W", "_", f"{call.op}_{call.number}")

        def save(suffix, **form):
            graph = folder / f"{stem}{suffix}.graph"
            graph.write_text(f"dialect {self.dialect}\n{self.preamble}\n{call.text(**form)}")
            return graph

        def convert(graph, rules, ending):
            model = graph.with_suffix(ending)
            table = rulec("--apply", folder / f"{rules}.rules", graph, "-o", model)
            must_fire = rules == "fold" or (rules == "lowering" and self.lowering)
            if not refused(table) and must_fire and "no rule fired" in table:
                return RuntimeError("the body declines")
            return table if refused(table) else str(model)

        def add(jobs, source, model, feeds):
            if not refused(model):
                jobs.append((trial, source, (model, feeds)))
            elif source in ("runtime", "body"):
                trial.outcomes[source] = model

        trial = Trial(call, save(""))
        if call.documented is None:
            own = convert(trial.graph, "none", f".native{self.extension}") if self.extension else call
            add(native, "runtime", own, call.feeds)
        else:
            trial.outcomes["runtime"] = call.documented
        trial.printed.append((rulec("--print", trial.graph), {}))
        if call.types_only:
            return trial
        add(onnx, "body", convert(trial.graph, "lowering", ".onnx"), call.feeds)
        # Each call takes one of the two further forms, which halves their cost.
        if call.number % 2 == 0:
            add(onnx, "fold", convert(save("_constant", constant=True), "fold", ".onnx"), {})
        elif symbols := call.some_sizes():
            graph = save("_open", symbols=symbols)
            add(onnx, "open sizes", convert(graph, "lowering", ".onnx"), call.feeds)
            trial.printed.append((rulec("--print", graph), symbols))
        return trial
