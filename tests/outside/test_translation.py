"""Models of other formats are written as ONNX, validated and compared through the bodies of their ops."""

import re

import litert
import numpy as np
import onnx
import onnxruntime
import pytest
from command import models_in, needs_corpus, rulec, saved, with_stats

from scripts.dev.paths import SHARED

# A shipped rule fires on each, and the sigmoid stays.
NETWORKS = {
    "tflite": """
        input x: f32[batch, 6, 6, 2]
        input unread: i32[3]
        const w: f32[2, 1, 1, 2] = [1, -2, 0.5, 3]
        const b: f32[2] = [0.25, -1]
        h = CONV_2D(x, w, b, stride_w = 1, stride_h = 1)
        z = CONV_2D(RELU(h), w, b, stride_w = 1, stride_h = 1)
        a = LOGISTIC(z)
        output z, a""",
    "mnn": """
        input x: f32[1, 2, 6, 6]
        x.format = NCHW
        input unread: i32[3]
        unread.format = NCHW
        z = ReLU(Identity(x))
        a = Sigmoid(z)
        output z, a""",
    "pnnx": """
        input x: f32[batch, 2]
        input unread: i32[3]
        h = nn.Linear(x, weight = [1, -2, 0.5, 3]: f32[2, 2], in_features = 2, out_features = 2)
        z = nn.ReLU(nn.Dropout(h))
        a = nn.Sigmoid(z)
        output z, a""",
}
NETWORKS["circle"] = NETWORKS["tflite"]
EXTENSIONS = {"tflite": ".tflite", "circle": ".circle", "mnn": ".mnn", "pnnx": ".pnnx.param"}
SIGMOID_AND_TANH = {
    "tflite": ("LOGISTIC", "TANH"),
    "circle": ("LOGISTIC", "TANH"),
    "mnn": ("Sigmoid", "TanH"),
    "pnnx": ("nn.Sigmoid", "nn.Tanh"),
}

LOOP = """dialect tflite
input x: f32[4]
const zero: i32[] = [0]
turns: i32[], y: f32[4] = WHILE(zero, x, cond_subgraph_index = 1, body_subgraph_index = 2)
output y
function("cond", body = {
  input i: i32[]
  input v: f32[4]
  goes = LESS(i, 3)
  output goes
})
function("body", body = {
  input i: i32[]
  input v: f32[4]
  next = ADD(i, 1)
  w = LOGISTIC(RELU(MUL(v, v)))
  output next, w
})
"""

TWO_SIGNATURES = """dialect tflite
input x: f32[4]
y = RELU(x)
output y
function("second", body = {
  input u: f32[2]
  v = LOGISTIC(u)
  output v
})
"""

QUANTIZED = """dialect tflite
input x: i8[64]
x.scale = [0.05]
x.zero_point = [0]
y: i8[64] = QUANTIZE(x)
y.scale = [0.05]
y.zero_point = [{}]
output y
"""


def rules_of(folder, dialect, text=""):
    return saved(folder / "mine.rules", f"dialect {dialect}\n{text}")


def wrong_rule(folder, dialect):
    sigmoid, tanh = SIGMOID_AND_TANH[dialect]
    return rules_of(folder, dialect, f"rule wrong {{ before y = {sigmoid}(x); after y = {tanh}(x) }}")


def stored(folder, dialect, text):
    """As a file of the dialect's own format."""
    model = folder / f"model{EXTENSIONS[dialect]}"
    rulec("--apply", rules_of(folder, dialect), saved(folder / "model.graph", text), "-o", model)
    return model


def network(folder, dialect):
    return stored(folder, dialect, f"dialect {dialect}\n{NETWORKS[dialect]}")


def checked(path):
    onnx.checker.check_model(path, full_check=True)
    return onnx.load(path)


def run(path, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, options)
    return dict(zip([output.name for output in session.get_outputs()], session.run(None, inputs)))


def ops_in(model):
    return [node.op_type for node in model.graph.node]


@pytest.mark.parametrize("dialect", EXTENSIONS)
def test_the_interface_stays(dialect, tmp_path):
    out = tmp_path / "out.onnx"
    done = rulec("--apply", "builtin", network(tmp_path, dialect), "-o", out, "--validate")
    assert done.stderr == ""
    graph = checked(out).graph
    assert [value.name for value in graph.input] == ["x", "unread"]
    assert [value.name for value in graph.output] == ["z", "a"]
    first_sizes = [value.type.tensor_type.shape.dim[0] for value in (graph.input[0], *graph.output)]
    assert len({size.dim_param or size.dim_value for size in first_sizes}) == 1
    assert bool(first_sizes[0].dim_param) == (dialect != "mnn")


