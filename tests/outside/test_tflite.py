"""TFLite and Circle files, judged by their makers' bindings and runtimes, and by Arm NN."""

import itertools
import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import litert
import numpy as np
import pytest
from command import models_in
from tflite_fields import fields_of

from scripts.dev import debian, venvs
from scripts.dev.paths import ROOT, RULEC, SHARED

HERE = Path(__file__).parent
RULES = ROOT / "rules"
TRANSPOSE_RULE = RULES / "tflite" / "transpose_as_reshape.rules"
SLICE_RULE = RULES / "tflite" / "strided_slice_as_reshape.rules"
EXAMPLES = ROOT / "examples" / "tflite"
CORPUS = SHARED / "models"
MODELS = [
    model
    for suffix in ("tflite", "circle")
    for folder in (EXAMPLES, CORPUS / suffix)
    for model in models_in(folder, f"*.{suffix}")
]
CANNOT_RUN = {
    "audio_preprocessor_int8": "needs custom ops",
    "sparse_tensor": "needs a custom op",
    "while_000": "needs a custom op",
    "blockwise_quantized": "crashes LiteRT",
}

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"there is no model corpus in {CORPUS}")
each_model = pytest.mark.parametrize("model", MODELS)


def apply(rules, model, out, *flags):
    """How often each rule fired."""
    stats = out.with_suffix(".json")
    command = [RULEC, "--apply", rules, model, "-o", out, "--stats", stats, *flags]
    assert not subprocess.run(command, check=True, stderr=subprocess.PIPE).stderr
    return json.loads(stats.read_text())["rewrites"]


def convert(statements, out):
    """Graph text as a model file."""
    source = out.with_suffix(".graph")
    source.write_text(f"dialect {out.suffix[1:]}\n{statements}")
    assert not apply("builtin", source, out, "--disable", "default")
    return out


def assert_same_outputs(before, after, tolerance=0, name=""):
    assert before.keys() == after.keys()
    for signature, outputs in before.items():
        assert outputs
        assert outputs.keys() == after[signature].keys()
        for key, expected in outputs.items():
            np.testing.assert_allclose(
                after[signature][key], expected, tolerance, tolerance, err_msg=name, strict=True
            )


@each_model
def test_comes_back_byte_for_byte(model, tmp_path):
    assert not apply(RULES, model, tmp_path / model.name, "--disable", "default")
    assert (tmp_path / model.name).read_bytes() == model.read_bytes()


@each_model
def test_a_rule_and_its_inverse_keep_every_field(model, tmp_path):
    marked, restored = (tmp_path / f"{name}{model.suffix}" for name in ("marked", "restored"))
    marks = apply(HERE / "tflite" / "mark.rules", model, marked)["mark"]
    assert apply(HERE / "tflite" / "unmark.rules", marked, restored) == {"unmark": marks}
    before, after = litert.call(fields_of, model, restored)
    assert after == before


@each_model
def test_back_ends_agree_and_a_second_run_changes_nothing(model, tmp_path):
    once, compiled, twice = (tmp_path / f"{name}{model.suffix}" for name in ("once", "compiled", "twice"))
    apply(RULES, model, once)
    apply("builtin", model, compiled)
    assert not apply("builtin", once, twice)
    assert once.read_bytes() == compiled.read_bytes() == twice.read_bytes()


@each_model
def test_outputs_stay_the_same(model, tmp_path):
    if model.stem in CANNOT_RUN:
        pytest.skip(f"the original {CANNOT_RUN[model.stem]}")
    fired = apply(RULES, model, tmp_path / model.name)
    outputs = litert.call(litert.run_all_here, [model, tmp_path / model.name])
    assert_same_outputs(*outputs, tolerance_after(fired))


def tolerance_after(rules):
    return 1e-4 if any(rule.startswith(("fold_scale", "fold_shift")) for rule in rules) else 0


def firing_rule_tests():
    """The file, the rule and the `given` of each."""
    pattern = r"^test (?!pass )(\w+)[^\n]*\n  given \{\n(.*?)^  \}\n  expect (?!unchanged)"
    for file in sorted((RULES / "tflite").glob("*.rules")):
        for test in re.split(r"\n(?=test )", file.read_text()):
            if match := re.match(pattern, test, re.DOTALL | re.MULTILINE):
                yield file, *match.groups()


