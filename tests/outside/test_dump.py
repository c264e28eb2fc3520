"""--dump copes with every form of the language. tests/transcripts/dump.md pins its text."""

import re

import pytest
from command import RULES, rulec

from scripts.dev.paths import ROOT

LANGUAGE = sorted((ROOT / "tests" / "language" / "rules").glob("*.rules"))


@pytest.mark.parametrize("paths", [[RULES], LANGUAGE], ids=["shipped", "language"])
def test_each_rule_is_in_each_stage(paths):
    def names(pattern, *flags):
        return set(re.findall(pattern, rulec(*flags, *paths).stdout, re.MULTILINE))

    # A colon follows the name of an option.
    listed = names(r"^  (\S+)(?<!:)(?:\s|$)", "--list")
    assert listed
    assert names(r"^rule `?([^\s`(]+)", "--dump", "--stage=check") == listed
    assert names(r"^match `?([^\s`(]+)", "--dump", "--stage=plan") == listed
    assert names(r"^rewrite `?([^\s`(]+)", "--dump", "--stage=plan") == listed
    assert names(r"^ +propose `?([^\s`(]+)", "--dump", "--stage=tree") == listed
