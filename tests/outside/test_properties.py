"""What becomes of properties in files, in reports and between rule sets."""

import litert
import numpy as np
import pytest
from command import TINY_NET, rulec, saved, with_stats
from tflite_fields import fields_of

MARK = """dialect onnx
property seen: bool = false
rule mark { before y = Relu(_); after y.seen = true }
"""
RELU = "dialect onnx\ninput x: f32[2]\ny = Relu(x)\n"
QUANTIZED = """dialect tflite
input x: i8[2, 2]; x.scale = [0.5]; x.zero_point = [1]
const w: i8[2, 2] = [1, 2, 3, 4]; w.scale = [1.0, 2.0]; w.zero_point = [0, 0]
t = RELU(x); t.scale = [0.25]; t.zero_point = [0]
u = FULLY_CONNECTED(t, w); u.scale = [0.25]; u.zero_point = [0]
y = DEQUANTIZE(u)
"""
PLANAR = """dialect mnn
input x: f32[1, 2, 3, 3]; x.format = NCHW
input z: f32[1, 2, 3, 3]; z.format = NCHW
const k: f32[1] = [2]; k.format = NCHW
b = BinaryOp(x, k); b.scale = 0.5
r = ReLU(z)
input u: f32[1, 2, 3, 3]; u.format = NCHW
v = ConvertTensor(u, dest = NHWC)
"""


def model_from(folder, text):
    """The graph as a file of its dialect's own format."""
    dialect = text.split()[1]
    idle = saved(
        folder / "idle.rules",
        f"dialect {dialect}\nrule idle {{ before y = _(x); when x.rank > 9; after y = x }}",
    )
    rulec("--apply", idle, saved(folder / "m.graph", text), "-o", folder / f"m.{dialect}")
    return folder / f"m.{dialect}"


def apply(folder, text, rule):
    """The run, and the `--print` of the file that it writes."""
    model = model_from(folder, text)
    rules = saved(folder / "r.rules", f"dialect {model.suffix[1:]}\nrule r {{ {rule} }}")
    done = rulec("--apply", rules, model, "-o", model.with_stem("out"))
    return done, rulec("--print", model.with_stem("out")).stdout


def test_a_mark_counts_as_a_rewrite_and_leaves_the_bytes_alone(tmp_path):
    stats = with_stats(
        tmp_path, "--apply", saved(tmp_path / "r.rules", MARK), TINY_NET, "-o", tmp_path / "o.onnx"
    )
    assert stats["rewrites"]["mark"] == rulec("--print", TINY_NET).stdout.count("= Relu(") > 0
    assert (tmp_path / "o.onnx").read_bytes() == TINY_NET.read_bytes()


def test_a_mark_is_reported_but_not_written(tmp_path):
    rules, model = saved(tmp_path / "r.rules", MARK), saved(tmp_path / "m.graph", RELU)
    done = rulec("--apply", rules, model, "--trace", "--explain", "mark", "--report", tmp_path / "r.html")
    shown = done.stdout + done.stderr
    assert "  y = Relu(x)\n- y.seen = false\n+ y.seen = true\n" in shown
    assert "rule 'mark' fired once" in shown
    assert "the values have these properties already" in shown
    assert "y.seen = true" in (tmp_path / "r.html").read_text()
    assert "seen" not in (tmp_path / "m.opt.graph").read_text()
    assert rulec("--print", tmp_path / "m.opt.graph").stdout == rulec("--print", model).stdout


def test_rules_that_fight_are_named(tmp_path):
    rules = saved(tmp_path / "r.rules", MARK + "rule unmark { before y = Relu(_); after y.seen = false }")
    errors = rulec("--apply", rules, saved(tmp_path / "m.graph", RELU), status=1).stderr
    assert "does not settle" in errors
    assert "'mark'" in errors
    assert "'unmark'" in errors
    assert "+ y.seen = false" in errors


def test_two_declarations_must_agree(tmp_path):
    model, first = saved(tmp_path / "m.graph", RELU), saved(tmp_path / "a.rules", MARK)
    same = saved(tmp_path / "b.rules", MARK.replace("mark", "again"))
    rulec("--apply", first, "--apply", same, model)
    other = saved(tmp_path / "c.rules", MARK.replace("mark", "again").replace("= false", "= true"))
    assert "'seen'" in rulec("--apply", first, "--apply", other, model, status=1).stderr


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        (QUANTIZED, "before t = RELU(x); after t = t like x", "t.scale = [0.5]\nt.zero_point = [1]"),
        (QUANTIZED, "changes interface; before _ = RELU(x); after x.scale = [0.125]", "x.scale = [0.125]"),
        (QUANTIZED, "before _ = FULLY_CONNECTED(_, w); after w.scale = [3, 4]", "w.scale = [3.0, 4.0]"),
        (PLANAR, "before b = BinaryOp(_, _); after b.scale = 2", "b.scale = 2.0"),
        (PLANAR, "before _ = BinaryOp(_, k: const); after k.format = NHWC", "k.format = NHWC"),
        (
            PLANAR,
            "changes interface; before _ = ConvertTensor(u, **_); after u.format = NC4HW4",
            "u.format = NC4HW4",
        ),
    ],
    ids=lambda part: part.split()[1],
)
def test_a_changed_property_reaches_the_file(tmp_path, text, rule, line):
    done, printed = apply(tmp_path, text, rule)
    assert not done.stderr
    assert line in printed


