"""The channel-mode rules, beside the rules of the webdnn package itself."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from scripts.dev import venvs
from scripts.dev.paths import ROOT, RULEC

GRAPHS = 60
OURS = {
    "insert": "convert_operand,convert_result",
    "redundant": "replace_redundant_packing,replace_redundant_unpacking",
    "nonsense": "cancel_conversions",
    "inout": "drop_input_conversion,drop_output_conversion",
}


def apply(rules, text, folder, *flags):
    source, result = folder / "in.graph", folder / "out.graph"
    source.write_text(text)
    subprocess.run([RULEC, "--apply", rules, source, "-o", result, *flags], check=True, capture_output=True)
    return result.read_text()


def meaning(text):
    """Each output as a term with the mode and order of every value in it, so that names do not count."""
    stated = dict(re.findall(r"^(\S+\.(?:mode|order)) = (.*)$", text, re.MULTILINE))
    terms = {}

    def define(name, term):
        terms[name] = (term, stated.get(f"{name}.mode", "R"), stated.get(f"{name}.order"))

    for position, name in enumerate(re.findall(r"^input (\w+)", text, re.MULTILINE)):
        define(name, position)
    for name, op, operands in re.findall(r"^(\w+)(?::.*)? = (\w+)\((.*)\)$", text, re.MULTILINE):
        define(name, (op, *(terms[operand] for operand in operands.split(", "))))
    return [terms[name] for name in text.rsplit("output ", 1)[1].strip().split(", ")]


@pytest.fixture(scope="module", params=OURS)
def cases(request):
    command = [venvs.webdnn(), Path(__file__).with_name("webdnn_oracle.py"), request.param, str(GRAPHS)]
    return request.param, json.loads(subprocess.check_output(command))


def test_rule_agrees_with_the_package(cases, tmp_path):
    rule, pairs = cases
    assert sum(before != after for before, after in pairs) > GRAPHS / 2
    for before, after in pairs:
        ours = apply("builtin", before, tmp_path, "--disable", "default", "--enable", OURS[rule])
        assert meaning(ours) == meaning(after), before


def test_all_rules_reach_one_fixed_point(cases, tmp_path):
    for before, _ in [*cases[1], ((ROOT / "examples/webdnn/convolution.graph").read_text(), None)]:
        once = apply("builtin", before, tmp_path)
        assert apply(ROOT / "rules", before, tmp_path) == once
        assert apply("builtin", once, tmp_path) == once
