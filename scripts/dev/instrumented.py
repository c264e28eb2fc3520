"""Builds with sanitizers: the tests under them, fuzzing, and line coverage."""

from __future__ import annotations

import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import build, conda, venvs, versions
from .paths import DEPS, ROOT, RULEC, tool
from .process import ENVIRONMENT, JOBS, announce, output, prepare, run

TREE = ROOT / "build-fuzz"
EXTENSIONS = ["rules", "graph", "onnx", "onnxtxt", "tflite", "circle", "mnn", "pnnx.param"]

# LLVM's and protobuf's archives are not instrumented, which these two checks would take for faults.
_ENVIRONMENT = ENVIRONMENT | {
    "ASAN_OPTIONS": "allow_user_poisoning=0:detect_container_overflow=0",
    "LSAN_OPTIONS": f"suppressions='{ROOT}/tests/leaks.txt':print_suppressions=0",
}
_LARGEST_INPUT = 8192
# The others time or cap the program, or need the release build.
_CHECKS_FOR_COVERAGE = (
    "transcripts editor report validate verify folding shapes models tflite mnn pnnx differential"
    " files saving verdicts"
)


def sanitize() -> None:
    build.install_dependencies()
    prepare("cmake", "--preset", "asan")
    prepare("cmake", "--build", "--preset", "asan", f"-j{JOBS}", "--target", "test_programs")
    run("ctest", "--preset", "asan", f"-j{JOBS}")


def _build_with_clang(*targets: str) -> None:
    build.install_dependencies()
    prefix = DEPS / "clang"
    conda.ensure_prefix(prefix, versions.CLANG, "installing Clang and its sanitizers from conda-forge")
    # The system's C++ library, with which the static ONNX was built.
    compiler = f"{prefix / 'bin' / 'clang-22'};--driver-mode=g++;--sysroot=/;--gcc-toolchain=/usr"
    prepare("cmake", "--preset", "fuzz", f"-DCMAKE_CXX_COMPILER={compiler}")
    command = ["cmake", "--build", "--preset", "fuzz", f"-j{JOBS}", "--target", *targets]
    subprocess.run(command, cwd=ROOT, env=_ENVIRONMENT | {"LLVM_PROFILE_FILE": "/dev/null"}, check=True)


def fuzz(extensions: list[str], seconds: int) -> bool:
    """Whether all went without a finding. What the fuzzer has learnt stays in build-fuzz/corpus."""
    _build_with_clang("fuzzer")
    build.build("rulec")
    with ThreadPoolExecutor(JOBS) as pool:
        return all(list(pool.map(lambda extension: _fuzz(extension, seconds), extensions)))


def _fuzz(extension: str, seconds: int) -> bool:
    corpus, log = TREE / "corpus" / extension, TREE / f"{extension}.log"
    if not corpus.exists():
        corpus.mkdir(parents=True)
        _seed(extension, corpus)
    # Leaks are found at exit. Interned names would make libFuzzer look for them after every input.
    limits = [f"-max_total_time={seconds}", f"-max_len={_LARGEST_INPUT}", "-timeout=20", "-detect_leaks=0"]
    command = [str(TREE / "bin" / "fuzzer"), *limits, f"-artifact_prefix={TREE}/{extension}-", str(corpus)]
    with tempfile.TemporaryDirectory() as folder, log.open("w") as sink:
        settings = {"RULEC_FUZZ_EXTENSION": f".{extension}", "RULEC_FUZZ_FOLDER": folder}
        environment = _ENVIRONMENT | settings | {"LLVM_PROFILE_FILE": "/dev/null"}
        status = subprocess.run(command, env=environment, stderr=sink, check=False).returncode
    announce(f"{extension}: {'a finding' if status else 'nothing found'}; see {log}")
    return status == 0


def _seed(extension: str, corpus: Path) -> None:
    """Our own files, each rule with its tests, and the graphs on which the verifier makes the rules fire."""
    with tempfile.TemporaryDirectory() as scratch:
        if extension != "rules":
            output(RULEC, "--verify", "rules", "--effort=2", "-o", scratch)
        for model in sorted(Path(scratch).rglob("*.before.*")) if extension == "graph" else ():
            if model.suffix != ".bin":
                model.with_name(f"{model.name}.graph").write_text(output(RULEC, "--print", model))
        if extension == "onnx":
            for trap in (ROOT / "tests" / "traps").iterdir():
                output(
                    RULEC, "--apply=builtin", trap, "--disable=default", "-o", f"{scratch}/{trap.stem}.onnx"
                )
        folders = [Path(scratch), ROOT / "examples", ROOT / "rules", ROOT / "tests"]
        seeds = [
            seed for folder in folders for path in folder.rglob(f"*.{extension}") for seed in _seeds_in(path)
        ]
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)


def _seeds_in(path: Path) -> list[bytes]:
    text = path.read_bytes()
    if path.suffix == ".param" and path.with_suffix(".bin").exists():
        return [text + b"\0" + path.with_suffix(".bin").read_bytes()]
    if path.suffix == ".rules":
        head, *rules = text.replace(b"\nimport ", b"\n// import ").split(b"\nrule ")
        return [head, *(head + b"\nrule " + rule for rule in rules)]
    return [text]


def coverage() -> None:
    """Prints the share of the lines that the tests and most outside checks run. All of them must pass."""
    _build_with_clang("test_programs", "rulec")
    build.build()
    with tempfile.TemporaryDirectory() as scratch:
        settings = {
            "LLVM_PROFILE_FILE": f"{scratch}/%m.profraw",
            "RULEC_PROGRAM": str(TREE / "bin" / "rulec"),
        }
        checks = [f"tests/outside/test_{name}.py" for name in _CHECKS_FOR_COVERAGE.split()]
        pytest = [str(venvs.tools()), "-m", "pytest", f"-n{JOBS}", "--dist=loadfile", *checks]
        for command in (["ctest", "--preset", "fuzz", f"-j{JOBS}"], pytest):
            subprocess.run(command, cwd=ROOT, env=_ENVIRONMENT | settings, check=True)
        profile = TREE / "merged.profdata"
        output(tool("llvm-profdata"), "merge", "-o", profile, *Path(scratch).glob("*.profraw"))
    programs = [str(TREE / "bin" / "rulec"), *(f"--object={each}" for each in (TREE / "bin").glob("*_test"))]
    for folder in ("runtime", "compiler", "tools"):
        options = ["--summary-only", f"--instr-profile={profile}", *programs, "--sources", folder]
        lines = json.loads(output(tool("llvm-cov"), "export", *options))["data"][0]["totals"]["lines"]
        print(f"{folder}/: {lines['percent']:.1f}% of {lines['count']:,} lines")
