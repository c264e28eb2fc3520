"""The cache of compiled rules is never stale and never needed."""

import os
import re
import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from command import RULES, TINY_NET, saved
from python_package import install_package

from scripts.dev import venvs
from scripts.dev.paths import ROOT, RULEC

GRAPH = "dialect onnx\ninput x: f32[2]\ny = Relu(x)\noutput y\n"
MAIN = """dialect onnx
import "../lib/slope.rules"
rule leak { before y = Relu(x); after y = LeakyRelu(x, alpha = slope()) }
"""
SLOPE = 'dialect onnx\nimport "base.rules"\nfn slope() -> float = base() / 2\n'
BASE = "dialect onnx\nfn base() -> float = 0.5\n"
EXTRA = "dialect onnx\nrule as_elu { before y = LeakyRelu(x, alpha = _); after y = Elu(x) }\n"
MIB = 2**20
NOBODY = 65534

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


class Project:
    """Rules with imports, a model, and a cache of its own."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        self.environment = os.environ | {"RULEC_CACHE_DIR": str(self.cache)}
        self.arguments = ["--apply", "rules", "m.graph"]
        self.write("m.graph", GRAPH)
        self.write("rules/main.rules", MAIN)
        self.write("lib/slope.rules", SLOPE)
        self.write("lib/base.rules", BASE)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        return saved(self.folder / name, text)

    def entries(self):
        return sorted(self.cache.glob("*.compiled"))

    def run(self, *flags, program=RULEC, out="out.graph", **options):
        """All that a user sees of a run."""
        (self.folder / out).unlink(missing_ok=True)
        command = [program, *self.arguments, "-o", out, *flags]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=60,
            **options,
        )
        result = (self.folder / out).read_text() if done.returncode == 0 else None
        return done.returncode, done.stdout.partition("\nwrote")[0], done.stderr, result

    def hits(self, *flags, **options):
        """Whether a run is served by the cache. Either way, it must do what a run without one does."""
        for entry in self.entries():
            os.utime(entry, (0, 0), follow_symlinks=False)
        before = {entry.lstat().st_ino for entry in self.entries()}
        assert self.run(*flags, **options) == self.run(*flags, "--no-cache", **options)
        # A hit marks its entry as used, and a miss writes a new file.
        used = {entry.lstat().st_ino for entry in self.entries() if entry.lstat().st_mtime > 0}
        return bool(used) and used <= before

    def fill(self, *flags):
        assert not self.hits(*flags)
        assert self.hits(*flags)
        return self.run(*flags)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize(
    "model",
    [
        TINY_NET,
        "tflite/transpose.tflite",
        "tflite/strided_slice.circle",
        "mnn/shuffle_net.mnn",
        "pnnx/indexing.pnnx.param",
        "webdnn/convolution.graph",
    ],
    ids=lambda model: Path(model).name,
)
def test_every_dialect_is_served(project, model):
    project.arguments = ["--apply", RULES, ROOT / "examples" / model]
    status, table, _, _ = project.fill()
    assert status == 0
    assert "fired" in table


def test_an_entry_serves_another_model(project):
    """Names are numbered as they are met, so the two runs number them differently."""
    project.arguments = ["--apply", RULES, "m.graph"]
    project.fill()
    project.arguments = ["--apply", RULES, TINY_NET]
    assert project.hits()


def test_a_translation_has_an_entry_for_each_dialect(project):
    project.arguments = ["--apply", RULES, ROOT / "examples" / "tflite" / "transpose.tflite"]
    assert [project.hits(out="out.onnxtxt") for _ in range(2)] == [False, True]
    assert len(project.entries()) == 2


def test_declarations_are_kept(project):
    project.write(
        "rules/main.rules",
        """dialect onnx
        enum Side = Left | Right
        option gain: float = 2
        option tags: [str] = ["a"]
        property origins: [str] = ["disk"]
        op my.Pair(x, side: Side = Right, sizes: [int] = [2, 3]) -> x.dtype[x.shape[0] * 2]
        op my.Scaled(x, by: float) = Mul(x, by)
        rule pair {
          before y = Relu(x)
          when   x.origins == ["disk"] and tags == ["a"]
          after  y = Add(my.Scaled(x, by = gain), ReduceSum(my.Pair(x)))
        }
        pass late optional
        rule side {
          before y = my.Pair(x, side = Right, sizes = [2, 3])
          after  y = my.Pair(x, side = Left)
        }
        """,
    )
    assert re.search(r"f32\[4\] = my.Pair", project.fill()[-1])
    assert project.hits("--set", "gain=3")
    assert "by = 3" in project.run("--set", "gain=3")[-1]
    assert "Left" in project.fill("--enable", "late")[-1]


def test_a_host_function_is_still_missed(project):
    project.arguments = ["--apply", ROOT / "examples" / "host_function" / "device.rules", TINY_NET]
    assert "fits_on_device" in project.fill()[2]


def test_warnings_are_printed_again(project):
    project.write("rules/unused.rules", "dialect onnx\nrule a { before y = Sub(x, z); after y = Neg(x) }\n")
    project.write("lib/base.rules", "dialect onnx\nfn base() -> float {\n\tlet idle = 1\n  0.5\n}\n")
    warnings = project.fill()[2]
    assert re.findall(r"(\w+)\.rules:\d+:\d+: warning", warnings) == ["base", "unused"]


def test_rules_for_another_dialect_still_warn(project):
    project.arguments = ["--apply", RULES / "mnn", "m.graph"]
    assert "no rules for the model's dialect" in project.fill()[2]


def test_errors_are_not_kept(project):
    project.write("lib/base.rules", "dialect onnx\nfn base() -> float = half\n")
    assert project.run()[0] == 1
    assert not project.entries()


def test_an_import_is_still_safe_from_side_outputs(project):
    project.write("lib/base.txt", BASE)
    project.write("lib/slope.rules", SLOPE.replace("base.rules", "base.txt"))
    project.fill()
    assert "would overwrite" in project.run("--stats", "lib/base.txt")[2]


def test_an_explanation_needs_no_entry(project):
    project.fill()
    assert not project.hits("--explain", "leak")


def edit(path, old, new):
    """The size and the times stay."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def relink(project):
    """The import beside the link has the same text, but its own import has not."""
    project.write("other/slope.rules", SLOPE)
    project.write("other/base.rules", BASE.replace("0.5", "0.7"))
    shutil.rmtree(project.folder / "lib")
    (project.folder / "lib").symlink_to("other")


