"""The tarball and the wheel, used as by somebody who has nothing else of rulec's."""

import itertools
import os
import shutil
import subprocess
import zipfile

import pytest
from command import TINY_NET

from scripts.dev import package, programs, venvs, versions
from scripts.dev.paths import DEPS, ROOT, tool

# Nothing of the checkout's, and so the system's compiler.
ENVIRONMENT = {
    "PATH": os.defpath + ":/usr/local/bin",
    "HOME": os.environ.get("HOME", "/"),
    "RULEC_CACHE_DIR": os.environ["RULEC_CACHE_DIR"],
}


def run(*command, status=0, cwd=None):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == status, done.stdout[-6000:]
    return done.stdout


@pytest.fixture(scope="module")
def sdk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked é")
    run("tar", "xf", package.tarball(folder), "--strip-components=1", "-C", folder)
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return package.wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venvs.create(folder, venvs.torch().resolve(), [str(wheel), versions.PYTEST], borrows=venvs.torch())
    return folder / "bin" / "python"


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(ROOT / "examples", tmp_path / "examples")


def build(project, sdk, *options):
    options = [f"-DCMAKE_PREFIX_PATH={sdk}", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror", *options]
    run(tool("cmake"), "-GNinja", f"-DCMAKE_MAKE_PROGRAM={tool('ninja')}", "-Bbuild", *options, cwd=project)
    return rebuild(project)


def rebuild(project, status=0):
    return run(tool("cmake"), "--build", "build", status=status, cwd=project)


@pytest.mark.parametrize("kind", ["sdk", "python"])
def test_the_command_needs_nothing_from_the_checkout(kind, request, tmp_path):
    installed = request.getfixturevalue(kind)
    program = installed / "bin" / "rulec" if kind == "sdk" else installed.with_name("rulec")
    rules = next(program.parents[1].rglob("share/rulec/rules"))
    model = shutil.copy(TINY_NET, tmp_path)
    assert run(program, "--version").startswith("rulec ")
    loading = run("env", "LD_DEBUG=files", program, "--apply", rules, model, "--validate")
    assert "the outputs agree" in loading
    assert "librulec_onnxruntime" in loading
    assert str(DEPS / "env") not in loading
    assert "4 hold, 0 refuted" in run(program, "--verify", rules, "--only=merge_transposes", "--effort=20")


def test_both_hold_the_licences_of_what_they_bundle(sdk, wheel):
    names = zipfile.ZipFile(wheel).namelist()
    for project in ("antlr", "fmt", "llvm", "nanobind", "onnx", "onnxruntime", "protobuf", "zlib"):
        assert any((sdk / "share" / "rulec" / "licenses" / project).iterdir())
        assert any(f"/licenses/{project}/" in name for name in names)
    assert {"rulec/py.typed", "rulec/_native.pyi"} <= set(names)


def test_generated_matchers_and_their_rebuilds(sdk, examples):
    project = examples / "generated_matcher"
    build(project, sdk)
    assert "fold_batch_norm" in run("build/optimize", "../models/tiny_net.onnx", "out.onnx", cwd=project)
    for stranger in (b"antlr4", b"tflite_format"):
        assert stranger not in (project / "build" / "optimize").read_bytes()

    imported = project / "rules" / "helpers.rules"
    imported.write_text(imported.read_text() + "\n")
    log = rebuild(project)
    assert "rules of fusion" in log
    assert "rules of cleanup" not in log

    imported.write_text("dialect onnx\nfn broken(\n")
    assert "rules/helpers.rules:2:" in rebuild(project, status=1)


def test_generated_code_is_clean_under_clang(sdk, tmp_path):
    run(sdk / "bin" / "rulec", "--emit-cpp", sdk / "share" / "rulec" / "rules", "-o", tmp_path)
    includes = ["-isystem", sdk / "include" / "rulec" / "private"]
    flags = [
        "-std=c++20",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsyntax-only",
        "--sysroot=/",
        "--gcc-toolchain=/usr",
    ]
    assert run(programs.linter("clang-22"), *flags, *includes, tmp_path / "rules.cpp") == ""


def test_rules_loaded_at_run_time(sdk, examples):
    project = examples / "host_function"
    build(project, sdk)
    run("build/offload", "device.rules", "../models/tiny_net.onnx", "out.onnx", cwd=project)
    text = run(sdk / "bin" / "rulec", "--print", project / "out.onnx")
    assert text.count("= device.ConvRelu(") == text.count("= Conv(") == 1


def test_a_program_validates_with_the_packaged_runtime(sdk, examples):
    project = examples / "service"
    build(project, sdk)
    loading = run("env", "LD_DEBUG=files", "build/serve", TINY_NET, "out.onnx", cwd=project)
    assert "logits differs by at most" in loading
    assert str(DEPS / "env") not in loading
    assert (project / "out.onnx").exists()


def test_own_ir_through_fetch_content(sdk, examples):
    project = examples / "own_ir"
    lists = project / "CMakeLists.txt"
    fetch = f"""include(FetchContent)
        FetchContent_Declare(rulec URL "{next(sdk.glob("*.tar.gz"))}")
        FetchContent_MakeAvailable(rulec)"""
    lists.write_text(lists.read_text().replace("find_package(rulec REQUIRED)", fetch))
    build(project, "")
    assert "added" in run("build/tiny_runtime", cwd=project)
    program = (project / "build" / "tiny_runtime").read_bytes()
    assert b"applyRules" in program
    for stranger in (b"antlr4", b"protobuf", b"onnx_format", b"tflite_format", b"mnn_format", b"4pnnx"):
        assert stranger not in program


def test_the_frozen_clients_still_work(sdk, python, tmp_path):
    project = shutil.copytree(ROOT / "tests" / "frozen", tmp_path / "frozen")
    build(project, sdk)
    expected = (project / "client.txt").read_text()
    assert run("build/client", TINY_NET, cwd=project) == expected
    assert run(python, "client.py", TINY_NET, cwd=project) == expected


def test_the_python_module(python, tmp_path):
    run(python, "-m", "pytest", ROOT / "tests" / "python", cwd=tmp_path)


def test_the_pytorch_example(python, examples):
    assert "agrees with PyTorch" in run(python, "simplify.py", cwd=examples / "pytorch")


@pytest.mark.parametrize("first", ["onnx", "onnxruntime", "torch", "rulec"])
def test_any_module_may_be_imported_first(first, python):
    names = itertools.dropwhile(first.__ne__, itertools.cycle(["onnx", "onnxruntime", "torch", "rulec"]))
    run(python, ROOT / "tests" / "python" / "use_together.py", TINY_NET, *itertools.islice(names, 4))
