"""Saving loses no file and mixes no models, whatever happens: in the command, in C++ and in Python."""

import contextlib
import itertools
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from python_package import install_package
from stored_models import PAIRS, SINGLES, contents, loaded, store, weights_of

from scripts.dev import venvs
from scripts.dev.paths import BUILD, RULEC

each_pair = pytest.mark.parametrize("extension", PAIRS)
each_format = pytest.mark.parametrize("extension", PAIRS + SINGLES)
only_the_command = pytest.mark.parametrize("client", ["command"], indirect=True)


class Client:
    """A program that applies the shipped rules."""

    def __init__(self, name, command, environment, scratch):
        self.name, self._command, self._environment, self._scratch = name, command, environment, scratch

    def start(self, model, output, fault="", traces=False, **options):
        """`fault` is explained in faults.c. If it stops the program, this returns once it has."""
        environment = self._environment | {"FAULT": fault} | ({"TRACE_CALLS": "1"} if traces else {})
        command = [*self._command, model, *["-o"] * (self.name == "command"), output]
        process = subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
        )
        if fault.endswith("stop"):
            assert os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED).si_code == os.CLD_STOPPED
        return process

    def run(self, model, output, status=0, **options):
        """The messages."""
        return finish(self.start(model, output, **options), status)

    def result_of(self, model):
        """What an undisturbed run gives."""
        output = self._scratch.mktemp("result") / model.name
        self.run(model, output)
        assert loaded(output) != loaded(model)
        return loaded(output)


def finish(process, status=0):
    process.send_signal(signal.SIGCONT)
    messages = process.communicate(timeout=60)[1]
    assert status in (None, process.returncode), messages
    return messages


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", Path(__file__).with_name("faults.c"), "-o", library], check=True
    )
    return library


@pytest.fixture(scope="module", params=["command", "cpp", "python"])
def client(request, faults, tmp_path_factory):
    command, environment = [RULEC, "--apply", "builtin"], {"LD_PRELOAD": faults}
    if request.param == "cpp":
        command = [BUILD / "bin" / "api_client"]
    elif request.param == "python":
        environment["PYTHONPATH"] = install_package(tmp_path_factory.mktemp("site"))
        # Python would cache its bytecode with renames of its own.
        command = [venvs.nanobind(), "-Bc", "import rulec, sys; rulec.apply(sys.argv[1], output=sys.argv[2])"]
    return Client(request.param, command, environment, tmp_path_factory)


def modes_in(folder):
    return {path.stat().st_mode & 0o777 for path in folder.iterdir()}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("keep", [Path.rename, shutil.copy], ids=["renamed", "copied"])
def test_an_onnx_result_that_was_kept_keeps_its_weights(keep, client, tmp_path, out):
    models = [store(tmp_path / str(variant), ".onnx", variant) for variant in range(3)]
    for number, model in enumerate(models):
        client.run(model, out / "m.onnx")
        keep(out / "m.onnx", out / f"kept{number}.onnx")
    for number, model in enumerate(models):
        assert loaded(out / f"kept{number}.onnx") == client.result_of(model)


def test_an_onnx_model_whose_data_is_missing_gets_no_other(client, tmp_path, out):
    weights_of(store(out, ".onnx")).unlink()
    (out / "m.onnx").rename(out / "kept.onnx")
    client.run(store(tmp_path, ".onnx", 1), out / "m.onnx")
    assert sorted(path.name for path in out.iterdir()) == ["kept.onnx", "m.onnx", "m.onnx.1.data"]


@each_pair
def test_weights_without_their_model_are_not_overwritten(extension, client, tmp_path, out):
    output = store(out, extension)
    output.rename(tmp_path / "elsewhere")
    before = contents(out)
    if extension == ".onnx":
        client.run(store(tmp_path, extension, 1), output)
        assert before.items() < contents(out).items()
    else:
        assert "weights of another model" in client.run(store(tmp_path, extension, 1), output, status=1)
        assert contents(out) == before


@each_pair
def test_a_model_that_is_replaced_takes_its_weights_with_it(extension, client, tmp_path, out):
    output, model = store(out, extension), store(tmp_path, extension, 1)
    client.run(model, output)
    assert loaded(output) == client.result_of(model)
    assert set(out.iterdir()) == {output, weights_of(output)}


def has_a_lock_file_open(process):
    with contextlib.suppress(OSError):  # Descriptors come and go.
        return any(
            link.readlink().match(".rulec-*.lock") for link in Path(f"/proc/{process.pid}/fd").iterdir()
        )
    return False


@each_pair
@pytest.mark.parametrize("is_new", [True, False], ids=["new", "replaced"])
def test_two_runs_on_one_output_take_turns(extension, is_new, client, tmp_path, out):
    output = out / f"m{extension}" if is_new else store(out, extension)
    models = [store(tmp_path / str(variant), extension, variant) for variant in (1, 2)]
    first = client.start(models[0], output, "rename 2 stop")
    second = client.start(models[1], output)
    while second.poll() is None and not has_a_lock_file_open(second):
        time.sleep(0.005)
    with pytest.raises(subprocess.TimeoutExpired):
        second.wait(0.2)
    finish(first)
    finish(second)
    assert loaded(output) == client.result_of(models[1])
    assert set(out.iterdir()) == {output, weights_of(output)}


@each_format
@pytest.mark.parametrize("room", [0, 50])
def test_a_full_disk_leaves_the_input_whole(extension, room, client, tmp_path):
    model = store(tmp_path, extension)
    before = contents(tmp_path)
    options = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))}
    assert "cannot write" in client.run(model, model, status=1, **options)
    assert contents(tmp_path) == before