CHANGES = {
    "a rule": lambda project: edit(project.folder / "rules/main.rules", "= Relu", "= Tanh"),
    "an import": lambda project: edit(project.folder / "lib/slope.rules", "/ 2", "/ 4"),
    "an import of an import": lambda project: edit(project.folder / "lib/base.rules", "0.5", "0.7"),
    "a lost import": lambda project: (project.folder / "lib/base.rules").unlink(),
    "a link": relink,
    "a new file": lambda project: project.write("rules/extra.rules", EXTRA),
    "a new folder": lambda project: project.write("rules/more/extra.rules", EXTRA),
    "the dialect of a file": lambda project: edit(project.folder / "rules/skipped.rules", "pnnx", "onnx"),
    "a lost file": lambda project: (project.folder / "rules/main.rules").unlink(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen(project, change):
    project.write("rules/skipped.rules", EXTRA.replace("onnx", "pnnx").replace("as_elu", "skipped"))
    before = project.fill()
    CHANGES[change](project)
    assert project.run() == project.run("--no-cache") != before


def test_a_new_name_changes_the_order_of_rules(project):
    rival = project.write(
        "rules/rival.rules", "dialect onnx\nrule rival { before y = Relu(x); after y = Abs(x) }"
    )
    assert "LeakyRelu" in project.fill()[-1]
    rival.rename(rival.with_name("first.rules"))
    assert "Abs" in project.fill()[-1]


def test_an_import_that_becomes_the_same_file_as_another_is_seen(project):
    project.write("lib/twin.rules", BASE)
    project.write("rules/twin.rules", 'dialect onnx\nimport "../lib/twin.rules"\n')
    project.fill()
    (project.folder / "lib/twin.rules").unlink()
    (project.folder / "lib/twin.rules").symlink_to("base.rules")
    project.fill()


def test_times_do_not_count(project):
    project.fill()
    for path in project.folder.rglob("*.rules"):
        os.utime(path, (1, 1))
    assert project.hits()


def test_limits_count(project):
    project.write("lib/base.rules", BASE.replace("0.5", "(" * 30 + "0.5" + ")" * 30))
    assert project.fill()[0] == 0
    assert project.run("--limit", "nesting=20")[0] == 1


def test_another_build_has_its_own_entries(project):
    project.fill()
    notes = subprocess.check_output(["readelf", "--notes", RULEC], text=True)
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
    program = Path(shutil.copy(RULEC, project.folder))
    assert project.hits(program=program)
    program.write_bytes(program.read_bytes().replace(build_id, build_id[::-1]))
    assert not project.hits(program=program)
    assert len(project.entries()) == 2


def test_a_damaged_entry_is_replaced(project):
    project.fill()
    [entry] = project.entries()
    whole = entry.read_bytes()
    places = [*range(0, len(whole), len(whole) // 20), len(whole) - 48, len(whole) - 1]
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    for damaged in [*flipped, *(whole[:at] for at in places), whole + b"\0", bytes(len(whole))]:
        entry.write_bytes(damaged)
        assert not project.hits()
    assert project.hits()


def test_an_entry_is_worth_nothing_under_another_name(project):
    project.fill()
    [first] = project.entries()
    project.write("rules/extra.rules", EXTRA)
    project.fill()
    [second] = set(project.entries()) - {first}
    first.replace(second)
    assert not project.hits()


def replace_by_link(entry):
    entry.symlink_to(entry.rename(entry.with_name("elsewhere")))


SUSPECTS = {
    "writable by the group": lambda entry: entry.chmod(0o620),
    "writable by others": lambda entry: entry.chmod(0o602),
    "in a shared folder": lambda entry: entry.parent.chmod(0o777),
    "a link": replace_by_link,
    "a pipe": lambda entry: (entry.unlink(), os.mkfifo(entry)),
    "a folder": lambda entry: (entry.unlink(), entry.mkdir()),
    "huge": lambda entry: os.truncate(entry, 2**40),
}


@pytest.mark.parametrize("suspect", SUSPECTS)
def test_a_suspect_entry_is_not_used(project, suspect):
    project.fill()
    SUSPECTS[suspect](*project.entries())
    assert not project.hits()


@as_root
@pytest.mark.parametrize("what", ["entry", "folder"])
def test_what_another_user_owns_is_not_used(project, what):
    project.fill()
    os.chown(project.cache if what == "folder" else project.entries()[0], NOBODY, NOBODY)
    assert not project.hits()


def test_entries_are_private_under_any_umask(project):
    project.run(umask=0)
    assert [path.stat().st_mode & 0o777 for path in (project.cache, *project.entries())] == [0o700, 0o600]


@pytest.mark.parametrize("obstacle", ["a file", "read-only"])
def test_a_folder_that_cannot_be_written_changes_nothing(project, obstacle):
    if obstacle == "a file":
        project.cache.touch()
    else:
        project.cache.mkdir(0o500)
    assert project.run() == project.run() == project.run("--no-cache")


def test_a_full_disk_changes_nothing(project):
    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    project.arguments = ["--apply", RULES, "m.graph"]
    assert project.run(preexec_fn=allow_only_small_files) == project.run("--no-cache")
    assert not list(project.cache.iterdir())


def test_runs_may_share_the_folder(project):
    expected = project.run("--no-cache")
    with ThreadPoolExecutor(8) as pool:
        for _ in range(3):
            shutil.rmtree(project.cache, ignore_errors=True)
            assert set(pool.map(lambda index: project.run(out=f"{index}.graph"), range(16))) == {expected}
            assert len(list(project.cache.iterdir())) == 1


@pytest.mark.parametrize(("count", "size", "kept"), [(600, 1, 510), (100, MIB, 63)])
def test_the_entries_that_went_unused_longest_make_room(project, count, size, kept):
    project.fill()
    [used] = project.entries()
    os.utime(used, (0, 0))
    others = [project.cache / f"{index}.compiled" for index in range(count)]
    # What a killed run leaves behind, and a file that is none of rulec's.
    for age, path in enumerate([*others, project.cache / ".compiled.1.tmp", project.cache / "notes"]):
        path.touch()
        os.truncate(path, size)
        os.utime(path, (1000 - age, 1000 - age))
    project.run()
    project.write("rules/extra.rules", EXTRA)
    project.run()
    left = set(project.cache.iterdir())
    assert {used, project.cache / "notes", *others[:kept]} < left
    assert len(left) == kept + 3


def test_the_flag_turns_it_off(project):
    project.run("--no-cache")
    assert not project.cache.exists()
    project.fill()
    assert not project.hits("--no-cache")


@pytest.mark.parametrize(
    ("variable", "folder"),
    [("{}/xdg", "xdg"), (None, "home/.cache"), ("", "home/.cache"), ("xdg", "home/.cache")],
)
def test_it_lives_where_the_platform_keeps_caches(project, variable, folder):
    project.environment = {"HOME": str(project.folder / "home")}
    if variable is not None:
        project.environment["XDG_CACHE_HOME"] = variable.format(project.folder)
    project.cache = project.folder / folder / "rulec"
    project.fill()


def test_the_libraries_keep_nothing(project):
    environment = project.environment | {"PYTHONPATH": str(install_package(project.folder / "site"))}
    script = "import pathlib, rulec; rulec.apply(pathlib.Path('m.graph'), 'rules', output='out.graph')"
    subprocess.run([venvs.nanobind(), "-Bc", script], cwd=project.folder, env=environment, check=True)
    assert "LeakyRelu" in (project.folder / "out.graph").read_text()
    assert not project.cache.exists()
