"""The command, C++ and Python offer the same options, and give the same files, reports and messages."""

import json
import re
import shutil
import subprocess
from collections import namedtuple

import numpy as np
import onnx
import pytest
from command import TINY_NET, rulec
from python_package import install_package
from test_translation import TWO_SIGNATURES

from scripts.dev import venvs
from scripts.dev.paths import BUILD, BUNDLED, ROOT, RULEC

# Python's keyword, the flag, and the member of `api::Options`.
OPTIONS = {
    "output": ("-o", "output"),
    "signature": ("--signature", "signature"),
    "enable": ("--enable", "enable"),
    "disable": ("--disable", "disable"),
    "settings": ("--set", "settings"),
    "dims": ("--dim", "dims"),
    "shapes": ("--input-shape", "shapes"),
    "trust_shapes": ("--trust-shapes", "trustShapes"),
    "freeze": ("--freeze", "freeze"),
    "opset": ("--opset", "opset"),
    "validate": ("--validate", "validate"),
    "inputs": ("--inputs", "inputs"),
    "tolerance": ("--tolerance", "tolerance"),
    "limits": ("--limit", "limits"),
    "allow_outside_data": ("--allow-outside-data", "allowOutsideData"),
}
ONLY_AT_A_TERMINAL = {"--stats", "--explain", "--trace", "--report", "--no-cache"}
# Python is stopped by Ctrl-C, and only C++ has host functions.
ONLY_IN_CPP = {"functions", "stop"}

MODEL = """<ir_version: 8, opset_import: ["" : 17]>
g (float[n, m] x, float[n, m] z, float[1] k) => (float[n, m] y) <float[1] k = {2}> {
  r = Relu(x) s = Add(r, z) y = Mul(s, k) }"""
RULES = {
    "sound": """rule relu_as_max { before y = Relu(x); after y = Max(x, 0.0) }
        rule as_sum { before y = Add(a, b); when a.shape == b.shape; after y = Sum(a, b) }
        pass extra optional after default
        rule swap { before y = Max(x, 0.0); after y = Clip(x, min = 0.0) }""",
    "wrong": "rule leak { before y = Relu(x); after y = LeakyRelu(x, alpha = 0.01) }",
    "long": "rule long { before y = Relu(x); when len(range(100)) > 0; after y = Max(x, 0.0) }",
    "tunable": """option slope: float = 0.0
        option ranks: [int] = [2]
        option wanted: dtype = f32
        rule leak { before y = Relu(x); when x.rank in ranks and x.dtype == wanted
                    after y = LeakyRelu(x, alpha = slope) }""",
    "cycle": """rule there { before y = Relu(x); after y = Abs(x) }
        rule back { before y = Abs(x); after y = Relu(x) }""",
    "faulty": "rule faulty { before y = Mul(x, unused); after y = Shape(x) }",
    "misspelled": "rule r { before y = Rleu(x); after y = x }",
}

Case = namedtuple("Case", "rules options model", defaults=[{}, "m.onnx"])
Outcome = namedtuple("Outcome", "succeeds messages counts files")

# For each option: a case, and a value that changes its outcome.
EFFECTS = {
    "output": (Case("sound"), "other.onnxtxt"),
    "signature": (Case("builtin", {"validate": True}, "two.graph"), "second"),
    "enable": (Case("sound"), ["extra"]),
    "disable": (Case("sound"), ["relu_as_max"]),
    "settings": (Case("tunable"), {"slope": 2, "ranks": [1, 2], "wanted": "f32"}),
    "dims": (Case("sound"), {"n": 2, "m": 3}),
    "shapes": (Case("sound"), {"x": [2, None]}),
    "trust_shapes": (Case("sound"), True),
    "freeze": (Case("sound"), True),
    "opset": (Case("sound"), 21),
    "validate": (Case("wrong"), True),
    "inputs": (Case("wrong", {"validate": True}), "inputs.npz"),
    "tolerance": (Case("wrong", {"validate": True}), 0.5),
    "limits": (Case("long"), {"list": 99}),
    "allow_outside_data": (Case("builtin", {"validate": True, "opset": 21}, "inner/outside.onnx"), True),
}

