"""`--verify` on the shipped rules, on wrong ones, and through the runtimes of other formats."""

import json
import re
import resource
import subprocess
import sys

import litert
import mnn_runtime
import numpy as np
import pytest
from command import RULEC, RULES, rulec, saved, with_stats

from scripts.dev.paths import ROOT
from scripts.mutate_rules import mutants_of

SAMPLES = ROOT / "tests" / "verify"


def test_every_onnx_rule_holds_on_200_instances(tmp_path):
    stats = with_stats(tmp_path, "--verify", RULES / "onnx", "--effort", 200, "--infinities")
    assert set(stats["verdicts"].values()) == {"holds"}
    assert {name: count for name, count in stats["instances"].items() if count < 200} == {}


OTHER_STACKS = ["tflite", "mnn", "pnnx", "webdnn"]


@pytest.mark.parametrize("stack", OTHER_STACKS)
def test_every_rule_of_another_stack_holds_on_100_instances(stack, tmp_path):
    stats = with_stats(tmp_path, "--verify", RULES / stack, "--effort", 100, "--infinities")
    assert set(stats["verdicts"].values()) == {"holds"}
    assert {name: count for name, count in stats["instances"].items() if count < 100} == {}


def samples(*patterns):
    paths = [path for pattern in patterns for path in sorted(SAMPLES.glob(pattern))]
    return pytest.mark.parametrize("rules", paths, ids=[path.stem for path in paths])


@samples("classics.rules", "wrong*.rules")
def test_wrong_rules_are_refuted(rules, tmp_path):
    verdicts = with_stats(tmp_path, "--verify", rules, status=1)["verdicts"]
    assert verdicts
    assert verdicts == dict.fromkeys(verdicts, "refuted")


@samples("right*.rules")
def test_right_rules_hold(rules, tmp_path):
    effort = 500 if rules.stem == "right" else 100
    assert set(with_stats(tmp_path, "--verify", rules, "--effort", effort)["verdicts"].values()) == {"holds"}


@pytest.mark.parametrize("dialect", ["custom", "onnx", "tflite"])
@pytest.mark.parametrize(("before", "after"), [("my.Blind", "my.Seen"), ("my.Seen", "my.Blind")])
def test_a_rule_is_skipped_for_an_op_without_a_body(dialect, before, after, tmp_path):
    text = f"""dialect {dialect}
op my.Blind(x) -> x.type
op my.Seen(x) = Neg(x)
rule r {{ before y = {before}(x); after y = {after}(x) }}"""
    arguments = ["--verify", saved(tmp_path / "blind.rules", text), "--effort", 10]
    refused, allowed = rulec(*arguments, status=1), rulec(*arguments, "--allow-skipped")
    assert refused.stdout == allowed.stdout
    assert refused.stdout.endswith("0 hold, 0 refuted, 0 unexercised, 1 skipped\n")
    assert "error: rule 'r' is skipped, since my.Blind has no body" in refused.stderr
    assert "warning: rule 'r' is skipped, since my.Blind has no body" in allowed.stderr


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        ("before y = QUANTIZE(x: f32); after replace_input(x, y)", "holds"),
        ("before y = DEQUANTIZE(x); after replace_output(y, x)", "holds"),
        ("before y = RELU(x: i8); after x.scale = y.scale", "refuted"),
    ],
)
def test_a_changed_interface_is_compared_where_both_sides_have_it(rule, verdict, tmp_path):
    rules = saved(tmp_path / "r.rules", f"dialect tflite\nrule r {{ changes interface; {rule} }}")
    stats = with_stats(tmp_path, "--verify", rules, "--effort", 30, status=int(verdict != "holds"))
    assert stats["verdicts"] == {"r": verdict}