def test_onnx_rules_run_on_the_translation(tmp_path):
    model, plain, neat = network(tmp_path, "tflite"), tmp_path / "plain.onnx", tmp_path / "neat.onnx"
    rulec("--apply", rules_of(tmp_path, "tflite"), model, "-o", plain)
    report = tmp_path / "report.html"
    stats = with_stats(tmp_path, "--apply", "builtin", model, "-o", neat, "--report", report)
    assert ops_in(checked(plain)).count("Transpose") == 6
    assert ops_in(checked(neat)).count("Transpose") == 2
    assert (stats["nodes_before"], stats["nodes_after"]) == (4, len(ops_in(onnx.load(neat))))
    assert stats["bytes_after"] == neat.stat().st_size
    assert "translate" in stats["seconds"]
    assert {"CONV_2D", "Conv", *stats["rewrites"]} <= set(re.findall(r"\w+", report.read_text()))

    inputs = {
        "x": np.random.default_rng(0).normal(size=(3, 6, 6, 2)).astype("f"),
        "unread": np.int32([0] * 3),
    }
    for name, expected in litert.run(model, inputs).items():
        np.testing.assert_allclose(run(neat, inputs)[name], expected, atol=1e-5)


def test_the_translation_is_prepared(tmp_path):
    out = tmp_path / "out.onnx"
    flags = ["--opset=17", "--input-shape=x=5,2", "--validate"]
    rulec("--apply", "builtin", network(tmp_path, "pnnx"), "-o", out, *flags)
    model = checked(out)
    assert [opset.version for opset in model.opset_import] == [17]
    assert model.graph.output[0].type.tensor_type.shape.dim[0].dim_value == 5


@pytest.mark.parametrize("flags", [["-o", "out.onnx"], ["-o", "out.tflite", "--validate"]])
def test_an_op_without_a_body_is_named(flags, tmp_path):
    text = "dialect tflite\nopset custom 1\ninput x: f32[2]\ny: f32[2] = custom.Twice(x)\noutput y\n"
    model = stored(tmp_path, "tflite", text)
    done = rulec("--apply", "builtin", model, *flags, cwd=tmp_path, status=1)
    assert "the custom.Twice that computes 'y' has no body" in done.stderr
    assert not list(tmp_path.glob("out.*"))
    rules = rules_of(tmp_path, "tflite", "op custom.Twice(x) = Add(x, x)")
    rulec("--apply", rules, model, *flags, cwd=tmp_path)


@pytest.mark.parametrize("dialect", EXTENSIONS)
@pytest.mark.parametrize("as_onnx", [False, True])
def test_a_wrong_rule_is_named(dialect, as_onnx, tmp_path):
    model = network(tmp_path, dialect)
    out = tmp_path / ("out.onnx" if as_onnx else f"out{EXTENSIONS[dialect]}")
    arguments = ["--apply", "builtin", model, "-o", out, "--validate"]
    done = rulec("--apply", wrong_rule(tmp_path, dialect), *arguments, status=1)
    assert "rule 'wrong' changes what the model computes: the output 'a' differs" in done.stderr
    assert not out.exists()
    done = rulec(*arguments)
    assert "the outputs agree" in done.stdout
    assert "no rule fired" not in done.stdout


def test_a_wrong_onnx_rule_is_named(tmp_path):
    model = network(tmp_path, "tflite")
    rules = rules_of(tmp_path, "onnx", "rule wrong { before y = Sigmoid(x); after y = Tanh(x) }")
    flags = ["-o", tmp_path / "out.onnx", "--validate"]
    done = rulec("--apply", "builtin", "--apply", rules, model, *flags, status=1)
    assert "rule 'wrong' changes what the model computes" in done.stderr


def test_a_rule_that_builds_an_op_without_a_body_is_named(tmp_path):
    model = network(tmp_path, "tflite")
    text = "op custom.Gate(x)\nrule offload { before y = LOGISTIC(x); after y = custom.Gate(x) }"
    done = rulec("--apply", rules_of(tmp_path, "tflite", text), model, "--validate", status=1)
    assert re.search(r"after rule 'offload' fires, .*custom\.Gate.* has no body", done.stderr)