# With words that their messages must have, or none if there is nothing to say.
CASES = {
    "cycle": (Case("cycle", {"limits": {"rewrites": 10}}), "this repeats without end"),
    "faulty": (Case("faulty"), "was not applied"),
    "misspelled": (Case("misspelled"), "did you mean 'Relu'"),
    "other dialect": (
        Case("sound", {"output": "o.tflite"}, "m.tflite"),
        "it has no rules for the model's dialect",
    ),
    "unknown rule": (Case("sound", {"disable": ["swop"]}), "did you mean 'swap'"),
    "unknown option": (Case("tunable", {"settings": {"slop": 1}}), "did you mean 'slope'"),
    "wrong setting": (
        Case("tunable", {"settings": {"ranks": 1.5}}),
        "option 'ranks' must be [int], not '1.5'",
    ),
    "wrong dtype": (Case("tunable", {"settings": {"wanted": 32}}), "option 'wanted' must be dtype, not '32'"),
    "validated setting": (Case("tunable", {"settings": {"slope": 0.5}, "validate": True}), "rule 'leak'"),
    "unknown dim": (Case("sound", {"dims": {"batch": 1}}), "no input has a dim called 'batch'"),
    "unknown limit": (Case("sound", {"limits": {"patience": 1}}), "there is no limit"),
    "unknown format": (Case("sound", {"output": "out.txt"}), "must end in one of"),
    "no folder": (Case("sound", {"output": "absent/out.onnx"}), "absent/out.onnx"),
    "no model": (Case("sound", {}, "absent.onnx"), "No such file"),
    "no inputs": (Case("sound", {"validate": True, "inputs": "absent.npz"}), "absent.npz"),
    "idle tolerance": (Case("sound", {"tolerance": 1}), "need --validate"),
    "tflite": (Case("builtin", {"validate": True, "output": "o.tflite"}, "m.tflite"), ""),
    "translated": (
        Case("builtin", {"validate": True, "opset": 17, "shapes": {"x": [2, 64]}}, "m.tflite"),
        "",
    ),
    "wrongly translated": (Case("wrong", {"validate": True}, "two.graph"), "rule 'leak'"),
    "all at once": (Case("builtin", {"dims": {"n": 2}, "freeze": True, "opset": 21, "validate": True}), ""),
    "small inputs": (Case("sound", {"validate": True, "limits": {"tensor": 3}}), "would be too large"),
    "too deep": (Case("sound", {"validate": True}, "deep.onnxtxt"), "--limit subgraphs=N"),
    "deep": (Case("sound", {"limits": {"subgraphs": 50}, "opset": 17}, "deep.onnxtxt"), ""),
}

PYTHON_FRONT = """
import json, sys, warnings, rulec
warnings.showwarning = lambda message, *_: print(message, file=sys.stderr)
stats = rulec.Stats()
try:
    rulec.apply(sys.argv[1], sys.argv[2], stats=stats, **json.loads(sys.argv[3]))
except rulec.Error as error:
    sys.exit(str(error))
print(stats.nodes_before, stats.nodes_after, *(word for row in stats.rewrites.items() for word in row))
"""


def nested_ifs(depth):
    body = "v0 = Relu(x)"
    for level in range(1, depth + 1):
        body = f"""v{level} = If(c) <then_branch = t () => (float[1] v{level - 1}) {{ {body} }},
            else_branch = e () => (float[1] w{level}) {{ w{level} = Neg(x) }}>"""
    return (
        f'<ir_version: 8, opset_import: ["" : 17]> g (bool c, float[1] x) => (float[1] v{depth}) {{ {body} }}'
    )


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    folder = tmp_path_factory.mktemp("material")
    onnx.save(onnx.parser.parse_model(MODEL), folder / "m.onnx")
    shutil.copy(ROOT / "examples" / "tflite" / "transpose.tflite", folder / "m.tflite")
    (folder / "two.graph").write_text(TWO_SIGNATURES)
    (folder / "deep.onnxtxt").write_text(nested_ifs(40))
    for name, text in RULES.items():
        (folder / f"{name}.rules").write_text(f"dialect onnx\n{text}\n")
    np.savez(folder / "inputs.npz", x=np.full((1, 1), -700, np.float32), z=np.zeros((1, 1), np.float32))

    (folder / "inner").mkdir()
    outside = folder / "inner" / "outside.onnx"
    onnx.save(onnx.load(TINY_NET), outside, save_as_external_data=True, location="weights")
    outside.with_name("weights").rename(folder / "weights")
    outside.with_name("weights").symlink_to("../weights")
    return folder


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return ["env", f"PYTHONPATH={install_package(tmp_path_factory.mktemp('site'))}", venvs.nanobind(), "-c"]


