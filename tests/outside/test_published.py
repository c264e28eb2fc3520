"""Models that others exported and published come out right, and as small as any peer makes them."""

import json

import onnx
import pytest
from command import rulec

from scripts import judge_onnx
from scripts.published_models import MODELS, PEER_NODES


def download(name):
    return MODELS[name].download() or pytest.skip("Hugging Face cannot be reached")


def optimized(path, folder):
    assert rulec("--apply", "builtin", path, "-o", folder / "out.onnx").stderr == ""
    return onnx.load(folder / "out.onnx")


@pytest.mark.parametrize("name", MODELS)
def test_no_peer_leaves_fewer_nodes(name, tmp_path):
    nodes = len(judge_onnx.operations(optimized(download(name), tmp_path)))
    assert nodes <= min(json.loads(PEER_NODES.read_text())[name].values())


@pytest.mark.parametrize("name", MODELS)
def test_the_judge_finds_no_fault(name, tmp_path):
    path = download(name)
    after = optimized(path, tmp_path)
    assert list(judge_onnx.faults(onnx.load(path), after, MODELS[name].feeds())) == []
