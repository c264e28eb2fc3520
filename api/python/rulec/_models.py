"""Rewriting and comparing models."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypedDict, TypeVar, Union, overload

from . import _native
from ._rules import RuleInput, RuleWarning, compile_rules, encode_path, names

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ModelProto(Protocol):
    """As much of `onnx.ModelProto` as is needed, so that `onnx` is not."""

    def SerializeToString(self) -> bytes: ...  # noqa: N802
    def ParseFromString(self, serialized: bytes, /) -> int: ...  # noqa: N802


StrPath = Union[str, "os.PathLike[str]"]
ModelInput = Union[StrPath, bytes, bytearray, memoryview, ModelProto]
Shapes = Mapping[str, Sequence[Union[int, None]]]


@dataclass
class Stats:
    """Pass one to `apply`, which fills it in."""

    nodes_before: int = 0
    """The number of ops, those in subgraphs included and literals left out."""
    nodes_after: int = 0
    rewrites: dict[str, int] = field(default_factory=dict)
    """For each rule that fired, how often."""


class _Options(TypedDict, total=False):
    enable: str | Iterable[str]
    disable: str | Iterable[str]
    dims: Mapping[str, int] | None
    shapes: Shapes | None
    opset: int | None
    trust_shapes: bool
    freeze: bool
    validate: bool
    stats: Stats | None


_Model = TypeVar("_Model", bound=ModelProto)
_Bytes = Union[bytes, bytearray, memoryview]


@overload
def apply(model: ModelInput, rules: RuleInput = ..., *, output: str, **options: Unpack[_Options]) -> str: ...
@overload
def apply(
    model: ModelInput, rules: RuleInput = ..., *, output: os.PathLike[str], **options: Unpack[_Options]
) -> Path: ...
# First, since without stubs for protobuf a ModelProto passes for anything.
@overload
def apply(model: _Model, rules: RuleInput = ..., **options: Unpack[_Options]) -> _Model: ...
@overload
def apply(model: str, rules: RuleInput = ..., **options: Unpack[_Options]) -> str: ...
@overload
def apply(model: os.PathLike[str], rules: RuleInput = ..., **options: Unpack[_Options]) -> Path: ...
@overload
def apply(model: _Bytes, rules: RuleInput = ..., **options: Unpack[_Options]) -> bytes: ...
def apply(
    model: ModelInput,
    rules: RuleInput = "builtin",
    *,
    output: StrPath | None = None,
    enable: str | Iterable[str] = (),
    disable: str | Iterable[str] = (),
    dims: Mapping[str, int] | None = None,
    shapes: Shapes | None = None,
    opset: int | None = None,
    trust_shapes: bool = False,
    freeze: bool = False,
    validate: bool = False,
    stats: Stats | None = None,
) -> ModelInput:
    """Rewrites a model until no rule fires, and returns it in the form in which it came.

    Args:
        model: The path of a model of any format, or an ONNX model as bytes or a `ModelProto`. It is not
            changed. The result for a path is written to `NAME.opt.EXT` beside it.
        rules: "builtin", the path of a file or a folder, source text, `Rules`, or a list of these.
        output: Where to write the result. Then this path is returned, whatever form the model has.
        enable: Rules or optional passes to turn on.
        disable: Rules or passes to turn off.
        dims: Numbers for named sizes of the inputs, such as `{"batch": 1}`.
        shapes: Shapes for inputs, by name. `None` leaves a size as it is.
        opset: The ONNX opset to convert the model to first.
        trust_shapes: Believes that dims of one name are equal, and that declared shapes hold.
        freeze: Turns inputs that have a default into constants.
        validate: Runs the model before and after, and raises unless they are shown to compute the same.
        stats: Is filled in with what was done.

    Raises:
        Error: With the diagnostic, for a fault in the model or the rules. Nothing has been written.
    """
    source, is_path = _source(model)
    native = _native.Model(source, is_path, *_sizes(dims, shapes), opset, freeze, trust_shapes)
    compiled = compile_rules(rules, native.dialect)
    path = encode_path(output) if output is not None else native.default_output() if is_path else b""
    before, after, rewrites, messages = native.apply(compiled, names(enable), names(disable), validate, path)
    for message in messages:
        warnings.warn(message, RuleWarning, stacklevel=2)
    if stats is not None:
        stats.nodes_before, stats.nodes_after, stats.rewrites = before, after, rewrites

    if output is not None:
        native.save(path)
        return output if isinstance(output, str) else Path(output)
    if isinstance(model, (str, os.PathLike)):
        native.save(path)
        default = os.fsdecode(path)
        return default if isinstance(model, str) else Path(default)
    if isinstance(model, (bytes, bytearray, memoryview)):
        return native.to_bytes()
    result = type(model)()
    result.ParseFromString(native.to_bytes())
    return result


@dataclass(frozen=True)
class Comparison:
    """True if the two models agree."""

    fault: str
    """The first thing found wrong, a change that no input reached, or nothing."""
    tolerance: float
    differences: dict[str, float]
    """For each output, the largest absolute difference."""

    def __bool__(self) -> bool:
        return not self.fault


def compare(
    first: ModelInput,
    second: ModelInput,
    *,
    dims: Mapping[str, int] | None = None,
    shapes: Shapes | None = None,
    tolerance: float | None = None,
    trust_shapes: bool = False,
) -> Comparison:
    """Runs two models on the same generated inputs, as `rulec --compare` does.

    Raises `Error` if one cannot be read, or the first cannot be run.
    """
    if tolerance is not None and not tolerance >= 0:
        raise ValueError(f"the tolerance cannot be {tolerance}")
    return Comparison(
        *_native.compare(*_source(first), *_source(second), *_sizes(dims, shapes), tolerance, trust_shapes)
    )


def _source(model: ModelInput) -> tuple[bytes, bool]:
    """A path or a serialized model, and whether it is the first."""
    if isinstance(model, (str, os.PathLike)):
        return encode_path(model), True
    if isinstance(model, (bytes, bytearray, memoryview)):
        return bytes(model), False
    if not hasattr(model, "SerializeToString"):
        raise TypeError(f"a model is a path, bytes or an onnx.ModelProto, not {type(model).__name__}")
    return model.SerializeToString(), False


def _sizes(
    dims: Mapping[str, int] | None, shapes: Shapes | None
) -> tuple[list[tuple[str, int]], list[tuple[str, list[int]]]]:
    numbers = [(name, [-1 if n is None else n for n in shape]) for name, shape in (shapes or {}).items()]
    return list((dims or {}).items()), numbers