@pytest.mark.parametrize(("factor", "verdict", "status"), [(-1, "holds", 0), (2, "refuted", 1)])
def test_a_rule_meets_the_names_in_its_tests(factor, verdict, status, tmp_path):
    text = f"""dialect onnx
rule r {{ before y = Neg(x: f32); when "head" in y.name and x.name == "y"; after y = Mul(x, {factor}) }}
test r {{ given {{ input y: f32[2]; head = Neg(y); z = Abs(head) }}; expect z = Abs(Mul(y, {factor})) }}"""
    rules = saved(tmp_path / "named.rules", text)
    assert with_stats(tmp_path, "--verify", rules, "--effort", 20, status=status)["verdicts"] == {
        "r": verdict
    }


@pytest.mark.parametrize(
    ("factor", "flags", "verdict"),
    [(-1, [], "holds"), (2, [], "refuted"), (-1, ["--set", "is_on=false"], "unexercised")],
)
def test_a_rule_that_is_off_gets_the_options_of_its_tests(factor, flags, verdict, tmp_path):
    text = f"""dialect onnx
option is_on: bool = false
rule r {{ before y = Neg(x: f32); when is_on; after y = Mul(x, {factor}) }}
test r with (is_on = true) {{ given {{ input x: f32[2]; y = Neg(x) }}; expect y = Mul(x, {factor}) }}"""
    rules = saved(tmp_path / "off.rules", text)
    done = rulec("--verify", rules, "--effort", 20, *flags, status=int(verdict != "holds"))
    assert re.search(rf"^r +{verdict}", done.stdout, re.MULTILINE)
    assert ('test r with (is_on = true) "found by --verify"' in done.stderr) == (verdict == "refuted")
    assert done.stderr.count("is not verified") == (verdict == "unexercised")


def test_a_rule_that_is_costly_to_try_is_given_up_about_as_soon_as_a_cheap_one(tmp_path):
    def seconds(rule):
        start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        rules = saved(tmp_path / "idle.rules", f"dialect onnx\n{rule}")
        assert "1 unexercised" in rulec("--verify", rules, "--effort", 50, status=1).stdout
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start

    cheap = 'rule r { before y = Relu(x); when x.name == "none"; after y = Abs(x) }'
    costly = """rule r {
      before { *ys = *Relu(x) reading x; *zs = *(Relu | Neg)(x) reading x }
      after { *ys = [Abs(x) for _ in ys]; *zs = [Exp(x) for _ in zs] }
    }"""
    assert seconds(costly) < 15 * seconds(cheap)


def test_infinite_constants_are_tried_on_request():
    arguments = ["--verify", SAMPLES / "right.rules", "--only", "factor_out", "--infinities"]
    assert "inf]" in rulec(*arguments, status=1).stderr


@pytest.mark.parametrize(("flags", "verdict", "status"), [([], "holds", 0), (["--infinities"], "refuted", 1)])
def test_the_limits_of_floats_are_tried_on_request(flags, verdict, status, tmp_path):
    verdicts = with_stats(tmp_path, "--verify", SAMPLES / "fragile.rules", *flags, status=status)["verdicts"]
    assert list(verdicts.values()) == [verdict] * 3


def test_counterexamples_can_be_pasted_and_fail_as_tests(tmp_path):
    source = SAMPLES / "classics.rules"
    report = rulec("--verify", source, status=1).stderr
    assert report == rulec("--verify", source, status=1).stderr
    tests = re.findall(r"^  test .*?^  \}$", report, re.MULTILINE | re.DOTALL)
    pasted = saved(tmp_path / "pasted.rules", "\n".join([source.read_text(), *tests]))
    assert rulec("--test", pasted, status=1).stdout.endswith("0 passed, 5 failed\n")


def mutate_a_share(stacks, **options):
    script = [sys.executable, ROOT / "scripts" / "mutate_rules.py", "--rulec", RULEC, "--sample=40"]
    return subprocess.run([*script, *(RULES / stack for stack in stacks)], **options)


def test_a_share_of_the_mutants_is_refuted():
    mutate_a_share(["onnx"], check=True)