def fixing_the_inputs(statements):
    return [
        f"--input-shape={name}={re.sub('[a-z]+', '_', sizes)}"
        for name, sizes in re.findall(r"input (\w+): \w+\[(.*?)\]", statements)
    ]


def test_rule_tests_hold_in_litert(tmp_path):
    """The `given` of each test that fires computes the same before and after its rule."""
    cases = []
    for file, rule, given in firing_rule_tests():
        before = convert(given, tmp_path / f"{rule}_{len(cases)}.tflite")
        after = before.with_suffix(".opt.tflite")
        only = ["--disable", "default", "--enable", rule]
        assert rule in apply(file, before, after, *only, *fixing_the_inputs(given))
        cases.append((rule, [before, after]))
    rules = re.findall(r"^rule (\w+)", "".join(map(Path.read_text, RULES.glob("tflite/*"))), re.MULTILINE)
    assert {rule for rule, _ in cases} == set(rules)
    results = litert.call(litert.run_groups_here, [pair for _, pair in cases], 2)
    for (rule, pair), outputs in zip(cases, results):
        assert_same_outputs(*outputs, tolerance_after([rule]), pair[0].name)


ONCE_WRONG_IF_RESIZED = [
    "input x: f32[1, 4]\ny = TANH(RESHAPE(x, shape = [1, -1]))",
    "input x: f32[1, 4]\ny = TANH(SLICE(x, [0, 0], [1, 4]))",
    "input x: f32[1, 4]\ny = TANH(STRIDED_SLICE(x, [0, 0], [1, 4], [1, 1]))",
    "input x: f32[1, 4]\ny = RESHAPE(TRANSPOSE(x, [1, 0]), shape = [-1])",
    "input x: f32[1, 1]\ny = TANH(TRANSPOSE(x, [1, 0]))",
    "input x: f32[1, 2, 3, 1]\ny = TANH(TRANSPOSE(x, [0, 3, 1, 2]))",
    "input x: f32[1, 2, 3]\ny = TANH(STRIDED_SLICE(x, [0], [1], [1], shrink_axis_mask = 1))",
    "input x: f32[1, 3]\ny = TANH(MUL(x, [1, 1, 1]))",
    "input x: f32[1, 3]\ny = TANH(RESHAPE(SQUEEZE(x), shape = [-1]))",
    "input x: f32[1, 3]\ny = TANH(RESHAPE(MUL(EXPAND_DIMS(SQUEEZE(x), -1), 2.0), shape = [-1, 1]))",
]


def test_a_resized_result_agrees_or_fails_to_run(tmp_path):
    pairs = []
    for given in [given for _, _, given in firing_rule_tests()] + ONCE_WRONG_IF_RESIZED:
        before = convert(given, tmp_path / f"{len(pairs)}.tflite")
        apply("builtin", before, before.with_suffix(".opt.tflite"))
        pairs.append((before, before.with_suffix(".opt.tflite")))
    runs = litert.call(litert.run_resized_here, pairs)
    assert len(runs) > 2 * len(pairs)
    for name, before, after in runs:
        assert_same_outputs({None: before}, {None: after}, 1e-4, name)


PADDED_CONVOLUTION = """
input x: f32[1, 4, 4, 1]
const w: f32[1, 3, 3, 1] = [1, 2, 3, 4, 5, 6, 7, 8, 9]
const amounts: i32[4, 2] = [0, 0, 0, 1, 0, 1, 0, 0]
y = TRANSPOSE(CONV_2D(PAD(x, amounts), w, [0.0], padding = VALID, stride_h = 2, stride_w = 2), [0, 3, 1, 2])
"""


