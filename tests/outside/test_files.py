"""Files as people have them, and text that must stay text."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import mnn_runtime as mnn
import numpy as np
import onnx
import onnxruntime
import pytest
from command import RULES, TINY_NET, rulec, saved
from stored_models import contents, mnn_net, store, weights_of

from scripts import judge_onnx
from scripts.dev.paths import RULEC

RULE_FILE = RULES / "onnx" / "convolution.rules"


def with_external_data(folder):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "m é.onnx"
    onnx.save(
        onnx.load(TINY_NET), path, save_as_external_data=True, location="m é.onnx.data", size_threshold=0
    )
    return path


def assert_is_tiny_net(path):
    original = onnx.load(TINY_NET)
    assert (
        list(judge_onnx.faults(original, onnx.load(path), judge_onnx.feeds_for(TINY_NET, original)[:1])) == []
    )


@pytest.mark.parametrize("name", ["m é.onnx.data", "mine.rules"])
def test_statistics_replace_no_weights_or_rules(name, tmp_path):
    model = with_external_data(tmp_path)
    rules = saved(tmp_path / "mine.rules", "dialect onnx\n")
    before = contents(tmp_path)
    for mode in (["--apply", rules, model], ["--verify", rules]):
        assert "would overwrite" in rulec(*mode, "--stats", tmp_path / name, status=2).stderr
    assert contents(tmp_path) == before


def test_the_weights_of_a_private_model_stay_private(tmp_path):
    model = tmp_path / "m.onnx"
    onnx.save(onnx.load(TINY_NET), model, save_as_external_data=True, location="blob", size_threshold=0)
    model.chmod(0o600)
    rulec("--apply", "builtin", model, "-o", model, umask=0o022)
    assert {path.stat().st_mode & 0o777 for path in (model, tmp_path / "m.onnx.data")} == {0o600}


def test_side_outputs_replace_no_file_of_the_run_whatever_its_name(tmp_path):
    model = tmp_path / "m.onnx"
    onnx.save(onnx.load(TINY_NET), model, save_as_external_data=True, location="blob", size_threshold=0)
    rules, inputs = saved(tmp_path / "mine.txt", "dialect onnx\n"), saved(tmp_path / "in.npz", "arrays")
    importer = saved(tmp_path / "importer.rules", 'dialect onnx\nimport "mine.txt"\n')
    before = contents(tmp_path)
    for arguments in (
        ["--apply", rules, model, "--stats", tmp_path / "blob"],
        ["--apply", rules, model, "--report", rules],
        ["--apply", rules, model, "--validate", "--inputs", inputs, "--stats", inputs],
        ["--apply", importer, model, "--stats", rules],
        ["--verify", importer, "--stats", rules],
        ["--emit-cpp", importer, "-o", tmp_path, "--depfile", rules],
        ["--emit-cpp", rules, "-o", tmp_path, "--depfile", tmp_path / "mine.h"],
    ):
        assert "would overwrite" in rulec(*arguments, status=2).stderr
    assert contents(tmp_path) == before


def test_a_folder_that_cannot_be_written():
    assert "cannot write" in rulec("--apply", "builtin", TINY_NET, "-o", "/proc/out.onnx", status=1).stderr


def test_the_output_may_be_the_input_but_not_its_data(tmp_path):
    model = with_external_data(tmp_path)
    before = contents(tmp_path)
    rulec("--apply", "builtin", model, "-o", f"{model}.data", status=2)
    assert contents(tmp_path) == before
    rulec("--apply", "builtin", model, "-o", model)
    assert_is_tiny_net(model)


@pytest.mark.parametrize("way", ["link", "dots", "absolute"])
def test_data_outside_the_folder_needs_a_flag(way, tmp_path):
    model = with_external_data(tmp_path / "model")
    outside = tmp_path / shutil.move(f"{model}.data", tmp_path / "model.data")
    if way == "link":
        model.with_name(f"{model.name}.data").symlink_to(outside)
    else:
        proto = onnx.load(model, load_external_data=False)
        for tensor in proto.graph.initializer:
            tensor.external_data[0].value = "../model.data" if way == "dots" else str(outside)
        model.write_bytes(proto.SerializeToString())
    arguments = ["--apply", "builtin", model, "-o", tmp_path / "out.onnx"]
    assert "--allow-outside-data" in rulec(*arguments, status=1).stderr
    rulec(*arguments, "--allow-outside-data")
    assert_is_tiny_net(tmp_path / "out.onnx")


def test_side_outputs_are_as_private_as_the_model(tmp_path):
    model = tmp_path / shutil.copy(TINY_NET, tmp_path)
    model.chmod(0o600)
    sides = {"--stats": tmp_path / "stats.json", "--report": tmp_path / "report.html"}
    rulec("--apply", "builtin", model, *(f"{flag}={path}" for flag, path in sides.items()), umask=0o022)
    assert {path.stat().st_mode & 0o777 for path in sides.values()} == {0o600}


@pytest.mark.parametrize("output", ["--stats", "--report", "table"])
def test_no_room_for_a_side_output_leaves_the_model_as_it_was(output, tmp_path):
    model = with_external_data(tmp_path)
    before = contents(tmp_path)
    command = [RULEC, "--apply", "builtin", model, "-o", model]
    with Path("/dev/full" if output == "table" else "/dev/null").open("w") as table:
        side = [] if output == "table" else [output, tmp_path / "absent" / "side.txt"]
        assert subprocess.run([*command, *side], stdout=table).returncode == 1
    assert contents(tmp_path) == before


def test_the_model_is_written_even_if_no_one_reads_the_table(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run(
        [RULEC, "--apply", "builtin", TINY_NET, "-o", tmp_path / "m.onnx"], stdout=writer, check=True
    )
    os.close(writer)
    assert_is_tiny_net(tmp_path / "m.onnx")


def test_a_pnnx_archive_keeps_its_comments_and_time_stamps(tmp_path):
    model = store(tmp_path, ".pnnx.param")
    with zipfile.ZipFile(weights_of(model), "a") as archive:
        archive.comment = b"trained on Tuesday"
        member = zipfile.ZipInfo("notes", (2024, 5, 7, 12, 30, 2))
        member.comment = b"keep this"
        archive.writestr(member, "text")
    before = weights_of(model).read_bytes()
    rulec("--apply", "builtin", model, "-o", model)
    assert weights_of(model).read_bytes() != before
    with zipfile.ZipFile(weights_of(model)) as archive:
        kept = archive.getinfo("notes")
        assert (kept.date_time, kept.comment) == (member.date_time, member.comment)
        assert (archive.comment, archive.testzip()) == (b"trained on Tuesday", None)


def test_a_model_that_shrinks_while_it_is_printed(tmp_path):
    weight = np.random.default_rng(0).random(1 << 18, np.float32)
    weights = [onnx.numpy_helper.from_array(weight, name) for name in "ab"]
    outputs = [onnx.helper.make_tensor_value_info(name, 1, weight.shape) for name in "ab"]
    model = tmp_path / "m.onnx"
    onnx.save(onnx.helper.make_model(onnx.helper.make_graph([], "g", [], outputs, weights)), model)
    with subprocess.Popen([RULEC, "--print", model], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        # The first weight is more than the pipe holds.
        run.stdout.read(1000)
        model.write_bytes(b"")
        assert b'"m.onnx" changed while it was in use' in run.communicate()[1]
    assert run.returncode == 1


@pytest.mark.parametrize("size", [0, 3], ids=["empty", "length_left_open"])
def test_external_data_of_length_zero(size, tmp_path):
    stored = np.arange(size, dtype=np.float32)
    (tmp_path / "blob").write_bytes(stored.tobytes())
    proto = onnx.parser.parse_model(
        """<ir_version: 8, opset_import: ["" : 17]>
        g (float[2] x) => (float[?] y) { h = Identity(x)  y = Concat<axis = 0>(h, w) }"""
    )
    weight = proto.graph.initializer.add(name="w", dims=[size], data_type=1, data_location="EXTERNAL")
    for key, value in (("location", "blob"), ("offset", "0"), ("length", "0")):
        weight.external_data.add(key=key, value=value)
    (tmp_path / "m.onnx").write_bytes(proto.SerializeToString())
    for flags in ([], ["--disable=default"]):
        rulec("--apply", "builtin", tmp_path / "m.onnx", "-o", tmp_path / "out.onnx", *flags)
        session = onnxruntime.InferenceSession(onnx.load(tmp_path / "out.onnx").SerializeToString())
        assert session.run(None, {"x": np.float32([7, 8])})[0].tolist() == [7, 8, *stored]


@pytest.mark.parametrize(("depth", "status"), [(32, 0), (33, 1)])
def test_subgraphs_are_written_only_as_deep_as_they_are_read(depth, status, tmp_path):
    text = "y0 = Neg(x)"
    for level in range(1, depth + 1):
        text = f"y{level} = If(c, then_branch = {{\n{text}\n}}, else_branch = {{ e{level} = Abs(x) }})"
    graph = saved(tmp_path / "m.graph", f"dialect onnx\ninput c: bool[]\ninput x: f32[2]\n{text}\n")
    convert = ["--apply", "builtin", graph, "-o", tmp_path / "m.onnx", "--disable=default"]
    assert ("--limit subgraphs" in rulec(*convert, status=status).stderr) == bool(status)
    rulec("--print", tmp_path / "m.onnx", status=status)


def test_onnx_text_keeps_metadata_and_comments(tmp_path):
    proto = onnx.parser.parse_model(
        """<ir_version: 10, opset_import: ["" : 18, "mine" : 1]>
        g (float[2] x) => (float[2] y) { h = Identity(x)  y = mine.Twice(h) }
        <domain: "mine", opset_import: ["" : 18]>
        Twice (a) => (b) { t = Add(a, a)  b = Relu(t) }"""
    )
    function = proto.functions[0]
    function.value_info.append(onnx.helper.make_tensor_value_info("t", 1, [2]))
    for number, owner in enumerate([proto.graph, proto.graph.node[1], function, function.node[0]]):
        owner.doc_string = f'déjà\n"vu" {number}'
        owner.metadata_props.add(key="source", value=f"net.py:{number}")
    onnx.save(proto, tmp_path / "m.onnx")

    text, back = tmp_path / "m.onnxtxt", tmp_path / "back.onnx"
    rulec("--apply", saved(tmp_path / "none.rules", "dialect onnx"), tmp_path / "m.onnx", "-o", text)
    text.write_text(f"# Copyright someone\n{text.read_text()}")
    rules = saved(tmp_path / "r.rules", "dialect onnx\nrule r { before y = Identity(x); after y = x }")
    rulec("--apply", rules, text, "-o", text)
    assert text.read_text().startswith("# Copyright someone\n")
    assert [node.op_type for node in onnx.parser.parse_model(text.read_text()).graph.node] == ["Twice"]

    rulec("--apply", rules, text, "-o", back)
    result = onnx.load(back)
    assert result.functions[0].value_info == function.value_info
    for ours, theirs in [
        (result.graph, proto.graph),
        (result.graph.node[0], proto.graph.node[1]),
        (result.functions[0], function),
        (result.functions[0].node[0], function.node[0]),
    ]:
        assert (ours.doc_string, ours.metadata_props) == (theirs.doc_string, theirs.metadata_props)


def test_weights_that_an_mnn_op_names_follow_the_model(tmp_path, monkeypatch):
    weights = np.float32([1, 2, 3, 4])
    for folder in ("in/weights", "out"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "in/weights/w").write_bytes(weights.tobytes())
    net = mnn_net(weights.size)
    net["oplists"][1]["externalPath"] = "weights/w"
    mnn.save(net, tmp_path / "in/m.mnn")
    arguments = ["--apply", "builtin", tmp_path / "in/m.mnn", "-o", tmp_path / "out/m.mnn"]
    rulec(*arguments)
    # MNN counts such a path from the working directory.
    monkeypatch.chdir(tmp_path / "out")
    assert mnn.run(tmp_path / "out/m.mnn", {"x": weights})["y"].tolist() == [2, 4, 6, 8]

    (tmp_path / "out/weights/w").write_text("another model's")
    assert "weights of another model" in rulec(*arguments, status=1).stderr
    assert (tmp_path / "out/weights/w").read_text() == "another model's"


def test_a_hugging_face_cache(tmp_path):
    model = with_external_data(tmp_path / "snapshots" / "main")
    (tmp_path / "blobs").mkdir()
    for number, path in enumerate(sorted(model.parent.iterdir())):
        path.rename(tmp_path / "blobs" / str(number))
        path.symlink_to(f"../../blobs/{number}")
    rulec("--apply", "builtin", model, "-o", model.with_name("copy.onnx"), "--disable=default")
    rulec("--apply", "builtin", model.with_name("copy.onnx"), "-o", tmp_path / "out.onnx")
    assert_is_tiny_net(tmp_path / "out.onnx")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.rstrip().replace("  ", "\t").encode(),
    ],
    ids=["crlf", "byte_order_mark", "tabs_and_no_last_line_break"],
)
def test_rules_as_people_save_them(save, tmp_path):
    shutil.copytree(RULES / "common", tmp_path / "common")
    (folder := tmp_path / "mine").mkdir()
    shutil.copy(RULES / "onnx" / "helpers.rules", folder)
    (folder / "mes règles.RULES").write_bytes(save(RULE_FILE.read_text()))
    rulec("--apply", RULE_FILE, TINY_NET, "-o", tmp_path / "clean.onnx")
    rulec("--apply", folder, TINY_NET, "-o", tmp_path / "other.ONNX")
    assert (
        (tmp_path / "clean.onnx").read_bytes()
        == (tmp_path / "other.ONNX").read_bytes()
        != TINY_NET.read_bytes()
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_another_encoding_is_named(encoding, tmp_path):
    (tmp_path / "r.rules").write_bytes("// déjà vu\ndialect onnx\n".encode(encoding))
    messages = rulec("--check", tmp_path / "r.rules", status=1).stderr
    assert "UTF-8" in messages
    assert messages.count("error:") == 1


def test_odd_names_survive_printing_and_send_no_control_codes(tmp_path):
    names = ["\x1b[2J", "a`b\\", "line\nbreak", "\x9b31m", "if", "1", " ", "é😀", "\u202e"]
    nodes = [onnx.helper.make_node("Identity", [a], [b], name=b) for a, b in zip(names, names[1:])]
    first, last = (
        [onnx.helper.make_tensor_value_info(name, 1, [names[0]])] for name in (names[0], names[-1])
    )
    model = tmp_path / "m.onnx"
    onnx.save(onnx.helper.make_model(onnx.helper.make_graph(nodes, "g", first, last)), model)

    text = rulec("--print", model).stdout
    rulec(
        "--apply",
        "builtin",
        saved(tmp_path / "m.graph", text),
        "-o",
        tmp_path / "back.onnx",
        "--disable=default",
    )
    assert [node.output[0] for node in onnx.load(tmp_path / "back.onnx").graph.node] == names[1:]
    for arguments in (
        ["--print", model],
        ["--find", "Identity(x)", model],
        ["--find", "Identity(x)", model, "--json"],
        ["--draft", model, "--from", names[0], "--to", names[3]],
        ["--apply", "builtin", model, "--trace", "--explain=merge_transposes"],
    ):
        done = rulec(*arguments)
        assert not set("\x1b\x9b") & set(done.stdout + done.stderr)
