"""What `--print` shows reads back as a `.graph` file, and then prints the same."""

import zipfile

import pytest
from command import rulec, saved

from scripts.dev.paths import ROOT, SHARED

FORMATS = (".onnx", ".onnxtxt", ".tflite", ".circle", ".mnn", ".param", ".graph")
FOLDERS = [ROOT / "examples", ROOT / "tests" / "traps", ROOT / "tests" / "frozen", SHARED / "models"]
MODELS = [
    pytest.param(path, id=f"{folder.name}/{path.relative_to(folder)}")
    for folder in FOLDERS
    for path in sorted(folder.rglob("*"))
    if path.suffix in FORMATS and (path.suffix != ".param" or path.with_suffix(".bin").exists())
]


def printed(model, folder):
    text = rulec("--print", model).stdout
    assert rulec("--print", saved(folder / "printed.graph", text)).stdout == text
    return text


@pytest.mark.parametrize("model", MODELS)
def test_a_model(model, tmp_path):
    printed(model, tmp_path)


@pytest.mark.parametrize(
    ("node", "line"),
    [
        ("y = Unheard(x)", "= verbatim(Unheard(x))"),
        ("y = Relu <odd = 1.5> (x)", "y: f32[2] = verbatim(Relu(x, odd = 1.5))"),
        ("y = Add(x)", "= verbatim(Add(x))"),
        ("y = Swish(x)", "= verbatim(Swish(x))"),
        ("y = Transpose <perm = [5]> (x)", "= verbatim(Transpose(x, perm = [5]))"),
    ],
)
def test_an_onnx_op_that_breaks_its_schema(node, line, tmp_path):
    text = f'<ir_version: 10, opset_import: ["": 21]> g (float[2] x) => (float[2] y) {{ {node} }}'
    assert line in printed(saved(tmp_path / "m.onnxtxt", text), tmp_path)


@pytest.mark.parametrize(
    ("op", "call"),
    [
        ("torch.unsqueeze n 2 1 x d y $input=x $dim=d", "torch.unsqueeze(x, d)"),
        ("Tensor.select n 2 1 x d y index=0 $input=x $dim=d", "Tensor.select(x, none, d, index = 0)"),
        ("torch.cat n 3 1 x x d y $dim=d", "torch.cat(x, x, d, last_is_dim = true)"),
        ("F.relu n 2 1 x d y $input=x $novel=d", "verbatim(F.relu(x, d, "),
        ("F.relu n 1 1 x y novel=(1,2)", "verbatim(F.relu(x, novel = [1, 2]))"),
        ("models.Focus n 1 1 x y", "verbatim(models.Focus(x))"),
    ],
)
def test_a_pnnx_op(op, call, tmp_path):
    lines = [
        "7767517",
        "4 3",
        "pnnx.Input i 0 1 x",
        "pnnx.Expression e 0 1 d expr=0",
        op,
        "pnnx.Output o 1 0 y",
    ]
    zipfile.ZipFile(tmp_path / "m.pnnx.bin", "w").close()
    assert f"y = {call}" in printed(saved(tmp_path / "m.pnnx.param", "\n".join(lines)), tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "dialect custom\ninput x: f32[2]\ny = Flip(x, axis = 1)\noutput y\n",
        "dialect tflite\ninput x: f32[2]\nCALL_ONCE(init_subgraph_index = 1)\noutput x\n",
        'dialect tflite\noutput\n\nfunction("entry", body = {\n  input x: f32[2]\n  output x\n})\n',
    ],
)
def test_a_graph(text, tmp_path):
    assert printed(saved(tmp_path / "m.graph", text), tmp_path) == text


def test_sizes_of_one_name_stay_apart_from_named_ones(tmp_path):
    graph = "g (float[n] a, float[n] b) => (float[m] y) { y = Concat <axis = 0> (a, a) }"
    model = saved(tmp_path / "m.onnxtxt", '<ir_version: 10, opset_import: ["": 21]> ' + graph)
    assert "input b: f32[`n#2`]" in printed(model, tmp_path)
