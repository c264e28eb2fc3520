"""PNNX files and rules, beside what pnnx itself writes and what PyTorch computes."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from command import rulec, saved

from scripts.dev import venvs
from scripts.dev.paths import ROOT, RULEC, SHARED
from scripts.dev.process import SYSTEM_PYTHON
from tests.outside.bodies import batch
from tests.outside.pnnx_file import bin_of, load, value_of

HERE = Path(__file__).parent
EXAMPLE = ROOT / "examples/pnnx/indexing.pnnx.param"
CORPUS = SHARED / "models/pnnx"
CONVERTED = ["indexing", "layers", "zoo"]
SAMPLES = ["simple_ops", "simple_ops2", "test_linear"]
NETWORKS = ["resnet", "shufflenet", "swin", "vit"]

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"there are no models in {CORPUS}")

# Rebuilds each op behind a mark, whose unknown rank keeps the rule from firing again, and negates weights.
MARK = """dialect pnnx
op check.Mark(x) -> _
ops Layer = nn.Conv1d | nn.Conv2d | nn.Linear
"""
THERE = """
rule any_op {
  before *ys = f@_(x, *xs, **rest)
  when   f != check.Mark and x.rank >= 0
  after  *ys = f(check.Mark(x), *xs, **rest)
}
rule layer {
  priority 1
  before y = f@Layer(x, weight = w, **rest)
  when   x.rank >= 0
  after  y = f(check.Mark(x), weight = -w, **rest)
}
"""
BACK = """
rule any_op {
  before *ys = f@_(check.Mark(x), *xs, **rest)
  after  *ys = f(x, *xs, **rest)
}
rule layer {
  priority 1
  before y = f@Layer(check.Mark(x), weight = w, **rest)
  after  y = f(x, weight = -w, **rest)
}
"""


def with_torch(script, *arguments):
    command = [SYSTEM_PYTHON, ROOT / "dev", "torch", HERE / script, *arguments]
    return subprocess.check_output(command, text=True)


@pytest.fixture(scope="module")
def conversion(tmp_path_factory):
    """The folder of the converted models, and the converter."""
    folder = tmp_path_factory.mktemp("pnnx")
    return folder, Path(with_torch("pnnx_models.py", folder).splitlines()[-1])


@pytest.fixture(params=["example", *CONVERTED, *(pytest.param(name, marks=needs_corpus) for name in SAMPLES)])
def model(request):
    if request.param == "example":
        return EXAMPLE
    folder = CORPUS if request.param in SAMPLES else request.getfixturevalue("conversion")[0]
    return folder / f"{request.param}.pnnx.param"


def apply(rules, model, out):
    """The rules that fired, and how often."""
    stats = out.with_suffix(".json")
    command = [RULEC, "--apply", rules, model, "-o", out, "--stats", stats]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(stats.read_text())["rewrites"]


def rule_file(folder, text):
    (folder / "check.rules").write_text(MARK + text)
    return folder / "check.rules"


def contents(param):
    return param.read_text(), bin_of(param).read_bytes()


def expect_same_results(*pairs):
    with_torch("pnnx_run.py", *(path for pair in pairs for path in pair))


def test_comes_back_unchanged_if_no_rule_fires(model, tmp_path):
    out = tmp_path / "out.pnnx.param"
    assert not apply(rule_file(tmp_path, BACK), model, out)
    assert (out.read_bytes(), bin_of(out).read_bytes()) == (model.read_bytes(), bin_of(model).read_bytes())


def test_the_script_that_pnnx_wrote_still_finds_its_weights(conversion, tmp_path):
    for name in ("layers.pnnx.param", "layers.pnnx.bin", "layers_pnnx.py"):
        shutil.copy(conversion[0] / name, tmp_path)
    model = tmp_path / "layers.pnnx.param"
    before = bin_of(model).read_bytes()
    apply("builtin", model, model)
    (archive,) = re.findall(r"ZipFile\('(.*)', 'r'\)", (tmp_path / "layers_pnnx.py").read_text())
    assert (tmp_path / archive).read_bytes() == before != bin_of(model).read_bytes()


@needs_corpus
def test_a_model_without_its_weights_is_refused(tmp_path):
    command = [RULEC, "--apply", "builtin", CORPUS / "resnet18_batch1.pnnx.param", "-o", "out.pnnx.param"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert '"resnet18_batch1.pnnx.bin": No such file' in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_rule_and_its_inverse_give_the_bytes_that_pnnx_wrote(model, tmp_path):
    there, back = tmp_path / "there.pnnx.param", tmp_path / "back.pnnx.param"
    fired = apply(rule_file(tmp_path, THERE), model, there)
    ops = [op for op in load(model) if op.inputs and op.type != "pnnx.Output"]
    assert sum(fired.values()) == len(ops)
    marked = {op.name: op for op in load(there)}
    for op in ops:
        if op.type in ("nn.Conv1d", "nn.Conv2d", "nn.Linear"):
            old, new = (np.frombuffer(each.weights["weight"][1], "<f4") for each in (op, marked[op.name]))
            assert np.array_equal(new, -old)

    assert apply(rule_file(tmp_path, BACK), there, back) == fired
    assert load(back) == load(model)
    # The example's archive is Python's, which fills in more of the headers.
    assert model == EXAMPLE or contents(back) == contents(model)


def test_lines_written_from_scratch_say_the_same(model, tmp_path):
    """Graph text keeps no spellings or names of ops, and takes only arguments that the dialect knows."""
    text, out = tmp_path / "model.graph", tmp_path / "out.pnnx.param"
    apply(rule_file(tmp_path, BACK), model, text)
    apply(rule_file(tmp_path, BACK), text, out)
    for old, new in zip(load(model), load(out), strict=True):
        assert (old.type, old.inputs, old.outputs, old.weights) == (
            new.type,
            new.inputs,
            new.outputs,
            new.weights,
        )
        assert old.types == new.types
        assert old.type.startswith("nn.") or old.roles.items() <= new.roles.items()
        for key, spelling in old.parameters.items():
            ours, theirs = value_of(new.parameters.get(key, "None")), value_of(spelling)
            assert ours == theirs or (key == "dim" and ours == (theirs,)), (old.name, key)


def test_back_ends_agree_and_a_second_run_changes_nothing(model, tmp_path):
    interpreted, compiled, twice = (tmp_path / f"{name}.pnnx.param" for name in "abc")
    apply(ROOT / "rules", model, interpreted)
    apply("builtin", model, compiled)
    assert not apply("builtin", compiled, twice)
    assert contents(interpreted) == contents(compiled) == contents(twice)


def test_fused_indices_are_the_text_that_pnnx_writes(conversion, tmp_path):
    out = tmp_path / "out.pnnx.param"
    assert apply(ROOT / "rules/pnnx/fuse_index_expression.rules", EXAMPLE, out) == {
        "fuse_index_expression": 4
    }
    assert {op.type for op in load(out)} == {"pnnx.Input", "Tensor.index", "pnnx.Output"}

    def indexings(param):
        ops = (op for op in load(param) if op.type == "Tensor.index")
        return [(len(op.inputs), op.parameters, list(op.types.values())) for op in ops]

    assert indexings(out) == indexings(conversion[0] / "indexing.pnnx.param")


def test_rewritten_models_compute_what_pytorch_does(conversion, tmp_path):
    folder = conversion[0]
    indexing, layers = tmp_path / "indexing.pnnx.param", tmp_path / "layers.pnnx.param"
    fired = apply("builtin", EXAMPLE, indexing) | apply("builtin", folder / "layers.pnnx.param", layers)
    files = (ROOT / "rules/pnnx").iterdir()
    assert set(fired) == {
        name for file in files for name in re.findall(r"^rule (\w+)", file.read_text(), re.M)
    }
    expect_same_results(
        (folder / "indexing.io", EXAMPLE),
        (folder / "indexing.io", indexing),
        (folder / "layers.io", folder / "layers.pnnx.param"),
        (folder / "layers.io", layers),
        (folder / "zoo.io", folder / "zoo.pnnx.param"),
    )


@needs_corpus
def test_rewritten_samples_compute_the_same(tmp_path):
    pairs = [(CORPUS / f"{name}.pnnx.param", tmp_path / f"{name}.pnnx.param") for name in SAMPLES]
    for before, after in pairs:
        apply("builtin", before, after)
    expect_same_results(*pairs)


def with_random_weights(param, folder):
    copy, random = Path(shutil.copy(param, folder)), np.random.default_rng(0)
    with zipfile.ZipFile(bin_of(copy), "w") as archive:
        for line in copy.read_text().splitlines():
            for key, shape in re.findall(r"@(\w+)=(\S+)f32", line):
                weight = random.normal(0, 0.03, value_of(shape)).astype(np.float32)
                archive.writestr(f"{line.split()[1]}.{key}", weight.tobytes())
    return copy


def inputs_for(param):
    random = np.random.default_rng(0)
    types = {op.outputs[0]: op.types[op.outputs[0]] for op in load(param) if op.type == "pnnx.Input"}
    return {
        name: random.normal(size=value_of(text.removesuffix("f32"))).astype(np.float32)
        for name, text in types.items()
    }


@pytest.fixture(scope="module")
def runs(conversion, tmp_path_factory):
    """By name: a model, its inputs, and the outputs and the shapes that PyTorch gives for them."""
    models = {"example": EXAMPLE} | {name: conversion[0] / f"{name}.pnnx.param" for name in CONVERTED}
    if CORPUS.is_dir():
        models |= {name: CORPUS / f"{name}.pnnx.param" for name in SAMPLES}
        models |= {name: SHARED / f"cases/pnnx/{name}.pnnx.param" for name in NETWORKS}
        weightless = CORPUS / "resnet18_batch1.pnnx.param"
        models["resnet18"] = with_random_weights(weightless, tmp_path_factory.mktemp("resnet18"))
    jobs = [(param, inputs_for(param)) for param in models.values()]
    traces = batch.run(venvs.torch(), "pnnx_run.trace", jobs)
    return {name: (*job, *trace) for name, job, trace in zip(models, jobs, traces, strict=True)}


each_run = pytest.mark.parametrize(
    "name",
    [
        "example",
        *CONVERTED,
        *(pytest.param(n, marks=needs_corpus) for n in [*SAMPLES, *NETWORKS, "resnet18"]),
    ],
)


@each_run
def test_every_shape_follows_from_those_of_the_inputs(name, runs, tmp_path):
    param, _, _, shapes = runs[name]
    lines = param.read_text().splitlines(keepends=True)
    bare = [line if line.startswith("pnnx.Input") else re.sub(r" #\S+", "", line) for line in lines]
    stripped = saved(tmp_path / param.name, "".join(bare))
    shutil.copy(bin_of(param), tmp_path)
    printed = rulec("--print", stripped).stdout
    inferred = {
        value: json.loads(sizes) for value, sizes in re.findall(r"`?([\w.]+)`?: \w+(\[[\d, ]*\])", printed)
    }
    assert {value: inferred.get(value) for value in shapes} == shapes


@each_run
@pytest.mark.parametrize("rules", ["none", "shipped"])
def test_written_as_onnx_it_gives_the_outputs_of_pytorch(name, rules, runs, tmp_path):
    param, feeds, expected, _ = runs[name]
    source = ROOT / "rules" if rules == "shipped" else saved(tmp_path / "none.rules", "dialect pnnx")
    rulec("--apply", source, param, "-o", tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    assert [each.name for each in session.get_inputs()] == list(feeds)
    for actual, wanted in zip(session.run(None, feeds), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, rtol=1e-4, atol=1e-5, strict=True)


@each_run
def test_the_shipped_rules_pass_validation(name, runs, tmp_path):
    rulec("--apply", ROOT / "rules", runs[name][0], "--validate", "-o", tmp_path / "out.pnnx.param")


@pytest.mark.parametrize("group", ["`prim::TupleConstruct`(b, x)", 'pnnx.Expression(x, b, expr = "[@1,@0]")'])
def test_each_tensor_in_a_group_is_an_output(group, tmp_path):
    text = f"""dialect pnnx
        input x: f32[2]
        a = F.relu(x)
        b = torch.neg(x)
        y = `prim::TupleConstruct`(a, {group}, a)"""
    graph, rules = saved(tmp_path / "m.graph", text), saved(tmp_path / "none.rules", "dialect pnnx")
    rulec("--apply", rules, graph, "-o", tmp_path / "m.onnx")
    outputs = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"x": np.float32([1, -2])})
    assert np.array_equal(outputs, [[1, 0], [-1, 2], [1, -2], [1, 0]])


def test_a_rule_folds_an_op_that_reads_constants(tmp_path):
    text = """dialect pnnx
        input x: f32[2]
        y = torch.mul(x, pnnx.Expression([1.0, -2.0], [3, 4], expr = "add(mul(@0,@1),size(@1,0))"))"""
    fold = "rule fold { before y = pnnx.Expression(*_: const, **_); after y = evaluate(y) }"
    apply(rule_file(tmp_path, fold), saved(tmp_path / "m.graph", text), tmp_path / "m.pnnx.param")
    weights = [op.weights["data"] for op in load(tmp_path / "m.pnnx.param") if op.weights]
    assert weights == [("(2)f32", np.float32([5, -6]).tobytes())]


TRACED = {
    "fixed": ["F.avg_pool1d op 1 1 x h kernel_size=(2)"],
    "bound_from_a_size": [
        "pnnx.Expression size 1 1 n e expr=size(@0,0)",
        "Tensor.slice op 2 1 x e h dim=1 start=0 $input=x $end=e",
    ],
    "bound_from_data": [
        "pnnx.Expression element 1 1 n e expr=int(@0)",
        "Tensor.slice op 2 1 x e h dim=1 start=0 $input=x $end=e",
    ],
    "mask": ["pnnx.Expression list 1 1 mask e expr=[None,@0]", "Tensor.index op 2 1 x e h $input=x $expr=e"],
    "unknown_op": ["my.Select op 1 1 x h"],
    "two_runs_agreed": ["F.avg_pool1d op 1 1 open h kernel_size=(2)"],
}


@pytest.mark.parametrize("name", TRACED)
def test_a_size_that_another_run_may_change_is_not_believed(name, tmp_path):
    inputs = {"x": "(2,8)f32", "n": "(4)i64", "mask": "(8)bool", "open": "(2,?)f32"}
    lines = [f"pnnx.Input in_{each} 0 1 {each} #{each}={text}" for each, text in inputs.items()]
    lines += TRACED[name]
    lines[-1] += " #h=(2,4)f32"
    lines += [
        "F.relu act 1 1 h r #r=(2,4)f32",
        "Tensor.reshape idle 1 1 r s shape=(-1,4) #s=(2,4)f32",
        "F.tanh last 1 1 s y #y=(2,4)f32",
        "pnnx.Output out 1 0 y",
    ]
    model = tmp_path / "m.pnnx.param"
    model.write_text("\n".join(["7767517", f"{len(lines)} {len(lines) - 1}", *lines, ""]))
    zipfile.ZipFile(bin_of(model), "w").close()
    fired = apply("builtin", model, tmp_path / "out.pnnx.param")
    assert ("remove_idle_reshape" in fired) == (name in ("fixed", "bound_from_a_size"))


def test_rules_can_name_the_ops_and_arguments_in_the_converters_own_patterns(conversion, tmp_path):
    line = rb"\n((?:nn|F|torch|Tensor|torchvision|torchaudio)\.[\w.]+) +\S+ +\d+ \d+ ([^\n\0]*)"
    arguments = {}
    for op, rest in re.findall(line, conversion[1].read_bytes()):
        arguments.setdefault(op.decode(), set()).update(re.findall(r" [@$]?([\w.]+)=", rest.decode()))
    # A misspelling in a pattern that is only ever replaced.
    del arguments["F.batchnorm"]
    assert len(arguments) > 150
    rules = (
        f"rule r{number} {{ before *ys = {op}(*_, {''.join(f'{key} = _, ' for key in keys)}**_); "
        "after *ys = ys }"
        for number, (op, keys) in enumerate(arguments.items())
    )
    subprocess.run([RULEC, "--check", rule_file(tmp_path, "\n".join(rules))], check=True)


def test_the_example_is_what_its_script_writes(tmp_path):
    script = shutil.copy(EXAMPLE.with_name("indexing.py"), tmp_path)
    subprocess.run([sys.executable, script], check=True)
    assert load(tmp_path / EXAMPLE.name) == load(EXAMPLE)


def test_unrolls_more_layers_than_the_table_names(tmp_path):
    layers = range(12)
    weights = {
        f"weight_{kind}_l{i}": np.float32(2 * i + (kind == "hh")) for i in layers for kind in ("ih", "hh")
    }
    items = " ".join(f"@{key}=(1,1)f32" for key in weights)
    lines = [
        "pnnx.Input in 0 1 x #x=(5,1,1)f32",
        f"nn.RNN rnn 1 1 x y bias=False hidden_size=1 input_size=1 num_layers={len(layers)} {items}",
        "pnnx.Output out 1 0 y",
    ]
    model, out = tmp_path / "m.pnnx.param", tmp_path / "out.pnnx.param"
    model.write_text("\n".join(["7767517", "3 2", *lines, ""]))
    with zipfile.ZipFile(bin_of(model), "w") as archive:
        for key, weight in weights.items():
            archive.writestr(f"rnn.{key}", weight.tobytes())
    apply(ROOT / "examples/passes/unroll_rnn_layers.rules", model, out)
    assert [op.weights for op in load(out) if op.type == "nn.RNN"] == [
        {f"weight_{kind}_l0": ("(1,1)f32", weights[f"weight_{kind}_l{i}"].tobytes()) for kind in ("ih", "hh")}
        for i in layers
    ]