def words_of(value):
    """What follows each use of a flag."""
    if isinstance(value, dict):
        return [f"{key}={','.join(words_of(entry))}" for key, entry in value.items()]
    return ["_" if each is None else str(each) for each in (value if isinstance(value, list) else [value])]


def command_lines(case, python, stats):
    rules = case.rules if case.rules == "builtin" else f"{case.rules}.rules"
    options = {"output": "out.onnx"} | case.options
    words = [(*OPTIONS[name], value, word) for name, value in options.items() for word in words_of(value)]
    flags = [flag if value is True else f"{flag}={word}" for flag, _, value, word in words]
    members = [f"{member}={word}" for _, member, _, word in words]
    return {
        "command": [RULEC, "--apply", rules, case.model, *flags, "--stats", stats],
        "cpp": [BUILD / "bin" / "api_front", case.model, rules, *members],
        "python": [*python, PYTHON_FRONT, case.model, rules, json.dumps(options)],
    }


def without_decoration(messages):
    """Only the command names itself, says how severe each message is, and indents a listing."""
    return re.sub(r"(?m)^rulec: |\b(error|warning): |^ +", "", messages)


def counts_in(stats):
    found = json.loads(stats.read_text())
    rows = [(found["nodes_before"], found["nodes_after"]), *found["rewrites"].items()]
    return [str(word) for row in rows for word in row]


@pytest.fixture
def agreed(material, python, tmp_path_factory, monkeypatch):
    """Runs a case through all fronts, and returns the outcome that they must share."""
    monkeypatch.setenv("RULEC_ONNXRUNTIME", str(BUNDLED / "lib" / "librulec_onnxruntime.so"))

    def run(case):
        top = tmp_path_factory.mktemp("case")
        outcomes = {}
        for front, line in command_lines(case, python, top / "stats.json").items():
            folder = shutil.copytree(material, top / front, symlinks=True)
            before = set(folder.rglob("*"))
            done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
            assert done.returncode in (0, 1, 2), done.stderr
            succeeds = done.returncode == 0
            counts = counts_in(top / "stats.json") if front == "command" and succeeds else done.stdout.split()
            files = {path.name: path.read_bytes() for path in set(folder.rglob("*")) - before}
            assert bool(files) == succeeds
            outcomes[front] = Outcome(succeeds, without_decoration(done.stderr), succeeds and counts, files)
        assert outcomes["cpp"] == outcomes["command"]
        assert outcomes["python"] == outcomes["command"]
        return outcomes["command"]

    return run


def test_no_front_has_an_option_that_another_lacks(python):
    flags = set(re.findall(r"^  (-[\w-]+)", rulec("--help", "--apply").stdout, re.MULTILINE))
    assert flags - ONLY_AT_A_TERMINAL == {flag for flag, _ in OPTIONS.values()}

    header = (ROOT / "api" / "include" / "rulec" / "rules.h").read_text()
    record = re.search(r"(?ms)^struct Options \{(.*?)^\};", header)[1]
    members = set(re.findall(r"(?m)^  [^/\n]*?(\w+)(?: = .*)?;$", record))
    assert members - ONLY_IN_CPP == {member for _, member in OPTIONS.values()}

    keywords = subprocess.check_output(
        [*python, "import rulec; print(*rulec.apply.__kwdefaults__)"], text=True
    )
    assert set(keywords.split()) - {"stats"} == set(OPTIONS)


@pytest.mark.parametrize("name", OPTIONS)
def test_an_option_has_the_same_effect_everywhere(name, agreed):
    case, value = EFFECTS[name]
    assert agreed(case._replace(options=case.options | {name: value})) != agreed(case)


@pytest.mark.parametrize("name", CASES)
def test_all_say_the_same(name, agreed):
    case, words = CASES[name]
    outcome = agreed(case)
    assert words in outcome.messages if words else outcome.succeeds and not outcome.messages


def test_validation_reads_again_with_the_trust_of_the_call(agreed):
    case, _ = EFFECTS["allow_outside_data"]
    assert agreed(case._replace(options=case.options | {"allow_outside_data": True})).succeeds
