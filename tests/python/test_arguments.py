"""A wrong argument gets a plain error that names it."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest
import rulec

MODEL = (Path(__file__).parents[2] / "examples" / "models" / "tiny_net.onnx").read_bytes()
# Each public function, with right values for the arguments that it needs.
FUNCTIONS = {
    rulec.apply: {"model": MODEL},
    rulec.compare: {"first": MODEL, "second": MODEL},
    rulec.verify: {},
    rulec.Rules: {},
    rulec.set_limit: {"name": "rewrites", "value": 10_000},
    rulec.allow_outside_data: {"is_allowed": False},
}
PARAMETERS = [(function, name) for function in FUNCTIONS for name in inspect.signature(function).parameters]


def test_every_public_function_is_tried():
    assert {each for each in map(vars(rulec).get, rulec.__all__) if inspect.isfunction(each)} <= set(
        FUNCTIONS
    )


@pytest.mark.parametrize(
    "wrong", [object(), [object()], {"key": object()}, {1: 1}, 1j], ids=lambda value: type(value).__name__
)
@pytest.mark.parametrize(("function", "name"), PARAMETERS)
def test_every_argument_is_checked(function, name, wrong):
    with pytest.raises(TypeError, match=rf"^(a key of )?{name}\S* must be [^\n]+, not \w+$"):
        function(wrong) if name == "sources" else function(**FUNCTIONS[function] | {name: wrong})


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"shapes": {"image": "1,3"}}, TypeError, "shapes['image'] must be a list of sizes, not str"),
        ({"shapes": {"image": [1, 2.0]}}, TypeError, "shapes['image'][1] must be an int, not float"),
        ({"shapes": [1, 3]}, TypeError, "shapes must be a dict such as {'x': [1, 3]}, not list"),
        ({"dims": "batch=1"}, TypeError, "dims must be a dict such as {'batch': 1}, not str"),
        ({"enable": b"extra"}, TypeError, "enable must be a name or a list of names, not bytes"),
        ({"disable": None}, TypeError, "disable must be a name or a list of names, not NoneType"),
        ({"settings": {"n": [1, "2"]}}, TypeError, "the elements of settings['n'] must have one type"),
        ({"settings": {"max_fold_bytes": True}}, rulec.Error, "option 'max_fold_bytes' must be int"),
        (
            {"settings": {"max_fold_bytes": 1.0}},
            rulec.Error,
            "option 'max_fold_bytes' must be int, not '1.0'",
        ),
        (
            {"settings": {"max_fold_bytes": [1]}},
            rulec.Error,
            "option 'max_fold_bytes' must be int, not '[1]'",
        ),
        ({"opset": "18"}, TypeError, "opset must be an int, not str"),
        ({"opset": True}, TypeError, "opset must be an int, not bool"),
        ({"validate": "no"}, TypeError, "validate must be True or False, not str"),
        ({"inputs": {"image": np.array(["a"])}}, TypeError, "inputs['image'] must hold numbers or bools"),
        ({"rules": MODEL}, TypeError, "rules must be"),
        ({"dims": {"n": 2**70}}, ValueError, "dims['n'] cannot be"),
        ({"enable": "\udc80"}, ValueError, "enable is not valid Unicode"),
        ({"output": ""}, ValueError, "output cannot be ''"),
        ({"tolerance": float("nan")}, ValueError, "the tolerance cannot be nan"),
        ({"limits": {"list": -1}}, rulec.Error, "the limit 'list' must be from 1 to"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_likely_mistakes(options, error, message):
    with pytest.raises(error, match="^" + re.escape(message)):
        rulec.apply(MODEL, **options)


def test_what_stands_for_a_list_or_an_int_is_taken():
    plain = rulec.apply(MODEL, disable=["drop_cast"], shapes={"image": [1, 3, 16, 16]}, opset=21)
    shapes = {"image": np.array([1, 3, 16, 16])}
    assert (
        rulec.apply(MODEL, iter(["builtin"]), disable="drop_cast", shapes=shapes, opset=np.int8(21)) == plain
    )