@pytest.mark.parametrize("dialect", EXTENSIONS)
def test_formats_are_compared_with_each_other(dialect, tmp_path):
    model, right, wrong = network(tmp_path, dialect), tmp_path / "right.onnx", tmp_path / "wrong.onnx"
    rulec("--apply", "builtin", model, "-o", right)
    rulec("--apply", wrong_rule(tmp_path, dialect), model, "-o", wrong)
    for order in (1, -1):
        rulec("--compare", *[model, right][::order])
        assert "the output 'a' differs" in rulec("--compare", *[model, wrong][::order], status=1).stderr


def test_the_body_of_a_loop_is_validated(tmp_path):
    model = stored(tmp_path, "tflite", LOOP)
    assert "no rule fired" not in rulec("--apply", "builtin", model, "--validate").stdout
    done = rulec("--apply", wrong_rule(tmp_path, "tflite"), model, "--validate", status=1)
    assert "rule 'wrong' changes" in done.stderr


def test_an_output_has_a_rank_if_a_loop_keeps_it(tmp_path):
    text, out = LOOP.replace("y: f32[4]", "y").replace("v: f32[4]", "v: f32"), tmp_path / "out.onnx"
    assert rulec("--apply", "builtin", saved(tmp_path / "steady.graph", text), "-o", out).stderr == ""
    assert len(checked(out).graph.output[0].type.tensor_type.shape.dim) == 1

    growing = saved(tmp_path / "growing.graph", text.replace("MUL(v, v)", "EXPAND_DIMS(v, 0)"))
    assert "the rank of 'y' is unknown" in rulec("--apply", "builtin", growing, "-o", out).stderr
    assert run(out, {"x": np.ones(4, "f")})["y"].shape == (1, 1, 1, 4)


def test_a_loop_that_a_rule_makes_endless_is_cut_short(tmp_path):
    model = stored(tmp_path, "tflite", LOOP)
    rules = rules_of(tmp_path, "tflite", "rule stall { before y = ADD(i, one); after y = MUL(i, one) }")
    done = rulec("--apply", rules, model, "--validate", status=1, timeout=60)
    assert re.search(r"rule 'stall' changes .* more than 10000 turns", done.stderr)


def test_inputs_on_which_a_loop_never_ends_are_passed_over(tmp_path):
    text = LOOP.replace("LESS(i, 3)", "LESS(REDUCE_MIN(v, [0]), -4.0)").replace(
        "LOGISTIC(RELU(MUL(v, v)))", "FLOOR(v)"
    )
    model, out = saved(tmp_path / "endless.graph", text), tmp_path / "out.onnx"
    rulec("--apply", "builtin", model, "-o", out)
    for order in (1, -1):
        done = rulec("--compare", *[model, out][::order], status=1, timeout=60)
        assert "no input that was tried makes it run" in done.stderr


def test_no_signature_is_lost_in_silence(tmp_path):
    model, out = saved(tmp_path / "two.graph", TWO_SIGNATURES), tmp_path / "out.onnx"
    done = rulec("--apply", "builtin", model, "-o", out, "--validate")
    assert "the signature 'second' is not written" in done.stderr
    assert [value.name for value in checked(out).graph.input] == ["x"]
    assert "the signature 'second' is not compared" in rulec("--compare", model, out).stderr

    assert rulec("--apply", "builtin", model, "-o", out, "--signature=second", "--validate").stderr == ""
    assert [value.name for value in checked(out).graph.input] == ["u"]
    assert rulec("--compare", model, out, "--signature=second").stderr == ""
    done = rulec("--apply", "builtin", model, "-o", out, "--signature=third", status=2)
    assert "no signature is called 'third'" in done.stderr


def test_every_signature_is_validated(tmp_path):
    model = saved(tmp_path / "two.graph", TWO_SIGNATURES)
    done = rulec("--apply", "builtin", model, "--validate", "--input-shape=u=5")
    assert {"ran on x: f32[4]", "ran on u: f32[5]"} <= set(done.stdout.splitlines())
    done = rulec("--apply", wrong_rule(tmp_path, "tflite"), model, "--validate", status=1)
    assert "rule 'wrong' changes what the model computes: in the signature 'second'" in done.stderr


def test_quantized_outputs_may_be_off_by_one_step(tmp_path):
    exact, near, far = (saved(tmp_path / f"{shift}.graph", QUANTIZED.format(shift)) for shift in range(3))
    assert "the outputs agree within one step" in rulec("--compare", exact, near).stdout
    rulec("--compare", exact, near, "--tolerance=0", status=1)
    rulec("--compare", exact, far, status=1)