@pytest.mark.parametrize(
    ("sizes", "fired", "run_at", "listed", "signature"),
    [
        ("1,4,4,1", {"fuse_pad_into_conv", "transpose_as_reshape"}, (1, 4, 4, 1), [1, 1, 2, 2], None),
        ("2,7,6,1", {"transpose_as_reshape"}, (2, 7, 6, 1), [2, 1, 3, 3], None),
        (
            "_,6,6,1",
            {"fuse_pad_into_conv", "transpose_as_reshape"},
            (3, 6, 6, 1),
            [1, 1, 3, 3],
            [-1, 1, 3, 3],
        ),
        ("1,_,_,1", set(), (1, 5, 8, 1), [1, 1, 2, 2], [1, 1, -1, -1]),
    ],
)
def test_input_shape_fixes_or_opens_sizes(sizes, fired, run_at, listed, signature, tmp_path):
    before, after = convert(PADDED_CONVOLUTION, tmp_path / "in.tflite"), tmp_path / "out.tflite"
    assert set(apply("builtin", before, after, "--input-shape", f"x={sizes}")) == fired
    (graph,) = litert.call(fields_of, after)[0]["subgraphs"]
    output = graph["tensors"][graph["outputs"][0]]
    assert (output["shape"], output["shapeSignature"]) == (listed, signature)
    inputs = {"x": np.random.default_rng(0).random(run_at, np.float32)}
    expected = litert.call(litert.run_here, before, inputs, None, False)
    assert_same_outputs({None: expected}, {None: litert.run(after, inputs)}, 1e-6)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--input-shape=x=2,65", "cannot run at these sizes"),
        ("--input-shape=y=2,5", "no size for the -1"),
        ("--input-shape=x=2", "its rank cannot be 1"),
        ("--input-shape=z=2,64", "no input is called 'z'"),
        ("--dim=batch=2", "only an ONNX model"),
    ],
)
def test_sizes_that_cannot_be_are_refused(flag, message, tmp_path):
    inputs = "input x: f32[2, 64]\ninput y: f32[2, 4]\n"
    reshapes = "p = RESHAPE(x, shape = [2, 8, 8])\nq = RESHAPE(y, shape = [-1, 4])"
    model = convert(inputs + reshapes, tmp_path / "in.tflite")
    run = subprocess.run(
        [RULEC, "--apply", "builtin", model, flag], capture_output=True, text=True, check=False
    )
    assert run.returncode != 0
    assert message in run.stderr
    assert not model.with_suffix(".opt.tflite").exists()


def test_litert_has_every_version_that_can_be_written():
    table = (ROOT / "runtime/dialects/tflite/op_versions.inc").read_text().split('R"(')[1]
    versions = {}
    for ops, cases in re.findall(r"([^:;]+):([^;]*)", table):
        otherwise = set() if "=always" in cases else {1}
        versions |= dict.fromkeys(ops.split(), {int(n) for n in re.findall(r"(\d+)=", cases)} | otherwise)
    known = litert.call(litert.op_versions_here)
    assert len(versions) > 90
    assert versions.keys() <= known.keys()
    # An op that LiteRT lacks altogether has no version to get right.
    written = {op: versions.get(op, {1}) for op, accepted in known.items() if accepted}
    assert {op: needed - known[op] for op, needed in written.items() if needed - known[op]} == {}


@pytest.mark.parametrize(
    ("after", "fired"),
    [
        ("RELU(t)", {}),
        ("RELU6(t)", {}),
        ("ADD(t, 0.5, fused_activation_function = RELU)", {}),
        ("RELU(ADD(t, 0.5))", {"fold_shift_into_bias": 1}),
    ],
)
def test_a_layer_with_blockwise_weights_takes_a_bias_but_no_activation(after, fired, tmp_path):
    weights = np.random.default_rng(0).integers(-8, 8, 8 * 64).tolist()
    statements = (
        f"input x: f32[1, 64]\nconst w: i4[8, 64] = {weights}\nt = FULLY_CONNECTED(x, w)\ny = {after}"
    )
    pair = [convert(statements, tmp_path / "in.tflite"), tmp_path / "out.tflite"]
    litert.call(litert.quantize_by_blocks_here, pair[0], "w", 32)
    assert apply("builtin", *pair) == fired
    assert_same_outputs(*litert.call(litert.run_all_here, pair), 1e-5)


def test_a_new_op_gets_a_version_that_runs(tmp_path):
    model = convert("input x: f32[3]\ny = BROADCAST_TO(x, shape = [2, 3])", tmp_path / "in.tflite")
    assert litert.run(model, {"x": np.arange(3, dtype=np.float32)})["y"].tolist() == [[0, 1, 2]] * 2


