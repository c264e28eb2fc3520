"""Files as people have them, writes that fail, and text that must stay text."""

import resource
import shutil
import signal
import subprocess

import onnx
import pytest
from command import RULES, TINY_NET, rulec, saved

from tools import judge_onnx
from tools.dev.paths import ROOT, RULEC

RULE_FILE = RULES / "onnx" / "convolution.rules"


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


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


@pytest.fixture(params=["onnx", "pnnx"])
def model_of_two_files(request, tmp_path):
    if request.param == "onnx":
        return with_external_data(tmp_path)
    shutil.copy(ROOT / "examples" / "pnnx" / "indexing.pnnx.bin", tmp_path)
    return tmp_path / shutil.copy(ROOT / "examples" / "pnnx" / "indexing.pnnx.param", tmp_path)


@pytest.mark.parametrize("handling", [signal.SIG_IGN, signal.SIG_DFL], ids=["full_disk", "killed"])
@pytest.mark.parametrize("room", [0, 300])
def test_a_write_that_ends_early_leaves_the_input_whole(handling, room, model_of_two_files, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, handling)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    before = contents(tmp_path)
    command = [RULEC, "--apply", "builtin", model_of_two_files, "-o", model_of_two_files]
    assert subprocess.run(command, preexec_fn=limit_files, capture_output=True).returncode != 0
    assert contents(tmp_path) == before


def test_the_model_is_whole_after_each_step_of_replacing_it(tmp_path):
    source = saved(
        tmp_path / "kill.c",
        """#include <fcntl.h>
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        int rename(const char* from, const char* to) {
          static int count;
          if (++count == atoi(getenv("FATAL_RENAME"))) raise(SIGKILL);
          return renameat(AT_FDCWD, from, AT_FDCWD, to);
        }""",
    )
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", tmp_path / "kill.so"], check=True)
    for step in range(1, 6):
        model = with_external_data(tmp_path / str(step))
        environment = {"LD_PRELOAD": tmp_path / "kill.so", "FATAL_RENAME": str(step)}
        done = subprocess.run([RULEC, "--apply", "builtin", model, "-o", model], env=environment)
        assert done.returncode == (0 if step == 5 else -signal.SIGKILL)
        assert_is_tiny_net(model)
    assert sorted(path.name for path in model.parent.iterdir()) == [model.name, f"{model.name}.data"]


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
    shutil.copy(RULES / "onnx" / "helpers.rules", tmp_path)
    (tmp_path / "mes règles.RULES").write_bytes(save(RULE_FILE.read_text()))
    rulec("--apply", RULE_FILE, TINY_NET, "-o", tmp_path / "clean.onnx")
    rulec("--apply", tmp_path, TINY_NET, "-o", tmp_path / "other.ONNX")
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
