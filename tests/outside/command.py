"""Running the `rulec` command."""

import json
import subprocess

import pytest

from scripts.dev.paths import CORPUS, EXAMPLE_MODELS, ROOT, RULEC

RULES = ROOT / "rules"
TINY_NET = EXAMPLE_MODELS / "tiny_net.onnx"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"there is no model corpus in {CORPUS}")


def models_in(folder, pattern):
    """Cases for `parametrize`. Without any, there is one that is skipped, so that their absence shows."""
    absent = pytest.mark.skip(reason=f"there are no models in {folder}")
    models = [pytest.param(model, id=model.stem) for model in sorted(folder.glob(pattern))]
    return models or [pytest.param(None, id=f"absent {folder.name}", marks=absent)]


def rulec(*arguments, status=0, **options):
    done = subprocess.run([RULEC, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, f"status {done.returncode}\n{done.stdout[-2000:]}{done.stderr[-6000:]}"
    return done


def with_stats(folder, *arguments, **options):
    """What `--stats` writes."""
    rulec(*arguments, "--stats", folder / "stats.json", **options)
    return json.loads((folder / "stats.json").read_text())


def saved(path, text):
    path.write_text(text)
    return path
