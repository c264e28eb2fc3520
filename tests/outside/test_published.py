"""Models that others exported and published come out right, and as small as any peer makes them."""

import json

import onnx
import pytest
from command import rulec

from tools import judge_onnx
from tools.published_models import MODELS, PEER_NODES

# Kokoro turns a pitch curve into phases, where a last digit can flip an angle by a whole turn. ONNX Runtime's
# own optimizations change its waveform as much as ours do. So the stages before and after are compared apart.
PITCH = "/decoder/decoder/generator/f0_upsamp/Resize_output_0"
PHASES = "/decoder/decoder/generator/Concat_3_output_0"


def download(name):
    return MODELS[name].download() or pytest.skip("Hugging Face cannot be reached")


def optimized(path, folder, *flags):
    assert rulec("--apply", "builtin", path, "-o", folder / "out.onnx", *flags).stderr == ""
    return onnx.load(folder / "out.onnx")


@pytest.mark.parametrize("name", MODELS)
def test_no_peer_leaves_fewer_nodes(name, tmp_path):
    nodes = len(judge_onnx.operations(optimized(download(name), tmp_path)))
    assert nodes <= min(json.loads(PEER_NODES.read_text())[name].values())


@pytest.mark.parametrize("name", MODELS)
def test_the_judge_finds_no_fault(name, tmp_path):
    path = download(name)
    after = optimized(path, tmp_path, *(["--disable=rounding"] if "kokoro" in name else []))
    assert list(judge_onnx.faults(onnx.load(path), after, MODELS[name].feeds())) == []


def test_kokoro_agrees_before_and_after_its_phases(tmp_path):
    path = download("kokoro")
    before, after = onnx.load(path), optimized(path, tmp_path)
    (feed,) = MODELS["kokoro"].feeds()
    before.graph.output.extend(onnx.ValueInfoProto(name=name) for name in (PITCH, PHASES))
    waveform, pitch, phases = judge_onnx.run(before, [feed])

    after.graph.output.add(name=PITCH)
    (producer,) = (node for node in after.graph.node if PHASES in node.output)
    producer.output[0] = "unused"
    after.graph.initializer.append(onnx.numpy_helper.from_array(phases, PHASES))
    assert all(map(judge_onnx.same_values, [waveform, pitch], judge_onnx.run(after, [feed])))
