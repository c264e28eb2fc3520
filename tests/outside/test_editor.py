"""The language server under Neovim's client, the formatter, and the TextMate grammar."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from babi.highlight import Grammars, highlight_line
from command import RULES, rulec, saved

from scripts.dev import programs
from scripts.dev.paths import ROOT, RULEC

CURSOR = "‸"
RULE = """dialect onnx
import "hélpers.rules"

/// Ünïcode 😀
rule `règle😀` {
  before y = Transpose(`é😀`, perm = p)
  when   is_long(p)
  after  y = Identity(`é😀`)
}

test `règle😀` { given { input x: f32[1]; y = Relu(x) }; expect unchanged }"""


@pytest.fixture
def ask(tmp_path):
    """Answers each `(method, text)`, where the text holds the cursor."""
    saved(
        tmp_path / "hélpers.rules",
        "dialect onnx\n/// Many axes.\nfn is_long(p: [int]) -> bool = len(p) > 9\n",
    )
    setup = re.search(r"```lua\n(.*?)```", (ROOT / "docs" / "editors.md").read_text(), re.DOTALL)[1]

    def step(method, text):
        lines = text.partition(CURSOR)[0].split("\n")
        place = {"row": len(lines) - 1, "column": len(lines[-1].encode())}
        return {"method": method, "text": text.replace(CURSOR, ""), **place}

    def ask(*questions):
        steps = saved(tmp_path / "steps.json", json.dumps([step(*question) for question in questions]))
        script = [Path(__file__).with_name("editor.lua"), saved(tmp_path / "setup.lua", setup)]
        command = [programs.neovim(), "--clean", "-l", *script, saved(tmp_path / "my é.rules", "\n"), steps]
        environment = {"PATH": f"{RULEC.parent}:{os.defpath}", "HOME": str(tmp_path)}
        answers = subprocess.check_output(command, env=environment, timeout=120).splitlines()
        assert len(answers) == len(questions)
        return [json.loads(answer) for answer in answers]

    return ask


def test_diagnostics_follow_the_text(ask):
    wrong = RULE.replace("perm =", "prem =")
    broken, mended = ask(("hover", wrong), ("hover", RULE))
    (diagnostic,) = broken["diagnostics"]
    assert "did you mean 'perm'" in diagnostic["message"]
    assert (
        wrong.split("\n")[diagnostic["lnum"]].encode()[diagnostic["col"] : diagnostic["end_col"]] == b"prem"
    )
    assert mended["diagnostics"] == []


def test_enumerations(ask):
    text = "dialect custom\n/// Of axes.\nenum Layout = NCHW | NHWC\nfn usual() = {}"
    member, place, offers = ask(
        ("hover", text.format(f"NH{CURSOR}WC")),
        ("definition", text.format(f"Lay{CURSOR}out.NCHW")),
        ("completion", text.format(f"Layout.{CURSOR}")),
    )
    assert "Of axes." in member["result"]["contents"]["value"]
    assert place["result"]["range"]["start"] == {"line": 2, "character": 5}
    assert [item["label"] for item in offers["result"]["items"]] == ["NCHW", "NHWC"]


def test_declared_properties(ask):
    text = (
        "dialect onnx\n/// Been here.\nproperty seen: bool = false\nrule r {{ before y = Relu(x); after {} }}"
    )
    member, setting, place, offers = ask(
        ("hover", text.format(f"x.se{CURSOR}en = true")),
        ("hover", text.format(f"y = Neg(x) with (se{CURSOR}en = true)")),
        ("definition", text.format(f"x.se{CURSOR}en = true")),
        ("completion", text.format(f"x.{CURSOR}")),
    )
    assert "Been here." in member["result"]["contents"]["value"]
    assert "Been here." in setting["result"]["contents"]["value"]
    assert place["result"]["range"]["start"] == {"line": 2, "character": 9}
    assert "seen" in [item["label"] for item in offers["result"]["items"]]


def test_hover_and_definition(ask):
    def at(word):
        return RULE.replace(word, word[:-1] + CURSOR + word[-1])

    op, name, helper, place = ask(
        ("hover", at("Transpose")),
        ("hover", at("= p")),
        ("hover", at("is_long")),
        ("definition", at("is_long")),
    )
    assert "perm" in op["result"]["contents"]["value"]
    assert "[int]" in name["result"]["contents"]["value"]
    assert "Many axes." in helper["result"]["contents"]["value"]
    assert place["result"]["uri"].lower().endswith("/h%c3%a9lpers.rules")
    assert place["result"]["range"]["start"] == {"line": 2, "character": 3}


def test_an_option_is_described_found_and_offered(ask):
    text = f"""dialect onnx
