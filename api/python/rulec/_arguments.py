"""Checks the arguments of the public functions, and gives them the forms that `_native` takes.

Each check takes the argument's name, as a message should spell it, and its value.
"""

from __future__ import annotations

import numbers
import os
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, TypeVar

_T = TypeVar("_T")
_Check = Callable[[str, object], _T]

_INT64 = range(-(2**63), 2**63)
_STRINGS = (str, bytes, bytearray, memoryview)


def wrong_type(name: str, expected: str, value: object) -> TypeError:
    kind = type(value)
    # NumPy has a `bool` of its own.
    spelling = f"numpy.{kind.__name__}" if kind.__module__ == "numpy" else kind.__name__
    return TypeError(f"{name} must be {expected}, not {spelling}")


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise wrong_type(name, "True or False", value)
    return value


def integer(name: str, value: object, allowed: range = _INT64) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise wrong_type(name, "an int", value)
    try:
        number: int = value.__index__()
    except TypeError:  # An array has the method, whatever it holds.
        raise wrong_type(name, "an int", value) from None
    if number not in allowed:
        raise ValueError(f"{name} cannot be {number}")
    return number


def limit(name: str, value: object) -> int:
    """The library refuses 0 with a message that gives the range."""
    return max(integer(name, value), 0)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "a str", value)
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"{name} is not valid Unicode: {error}") from None
    return value


def path(name: str, value: object) -> bytes:
    if not isinstance(value, (str, os.PathLike)):
        raise wrong_type(name, "a path", value)
    encoded = os.fsencode(value)
    if not encoded or b"\0" in encoded:
        raise ValueError(f"{name} cannot be {value!r}, which is not a path")
    return encoded


def elements(name: str, value: object, expected: str) -> list[tuple[str, object]]:
    """Each with its name. A string is no list of its letters."""
    if isinstance(value, (*_STRINGS, Mapping)) or not isinstance(value, Iterable):
        raise wrong_type(name, expected, value)
    try:
        items = iter(value)
    except TypeError:  # An array has the method, also without an axis.
        raise wrong_type(name, expected, value) from None
    return [(f"{name}[{index}]", each) for index, each in enumerate(items)]


def names(name: str, value: object) -> list[str]:
    """One string is one name."""
    if isinstance(value, str):
        return [text(name, value)]
    return [text(*each) for each in elements(name, value, "a name or a list of names")]


def model(name: str, value: object) -> tuple[bytes, bool]:
    """A path or a serialized model, and whether it is the first."""
    if isinstance(value, (str, os.PathLike)):
        return path(name, value), True
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value), False
    if isinstance(value, type) or not hasattr(value, "SerializeToString"):
        raise wrong_type(name, "a path, bytes or an onnx.ModelProto", value)
    return value.SerializeToString(), False


def _dict_of(check: _Check[_T], expected: str) -> _Check[dict[str, _T]]:
    def check_dict(name: str, value: object) -> dict[str, _T]:
        if not isinstance(value, Mapping):
            raise wrong_type(name, expected, value)
        return {text(f"a key of {name}", key): check(f"{name}[{key!r}]", each) for key, each in value.items()}

    return check_dict


def _optional(check: _Check[_T]) -> _Check[_T | None]:
    return lambda name, value: None if value is None else check(name, value)


def _shape(name: str, value: object) -> list[int | None]:
    if isinstance(value, Set):
        raise wrong_type(name, "a list of sizes", value)
    return [_optional(integer)(*each) for each in elements(name, value, "a list of sizes")]


def _tolerance(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number", value)
    if not float(value) >= 0:
        raise ValueError(f"the tolerance cannot be {value}")
    return float(value)


def _tensor(name: str, value: Any) -> tuple[str, list[int], bytes]:
    """The dtype, the shape and the elements of a NumPy array, or of what converts to one."""
    if not hasattr(value, "__array__"):
        raise wrong_type(name, "an array", value)
    array = value.__array__()
    kind, bits = array.dtype.kind, 8 * array.dtype.itemsize
    if kind not in "biufc":
        raise TypeError(
            f"{name} must hold numbers or bools, not {array.dtype}; an .npz file can hold strings"
        )
    elements = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return "bool" if kind == "b" else f"{kind}{bits}", list(array.shape), elements


def _inputs(name: str, value: object) -> object:
    if isinstance(value, (str, os.PathLike)):
        return path(name, value)
    return _dict_of(_tensor, "the path of an .npz file or a dict of arrays")(name, value)


def _setting_element(name: str, value: object) -> bool | int | float | str:
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        return text(name, value)
    if isinstance(value, numbers.Integral):
        return integer(name, value)
    if isinstance(value, numbers.Real):
        return float(value)
    raise wrong_type(name, "a bool, a number or a str", value)


def _setting(name: str, value: object) -> object:
    """The library compares it with the type of the option."""
    expected = "a bool, a number, a str or a list of these"
    if isinstance(value, (str, numbers.Real)):
        return _setting_element(name, value)
    if isinstance(value, Set):
        raise wrong_type(name, expected, value)
    items = [_setting_element(*each) for each in elements(name, value, expected)]
    kinds = {str if isinstance(each, str) else type(each) for each in items}
    if kinds == {int, float}:
        return [float(each) for each in items]
    if len(kinds) > 1:
        raise TypeError(f"the elements of {name} must have one type")
    return items


def spelled_settings(name: str, value: object) -> list[str]:
    """Each as `--set` takes it."""

    def spell(place: str, setting: object) -> str:
        if not isinstance(setting, list):
            return str(setting).lower() if isinstance(setting, bool) else str(setting)
        words = [spell(place, each) for each in setting]
        if any(not word or "," in word or word != word.strip() for word in words):
            raise ValueError(
                f"{place} cannot hold a string that is empty, has a comma or has blanks at an end"
            )
        return f"[{','.join(words)}]"

    return [
        f"{key}={spell(f'{name}[{key!r}]', each)}" for key, each in (_settings(name, value) or {}).items()
    ]


_settings = _optional(_dict_of(_setting, "a dict such as {'max_rank': 3}"))
limits = _optional(_dict_of(limit, "a dict such as {'rewrites': 50000}"))

_OPTIONS: dict[str, _Check[object]] = {
    "output": _optional(path),
    "signature": _optional(text),
    "enable": names,
    "disable": names,
    "settings": _settings,
    "dims": _optional(_dict_of(integer, "a dict such as {'batch': 1}")),
    "shapes": _optional(_dict_of(_shape, "a dict such as {'x': [1, 3]}")),
    "trust_shapes": flag,
    "freeze": flag,
    "opset": _optional(integer),
    "validate": flag,
    "inputs": _optional(_inputs),
    "tolerance": _optional(_tolerance),
    "limits": limits,
    "allow_outside_data": _optional(flag),
}


def options(**given: object) -> dict[str, object]:
    """The options of a job, without those that are `None`."""
    checked = {name: _OPTIONS[name](name, value) for name, value in given.items()}
    return {name: value for name, value in checked.items() if value is not None}