def test_an_onnx_op_with_a_body_of_the_user_is_validated(tmp_path):
    text = "dialect onnx\ninput x: f32[n]\ny = Mul(x, Sigmoid(x))\noutput y\n"
    model, out = saved(tmp_path / "model.graph", text), tmp_path / "out.onnx"
    rules = """op com.example.Swish(x) = Mul(x, {}(x))
        rule fuse {{ before y = Mul(x, Sigmoid(x)); after y = com.example.Swish(x) }}"""
    rulec("--apply", rules_of(tmp_path, "onnx", rules.format("Sigmoid")), model, "-o", out, "--validate")
    assert ops_in(onnx.load(out)) == ["Swish"]
    wrong = rules_of(tmp_path, "onnx", rules.format("Tanh"))
    assert "rule 'fuse' changes" in rulec("--apply", wrong, model, "-o", out, "--validate", status=1).stderr


#: With words of the error. These have custom ops or state, or lack their weights.
CANNOT_RUN = {
    "audio_preprocessor_int8": "custom.SignalWindow",
    "blockwise_quantized": "quantized_tensor",
    "ethos_u_memory_plan": "custom.ethos-u",
    "mobilenetV3": "the body of the Convolution",
    "nasnet": "the body of the Convolution",
    "npu_bytecode_by_offset": "custom.DISPATCH_OP",
    "resnet18_batch1.pnnx": "resnet18_batch1.pnnx.bin",
    "sparse_tensor": "custom.FakeOp",
    "squeezenetv1.1": "the body of the Convolution",
    "trained_lstm_int8": "UNIDIRECTIONAL_SEQUENCE_LSTM",
    "wakeword_vad_int8": "CALL_ONCE",
    "while_000": "custom.BatchMatMulV2",
}
#: The plan in its metadata forbids any rewrite of the file itself.
ONLY_AS_ONNX = {"execution_plan"}
SHARED_MODELS = [
    model
    for extension in EXTENSIONS.values()
    for folder in ("models", "cases")
    for model in models_in(SHARED / folder, f"**/*{extension}")
]


@pytest.mark.parametrize("model", SHARED_MODELS)
def test_shared_models_validate(model, tmp_path):
    own = tmp_path / model.name
    for out in [tmp_path / "out.onnx"] + [own] * (model.stem not in ONLY_AS_ONNX):
        done = rulec("--apply", "builtin", model, "-o", out, "--validate", status=model.stem in CANNOT_RUN)
        assert CANNOT_RUN.get(model.stem, "") in done.stderr
        assert out.exists() == ("the outputs agree" in done.stdout) == (model.stem not in CANNOT_RUN)
    if model.stem not in CANNOT_RUN:
        checked(tmp_path / "out.onnx")


@needs_corpus
@pytest.mark.parametrize(
    ("model", "before", "after"),
    [
        ("models/tflite/mobilenet_v2_int8_nchw.tflite", "ADD(a, b, **rest)", "SUB(a, b, **rest)"),
        ("models/tflite/kv_cache_multi_signature.tflite", "COS(a)", "SIN(a)"),
        ("models/tflite/multi_subgraphs_while.tflite", "MUL(a, b)", "DIV(a, b)"),
        ("models/circle/test_onnx.circle", "MAX_POOL_2D(a, **rest)", "AVERAGE_POOL_2D(a, **rest)"),
        ("models/mnn/slim-320.mnn", "Softmax(a, **_)", "Sigmoid(a)"),
        ("models/mnn/RFB-320-quant-KL-5792.mnn", "Softmax(a, **_)", "Sigmoid(a)"),
        ("cases/pnnx/vit.pnnx.param", "nn.GELU(a, **_)", "nn.SiLU(a)"),
    ],
)
def test_a_wrong_rule_is_named_in_a_shared_model(model, before, after, tmp_path):
    dialect = next(name for name, extension in EXTENSIONS.items() if model.endswith(extension))
    rules = rules_of(tmp_path, dialect, f"rule wrong {{ before y = {before}; after y = {after} }}")
    flags = ["-o", tmp_path / f"out{EXTENSIONS[dialect]}", "--validate"]
    done = rulec("--apply", "builtin", "--apply", rules, SHARED / model, *flags, status=1)
    assert "rule 'wrong' changes what the model computes" in done.stderr