@each_format
@pytest.mark.parametrize("function", ["fsync", "rename"])
def test_the_status_tells_whether_the_model_was_replaced(extension, function, client, tmp_path):
    model = store(tmp_path, extension, 1)
    calls = client.run(model, store(tmp_path / "traced", extension), traces=True).split().count(function)
    statuses = set()
    for step in range(1, calls + 1):
        output = store(tmp_path / str(step), extension)
        before = contents(output.parent)
        finish(process := client.start(model, output, f"{function} {step} fail"), status=None)
        statuses.add(process.returncode)
        if process.returncode == 0:
            assert loaded(output) == loaded(tmp_path / "traced" / output.name)
        else:
            assert contents(output.parent) == before
    assert statuses - {0} == {1}


@each_pair
@pytest.mark.parametrize("in_place", [True, False], ids=["in_place", "over_another"])
def test_a_kill_leaves_no_mixed_pair_and_loses_no_weights(extension, in_place, client, tmp_path):
    source = store(tmp_path / "source", extension, 0 if in_place else 1)
    old, new = loaded(store(tmp_path / "old", extension)), client.result_of(source)
    for step in itertools.count(1):
        output = store(tmp_path / str(step), extension)
        finish(process := client.start(output if in_place else source, output, f"rename {step} kill"), None)
        if process.returncode == 0:
            break
        assert process.returncode == -signal.SIGKILL
        left = shutil.copytree(output.parent, tmp_path / f"left{step}") / output.name
        if extension != ".onnx" and not left.exists():
            # Reading it is enough to bring it back.
            client.run(left, left.with_name(f"other{extension}"))
        assert loaded(left) in (old, new)

        client.run(source, output)
        assert loaded(output) == new
        assert not list(output.parent.glob("*rulec-*"))
    assert step > 1


@each_format
def test_only_a_replacement_waits_for_the_disk(extension, client, tmp_path, out):
    model = store(tmp_path, extension)
    assert "fsync" not in client.run(model, out / model.name, traces=True)
    calls = client.run(model, model, traces=True).split()
    assert calls.index("fsync") < calls.index("rename")


@each_format
@pytest.mark.parametrize(
    ("mode", "expected"), [(0o600, 0o600), (0o400, 0o600), (0o640, 0o640), (0o444, 0o644)]
)
def test_a_result_is_as_private_as_its_model(extension, mode, expected, client, tmp_path, out):
    model = store(tmp_path, extension)
    model.chmod(mode)
    client.run(model, out / model.name, umask=0o022)
    assert modes_in(out) == {expected}


@each_pair
def test_private_weights_make_even_a_public_output_private(extension, client, tmp_path, out):
    model, output = store(tmp_path, extension), store(out, extension, 1)
    weights_of(model).chmod(0o600)
    process = client.start(model, output, "rename 1 stop", umask=0o022)
    staged = {path.stat().st_mode & 0o777 for path in out.glob(".rulec-*.tmp")}
    finish(process)
    assert staged == modes_in(out) == {0o600}


@each_pair
def test_a_private_output_stays_private(extension, client, tmp_path, out):
    output = store(out, extension, 1)
    for path in out.iterdir():
        path.chmod(0o600)
    client.run(store(tmp_path, extension), output, umask=0o022)
    assert modes_in(out) == {0o600}


def shrink(path):
    os.truncate(path, 0)


def overwrite_and_backdate(path):
    status = path.stat()
    with path.open("r+b") as file:
        file.write(b"\x7f" * status.st_size)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("change", [shrink, overwrite_and_backdate])
@pytest.mark.parametrize(
    ("extension", "part"),
    [(each, "model") for each in PAIRS + SINGLES] + [(each, "weights") for each in PAIRS],
)
def test_an_input_that_changes_during_the_run(extension, part, change, client, tmp_path, out):
    model = store(tmp_path, extension)
    expected = client.result_of(model)
    process = client.start(model, out / model.name, "flock 1 stop")
    change(changed := model if part == "model" else weights_of(model))
    # The command maps its inputs, and the libraries copy them.
    if client.name == "command":
        assert f'"{changed.name}" changed while it was in use' in finish(process, status=1)
        assert not list(out.glob("[!.]*"))
    else:
        finish(process)
        assert loaded(out / model.name) == expected


@only_the_command
@pytest.mark.parametrize("is_ignored", [False, True], ids=["caught", "nohup"])
def test_a_hangup_leaves_no_temporaries(is_ignored, client, tmp_path):
    model = store(tmp_path, ".onnx")
    expected = client.result_of(model) if is_ignored else loaded(model)
    handling = signal.SIG_IGN if is_ignored else signal.SIG_DFL
    process = client.start(
        model, model, "fsync 1 stop", preexec_fn=lambda: signal.signal(signal.SIGHUP, handling)
    )
    process.send_signal(signal.SIGHUP)
    finish(process, status=0 if is_ignored else -signal.SIGHUP)
    assert set(tmp_path.iterdir()) == {model, weights_of(model)}
    assert loaded(model) == expected


def test_the_script_of_pnnx_keeps_the_weights_that_it_was_written_for(client, tmp_path):
    model, script = store(tmp_path, ".pnnx.param"), tmp_path / "m_pnnx.py"
    script.write_text(
        "import zipfile\narchive = zipfile.ZipFile('m.pnnx.bin', 'r')\nprint(archive.read('fc.weight'))\n"
    )
    before, old_weights = subprocess.check_output([sys.executable, script], cwd=tmp_path), loaded(model)[1]
    client.run(model, model)
    assert loaded(model)[1] != old_weights
    assert subprocess.check_output([sys.executable, script], cwd=tmp_path) == before