# These may be wrong, and the search does not show it. docs/verifying.md says why.
KNOWN_SURVIVORS = {
    "tflite/fold_scale_into_fully_connected: is_clamp(activation) -> true",
    "mnn/fuse_scale: scales_bias(b, factors) -> true",
    "pnnx/fold_batch_norm_into_layer: is_wide_float(w.dtype) -> true",
    'pnnx/fuse_index_expression: "(" not in text -> true',
    "pnnx/merge_reshapes_by_result: has_stated_rank(second, h) -> true",
}


def test_only_known_mutants_survive_in_a_share_of_the_other_stacks():
    done = mutate_a_share(OTHER_STACKS, capture_output=True, text=True, check=False)
    assert done.stderr == ""
    assert "\n40 of " in done.stdout
    assert set(re.findall(r"^missed +\w+ +(.*)$", done.stdout, re.MULTILINE)) <= KNOWN_SURVIVORS


def test_a_bracket_in_a_string_opens_nothing(tmp_path):
    rule = 'rule r {\n  before y = Relu(x)\n  when   "(" in s and t\n  after  y = x\n}\n'
    labels = [mutant.label for mutant in mutants_of(saved(tmp_path / "r.rules", rule))]
    assert labels == ['r: "(" in s -> true', "r: t -> true"]


def test_comments_are_not_mutated(tmp_path):
    rule = 'rule r {\n  before y = Relu(x)\n  when   s == "//" // Sub(a, b) and c[0] < 1\n  after  y = x\n}\n'
    labels = [mutant.label for mutant in mutants_of(saved(tmp_path / "r.rules", rule))]
    assert labels == ['r: s == "//" -> true', 'r: s == "//" -> s != "//"']


@pytest.mark.parametrize(("dialect", "runtime"), [("tflite", litert), ("mnn", mnn_runtime)])
def test_pairs_agree_in_their_own_runtime(dialect, runtime, tmp_path):
    stats = with_stats(tmp_path, "--verify", RULES, "--only", dialect, "--effort", 20, "-o", tmp_path)
    assert set(stats["verdicts"].values()) == {"holds"}
    folders = sorted((tmp_path / dialect).iterdir())
    assert folders
    for folder in folders:
        pairs = {path: json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))}
        jobs = [
            ([path.with_suffix(f".{side}.{dialect}") for side in ("before", "after")], inputs_of(pair))
            for path, pair in pairs.items()
        ]
        compared = 0
        for (path, pair), (before, after) in zip(pairs.items(), runtime.run_pairs(jobs)):
            if before is None:
                continue
            assert after is not None, f"only the original of {path} runs"
            # A fold adds up in another order than a kernel does.
            tolerance = 1e-3 if pair["changes_rounding"] else 1e-6 if folder.name == "fold_constants" else 0
            for expected, actual in zip(before, after, strict=True):
                scale = np.abs(expected[np.isfinite(expected)].astype(float)).max(initial=1)
                np.testing.assert_allclose(
                    actual, expected, tolerance, tolerance * scale, err_msg=path, strict=True
                )
            compared += 1
        # MNN cannot run the plugin that this rule replaces, so test_mnn.py compares its result with NumPy.
        assert compared or folder.name == "transform_shuffle_channel", f"no pair of {folder.name} runs"
    written = {folder.name for folder in (tmp_path / dialect).iterdir()}
    assert {name.split(".")[-1] for name in stats["verdicts"]} == written


def inputs_of(pair):
    def array(given):
        kind, bits = given["dtype"][0], given["dtype"][1:]
        dtype = np.dtype(f"{kind}{int(bits) // 8}" if bits.isdigit() else bool)
        elements = [float(each) if isinstance(each, str) else each for each in given["elements"]]
        return np.array(elements).astype(dtype).reshape(given["shape"])

    return {given["name"]: array(given) for given in pair["inputs"]}
