"""Models that others exported and published come out right, and as small as any peer makes them."""

import json

import onnx
import pytest
from command import rulec

from tools import judge_onnx
from tools.published_models import MODELS, PEER_NODES


def seeded(model):
    for node in judge_onnx.operations(model):
        if node.op_type.startswith("Random"):
            node.attribute.append(onnx.helper.make_attribute("seed", 1.0))
    return model


@pytest.mark.parametrize("name", MODELS)
def test_model(name, tmp_path):
    path = MODELS[name].download() or pytest.skip("Hugging Face cannot be reached")
    assert rulec("--apply", "builtin", path, "-o", tmp_path / "out.onnx").stderr == ""
    before, after = seeded(onnx.load(path)), seeded(onnx.load(tmp_path / "out.onnx"))
    assert len(judge_onnx.operations(after)) <= min(json.loads(PEER_NODES.read_text())[name].values())
    assert list(judge_onnx.faults(before, after, MODELS[name].feeds())) == []