@pytest.mark.parametrize(
    ("rules", "model", "flags", "count", "batches"),
    [
        (TRANSPOSE_RULE, EXAMPLES / "transpose.tflite", [], 1, [1, 2]),
        (SLICE_RULE, EXAMPLES / "strided_slice.circle", [], 1, [1]),
        pytest.param(
            TRANSPOSE_RULE, CORPUS / "tflite/basic_pitch_nmp.tflite", [], 25, [1, 2], marks=needs_corpus
        ),
        pytest.param(
            SLICE_RULE,
            CORPUS / "tflite/dynamic_shapes.tflite",
            ["--input-shape=y=1,90,1024"],
            2,
            [1],
            marks=needs_corpus,
        ),
    ],
    ids=["transpose", "strided_slice", "basic_pitch_nmp", "dynamic_shapes"],
)
def test_one_pass_alone(rules, model, flags, count, batches, tmp_path):
    assert apply(rules, model, tmp_path / model.name, *flags) == {rules.stem: count}
    for batch in batches:
        assert_same_outputs(*litert.call(litert.run_all_here, [model, tmp_path / model.name], batch))


@needs_corpus
def test_transposes_of_dynamic_shapes_stay(tmp_path):
    apply(RULES, CORPUS / "tflite/dynamic_shapes.tflite", tmp_path / "out.tflite")
    assert subprocess.check_output([RULEC, "--print", tmp_path / "out.tflite"]).count(b"= TRANSPOSE(") == 2


def test_an_appended_zip_survives(tmp_path):
    model = Path(shutil.copy(EXAMPLES / "transpose.tflite", tmp_path))
    with zipfile.ZipFile(model, "a") as archive:
        archive.writestr("labels.txt", "cat\ndog\n")
    assert apply("builtin", model, tmp_path / "out.tflite")
    with zipfile.ZipFile(tmp_path / "out.tflite") as archive:
        assert archive.read("labels.txt") == b"cat\ndog\n"


@pytest.mark.skipif(not debian.is_available(), reason="Arm NN 20.08 needs Debian 12 with apt and Python")
def test_arm_nn_removes_the_same_transposes(tmp_path):
    cases = [
        (list(shape), list(perm))
        for rank in range(1, 5)
        for shape in itertools.product([1, 2], repeat=rank)
        for perm in itertools.permutations(range(rank))
    ]
    lines = (
        f"input x{i}: f32{shape}\ny{i} = TRANSPOSE(x{i}, {perm})\n" for i, (shape, perm) in enumerate(cases)
    )
    model = convert("".join(lines), tmp_path / "in.tflite")
    fixed = (f"--input-shape=x{i}={','.join(map(str, shape))}" for i, (shape, _) in enumerate(cases))
    apply(TRANSPOSE_RULE, model, tmp_path / "out.graph", *fixed)
    ours = set(re.findall(r"^y(\d+)\b.* = RESHAPE", (tmp_path / "out.graph").read_text(), re.MULTILINE))

    (libraries,) = debian.armnn().glob("usr/lib/*-linux-gnu*")
    environment = {"LD_LIBRARY_PATH": libraries, "PYTHONPATH": libraries.parent / "python3/dist-packages"}
    oracle = [venvs.pyarmnn(), HERE / "armnn_oracle.py", libraries / "armnn22", model, tmp_path / "out.dot"]
    subprocess.run(oracle, env=environment, check=True)
    theirs = set(re.findall(r"as_reshape-Transpose:0:(\d+)", (tmp_path / "out.dot").read_text()))
    assert 0 < len(theirs) < len(cases)
    assert ours == theirs


@pytest.mark.parametrize(
    ("script", "folder"),
    [
        (["-m", "scripts.tables.tflite"], ROOT / "runtime/dialects/tflite"),
        ([EXAMPLES / "make_models.py"], EXAMPLES),
    ],
    ids=["layouts", "examples"],
)
def test_generated_files_are_current(script, folder, tmp_path):
    subprocess.run([venvs.litert(), *script, tmp_path], cwd=ROOT, check=True)
    first, second = tmp_path.iterdir()
    for made in (first, second):
        assert made.read_bytes() == (folder / made.name).read_bytes()