/// Of the target.
option max_rank: int = 4
rule r {{ before y = Relu(x); when x.rank > max_r{CURSOR}ank; after y = x }}"""
    hover, place, offers = ask(("hover", text), ("definition", text), ("completion", text))
    assert re.search(r"(?s)option max_rank: int = 4.*Of the target", hover["result"]["contents"]["value"])
    assert place["result"]["range"]["start"] == {"line": 2, "character": 7}
    assert {"max_rank", "first"} <= {item["label"] for item in offers["result"]["items"]}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("y = Transp", "Transpose"),
        ("y = Conv(`é😀`, w, ", "strides"),
        ("y = Relu(x)\n  when is_l", "is_long"),
    ],
)
def test_completion_in_an_unfinished_rule(typed, offered, ask):
    (answer,) = ask(
        ("completion", f'dialect onnx\nimport "hélpers.rules"\nrule r {{\n  before {typed}{CURSOR}')
    )
    assert offered in [item["label"] for item in answer["result"]["items"]]


BODIES = """dialect mnn
fn swapped(v: value) -> value = Transpose(v, perm = [1, 0])
/// Of the last axis.
op (Softmax | ArgMax)(x, axis) {
  when axis == -1
  Softmax(swapped(x), axis = axis)
}
op Convolution(x, common.relu, **_) = Relu(x) if common.relu else x
op vendor.Bare(x) -> x.dtype
rule r { before y = ArgMax(ReLU(AsString(x))); after y = vendor.Bare(x) }"""


def cursor_in(place):
    """`BODIES`, with the cursor that `place` has."""
    assert BODIES.count(place.replace(CURSOR, "")) == 1
    return BODIES.replace(place.replace(CURSOR, ""), place)


def test_hover_shows_bodies(ask):
    expected = {
        f"= Arg{CURSOR}Max": r"axis: int.*/// Of the last axis.\nop \(Softmax .*--ops mnn .*swapped",
        f"(Re{CURSOR}LU(": r"slope: float.*dialects/mnn/bodies/.*op .*ReLU",
        f"AsStr{CURSOR}ing": "It has no body",
        f"= vendor.Ba{CURSOR}re": r"-> x.dtype.*It has no body",
        f"Soft{CURSOR}max(swapped": "Versions at opsets",
        f"Trans{CURSOR}pose": "Versions at opsets",
        f"when ax{CURSOR}is": "axis: int",
        f"if common.re{CURSOR}lu": "common.relu: bool",
    }
    answers = ask(*(("hover", cursor_in(place)) for place in expected))
    assert answers[0]["diagnostics"] == [] or "has no test" in answers[0]["diagnostics"][0]["message"]
    for answer, pattern in zip(answers, expected.values()):
        assert re.search(pattern, answer["result"]["contents"]["value"], re.DOTALL)


def test_bodies_are_found_and_listed(ask):
    op, parameter, outline = ask(
        ("definition", cursor_in(f"= Arg{CURSOR}Max")),
        ("definition", cursor_in(f"when ax{CURSOR}is")),
        ("documentSymbol", BODIES),
    )
    assert op["result"]["range"]["start"] == {"line": 3, "character": 14}
    assert parameter["result"]["range"]["start"] == {"line": 3, "character": 25}
    names = ["swapped", "Softmax", "ArgMax", "Convolution", "vendor.Bare", "r"]
    assert [symbol["name"] for symbol in outline["result"]] == names


def test_completion_knows_whose_ops_are_meant(ask):
    answers = ask(
        ("completion", cursor_in(f"= Re{CURSOR}lu(x)")),
        ("completion", cursor_in(f"= Arg{CURSOR}Max")),
        ("completion", f"dialect onnx\nrule r {{\n  before y = com.microsoft.{CURSOR}"),
    )
    in_body, in_rule, shipped = ({item["label"] for item in each["result"]["items"]} for each in answers)
    assert {"Relu", "common.relu", "swapped"} <= in_body and "ReLU" not in in_body
    assert {"ReLU", "vendor.Bare"} <= in_rule and "Relu" not in in_rule
    assert "Gelu" in shipped


def test_every_half_typed_body_gets_answers(ask):
    methods = ("hover", "completion", "documentSymbol")
    ends = range(BODIES.index("op "), BODIES.index("rule "), 3)
    answers = ask(*((method, BODIES[:end] + CURSOR) for end in ends for method in methods))
    assert any(answer["diagnostics"] for answer in answers)


def test_the_sections_of_a_body_are_aligned(ask):
    (answer,) = ask(("formatting", "dialect custom\nop Twice( x ){\nwhen x.rank>0\nlet y=Add(x,x)\ny\n}"))
    assert answer["text"] == "dialect custom\nop Twice(x) {\n  when x.rank > 0\n  let  y = Add(x, x)\n  y\n}"


def test_the_pass_of_a_test(ask):
    head = "dialect onnx\n/// Takes ops apart.\npass lower\ntest pass "
    whole = head + f"lowe{CURSOR}r {{ given {{ input x; y = Neg(x) }}; expect unchanged }}"
    offers, hover, place = ask(("completion", head + CURSOR), ("hover", whole), ("definition", whole))
    assert [item["label"] for item in offers["result"]["items"]] == ["lower", "default"]
    assert "Takes ops apart." in hover["result"]["contents"]["value"]
    assert place["result"]["range"]["start"] == {"line": 2, "character": 5}


def test_every_half_typed_file_gets_answers(ask):
    methods = ("hover", "completion", "definition", "formatting")
    answers = ask(*((method, RULE[:end] + CURSOR) for end in range(len(RULE) + 1) for method in methods))
    assert answers[len(answers) // 2]["diagnostics"]
    assert not answers[-1]["diagnostics"]


def test_formatting(ask):
    (answer,) = ask(("formatting", RULE.replace("  when   is_long(p)", "when is_long( p )")))
    assert answer["text"].startswith(RULE[: RULE.index("test")])


def test_the_shipped_rules_are_formatted():
    rulec("--format", "--check", RULES, ROOT / "bench" / "rules", ROOT / "examples")


@pytest.mark.parametrize("folder", ["rules", "tests/language/rules"])
def test_formatting_is_idempotent_and_keeps_plans_and_comments(folder, tmp_path):
    files = sorted(shutil.copytree(ROOT / folder, tmp_path / "rules").rglob("*.rules"))
    compiled = [file for file in files if file.parent.name != "imported"]

    def meaning():
        rulec("--emit-cpp", *compiled, "--name=rules", "-o", "code", cwd=tmp_path)
        code = re.sub(r"(?m)^\s*//.*\n", "", (tmp_path / "code" / "rules.cpp").read_text())
        comments = [re.findall(r"//.*\S", file.read_text()) for file in files]
        return re.sub(r"\.(line|column) = \d+", "", code), comments

    before = meaning()
    for file in files:
        file.write_text(re.sub(r"(?m)^ +", "\t", file.read_text()))
    rulec("--format", "--check", "rules", cwd=tmp_path, status=1)
    rulec("--format", "rules", cwd=tmp_path)
    rulec("--format", "--check", "rules", cwd=tmp_path)
    assert meaning() == before


def test_highlighting(tmp_path):
    grammar = ROOT / "grammar" / "vscode" / "rules.tmLanguage.json"
    scope = json.loads(grammar.read_text())["scopeName"]
    shutil.copy(grammar, tmp_path / f"{scope}.json")
    compiler = Grammars(str(tmp_path)).compiler_for_scope(scope)
    state, kinds = compiler.root_state, {}
    for line in f"{RULE}\nop (nn.ReLU | F.relu)(x) = Relu(x)".splitlines(keepends=True):
        state, regions = highlight_line(compiler, state, line, first_line=False)
        kinds |= {
            line[region.start : region.end].strip(): region.scope[-1].split(".")[0] for region in regions
        }
    assert kinds["before"] == kinds["when"] == "keyword"
    assert kinds["/// Ünïcode 😀"] == "comment"
    assert kinds["Transpose"] in ("entity", "support")
    assert (kinds["op"], kinds["F.relu"]) == ("storage", "entity")