@pytest.mark.parametrize(
    ("text", "rule", "reason"),
    [
        (QUANTIZED, "before _ = RELU(x); after x.scale = [0.125]", "needs the line 'changes interface'"),
        (QUANTIZED, "before t = RELU(_); after t.scale = []", "would lose its scale"),
        (QUANTIZED, "before t = RELU(_); after t.scale = [0]", "must be positive"),
        (QUANTIZED, "before t = RELU(_); after t.scale = [1, 2]", "a `zero_point` for each `scale`"),
        (QUANTIZED, "before t = RELU(_); after t.opaque_quantization = true", "comes from a file"),
        (QUANTIZED, "before y = DEQUANTIZE(u); after y = y like u", "only integers"),
        (QUANTIZED, "before _ = FULLY_CONNECTED(_, w); after w.quantized_dimension = 2", "must be an axis"),
        (
            QUANTIZED,
            "before u = FULLY_CONNECTED(t, w: const); after u = BATCH_MATMUL(t, transpose(w) like w)",
            "along which axis the scales of the new constant run",
        ),
        (
            QUANTIZED,
            "before u = FULLY_CONNECTED(t, w); after u = BATCH_MATMUL(t, RESHAPE(w, [2, 2]) like w)",
            "along which axis the scales of the new RESHAPE run",
        ),
        (PLANAR, "before r = ReLU(_); after r.format = NHWC", "its op gives NCHW"),
        (PLANAR, "before r = ReLU(_); after r.scale = 1", "it has no scale"),
        (PLANAR, "before r = ReLU(_); after r.hasFixedFormat = true", "follow from the ops"),
        (PLANAR, "before _ = BinaryOp(_, k: const); after k.format = NC4HW4", "must be NCHW or NHWC"),
        (PLANAR, "changes interface; before _ = ReLU(z); after z.format = NC4HW4", "passes its format on"),
        (
            PLANAR,
            "changes interface; before _ = BinaryOp(x, _); after x.format = NHWC",
            "passes its format on",
        ),
    ],
    ids=lambda part: part.split()[1],
)
def test_the_dialect_refuses(tmp_path, text, rule, reason):
    done, printed = apply(tmp_path, text, rule)
    assert "r.rules:2" in done.stderr
    assert reason in done.stderr
    assert printed == rulec("--print", model_from(tmp_path, text)).stdout


def test_litert_computes_at_the_new_scale(tmp_path):
    square = """dialect tflite
    input x: i8[2]; x.scale = [0.5]; x.zero_point = [0]
    y = MUL(x, x); y.scale = [1.0]; y.zero_point = [0]
    """
    apply(tmp_path, square, "before y = MUL(_, _); after y.scale = [0.125]")
    old, new = tmp_path / "m.tflite", tmp_path / "out.tflite"
    x = np.array([2, 4], np.int8)
    assert litert.run(old, {"x": x})["y"].tolist() == [1, 4]
    assert litert.run(new, {"x": x})["y"].tolist() == [8, 32]
    # A product that is scaled up needs a later version of MUL.
    versions = [
        each["subgraphs"][0]["operators"][0]["opcodeIndex"][2] for each in litert.call(fields_of, old, new)
    ]
    assert versions == [2, 3]


def test_a_rule_that_only_marks_preempts_no_other(tmp_path):
    tested = """rule lower { before y = Relu(x); after y = Neg(x) }
    test lower { given { input x: f32[2]; y = Relu(x) }; expect y = Neg(x) }
    test mark { given { input x: f32[2]; y = Relu(x) }; expect { y = Relu(x); y.seen = true } }
    """
    assert not rulec("--check", saved(tmp_path / "r.rules", MARK + tested)).stderr


def test_a_member_of_a_declared_enumeration_is_written_as_text(tmp_path):
    rules = saved(
        tmp_path / "r.rules",
        "dialect onnx\nenum Mode = Up | Down\nop ex.Round(x, mode: Mode = Up) -> x.type\n"
        "rule r { before y = Relu(x); after y = ex.Round(x, mode = Down) }",
    )
    rulec("--apply", rules, saved(tmp_path / "m.graph", RELU), "-o", tmp_path / "out.graph")
    assert 'ex.Round(x, mode = "Down")' in rulec("--print", tmp_path / "out.graph").stdout
