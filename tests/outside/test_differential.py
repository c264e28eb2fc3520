"""The whole library on random networks, and on the tests that ship with ONNX, against ONNX Runtime.

This runs a share of each. With RULEC_THOROUGH=1 it runs 10,000 networks and all of the tests.
"""

import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from command import rulec
from growing_graph import session
from onnx import numpy_helper
from random_network import RandomNetwork

from scripts import judge_onnx

IS_THOROUGH = bool(os.environ.get("RULEC_THOROUGH"))
NETWORKS = 10_000 if IS_THOROUGH else 400
SHIPPED = sorted((Path(onnx.__file__).parent / "backend" / "test" / "data").glob("*/*/model.onnx"))


def agree(expected, actual):
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(map(agree, expected, actual))
    return (
        actual is None
        if expected is None
        else judge_onnx.same_values(np.asarray(expected), np.asarray(actual))
    )


def same_types(expected, actual):
    return [(each.dtype, each.shape) for each in expected] == [(each.dtype, each.shape) for each in actual]


def is_valid(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def faults(model, feed, expected, folder, same=agree):
    before, once, twice = (folder / f"{name}.onnx" for name in ("before", "once", "twice"))
    onnx.save(model, before)
    try:
        if warnings := rulec("--apply", "builtin", before, "-o", once).stderr:
            yield warnings
    except AssertionError as error:
        yield f"rulec fails: {error}"
        return
    rulec("--apply", "builtin", once, "-o", twice)
    if once.read_bytes() != twice.read_bytes():
        yield "a second run changes it"
    result = onnx.load(once)
    if not is_valid(result) and is_valid(model):
        yield "it is not valid"
    try:
        if not same(expected, session(result).run(None, feed)):
            yield "the outputs differ"
    except Exception as error:
        yield f"it does not run: {error}"


@pytest.mark.parametrize("part", range(4))
def test_random_networks(part, tmp_path):
    found = {}
    for seed in range(part, NETWORKS, 4):
        model, feed = RandomNetwork(seed).model()
        if wrong := list(faults(model, feed, session(model).run(None, feed), tmp_path)):
            found[seed] = wrong
    assert not found, "\n".join(map(str, found.items()))


def stored_inputs(path, model):
    weights = {tensor.name for tensor in model.graph.initializer}
    for number, value in enumerate(each for each in model.graph.input if each.name not in weights):
        proto, to_python = {
            "tensor_type": (onnx.TensorProto(), numpy_helper.to_array),
            "sequence_type": (onnx.SequenceProto(), numpy_helper.to_list),
            "optional_type": (onnx.OptionalProto(), numpy_helper.to_optional),
        }[value.type.WhichOneof("value")]
        proto.ParseFromString((path.parent / "test_data_set_0" / f"input_{number}.pb").read_bytes())
        yield value.name, to_python(proto)


def make_constant(model, feed):
    for value in list(model.graph.input):
        if value.name in feed and value.type.HasField("tensor_type"):
            model.graph.initializer.append(numpy_helper.from_array(feed.pop(value.name), value.name))
            if model.ir_version >= 4:
                model.graph.input.remove(value)


@pytest.mark.parametrize("are_constant", [False, True], ids=["as_they_are", "inputs_made_constant"])
def test_models_that_ship_with_onnx(are_constant, tmp_path):
    found, count, refused = {}, 0, 0
    for path in SHIPPED[:: 1 if IS_THOROUGH else 5]:
        model = onnx.load(path)
        feed = dict(stored_inputs(path, model))
        if are_constant:
            make_constant(model, feed)
        try:
            expected = session(model).run(None, feed)
        except Exception:
            continue
        count += 1
        is_random = any(word in path.parent.name for word in ("bernoulli", "training_dropout"))
        if any(opset.version < 7 and not opset.domain for opset in model.opset_import):
            assert "opset" in rulec("--print", path, status=1).stderr
            refused += 1
        elif wrong := list(faults(model, feed, expected, tmp_path, same_types if is_random else agree)):
            found[path.parent.name] = wrong
    print(f"{count} of {len(SHIPPED)} models run; {refused} of them are refused for an opset below 7")
    assert count > 200
    assert not found, "\n".join(map(str, found.items()))
