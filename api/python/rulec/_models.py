"""Rewriting and comparing models."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, TypeVar, Union, overload

from . import _arguments, _native
from ._rules import RuleInput, rule_sources, warn

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ModelProto(Protocol):
    """As much of `onnx.ModelProto` as is needed, so that `onnx` is not."""

    def SerializeToString(self) -> bytes: ...  # noqa: N802
    def ParseFromString(self, serialized: bytes, /) -> int: ...  # noqa: N802


StrPath = Union[str, "os.PathLike[str]"]
ModelInput = Union[StrPath, bytes, bytearray, memoryview, ModelProto]
Shapes = Mapping[str, Sequence[Union[int, None]]]
Settings = Mapping[str, Union[bool, float, str, Sequence[Union[bool, float, str]]]]
Inputs = Union[StrPath, Mapping[str, Any]]


@dataclass
class Stats:
    """Pass one to `apply`, which fills it in."""

    nodes_before: int = 0
    """The number of ops, those in subgraphs included and literals left out."""
    nodes_after: int = 0
    rewrites: dict[str, int] = field(default_factory=dict)
    """For each rule that fired, how often."""
    differences: dict[str, float] = field(default_factory=dict)
    """After validation: for each output, the largest absolute difference."""


class _Options(TypedDict, total=False):
    signature: str | None
    enable: str | Iterable[str]
    disable: str | Iterable[str]
    settings: Settings | None
    dims: Mapping[str, int] | None
    shapes: Shapes | None
    opset: int | None
    trust_shapes: bool
    freeze: bool
    validate: bool
    inputs: Inputs | None
    tolerance: float | None
    limits: Mapping[str, int] | None
    allow_outside_data: bool | None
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
    signature: str | None = None,
    enable: str | Iterable[str] = (),
    disable: str | Iterable[str] = (),
    settings: Settings | None = None,
    dims: Mapping[str, int] | None = None,
    shapes: Shapes | None = None,
    opset: int | None = None,
    trust_shapes: bool = False,
    freeze: bool = False,
    validate: bool = False,
    inputs: Inputs | None = None,
    tolerance: float | None = None,
    limits: Mapping[str, int] | None = None,
    allow_outside_data: bool | None = None,
    stats: Stats | None = None,
) -> ModelInput:
    """Rewrites a model until no rule fires, and returns it in the form in which it came.

    Args:
        model: The path of a model of any format, or an ONNX model as bytes or a `ModelProto`. It is not
            changed. The result for a path is written to `NAME.opt.EXT` beside it.
        rules: "builtin", the path of a file or a folder, source text, `Rules`, or a list of these.
        output: Where to write the result. Then this path is returned, whatever form the model has. A model
            of any format may be written as `.onnx` or `.onnxtxt`.
        signature: The signature of a TFLite or Circle model to write as ONNX; by default its main graph.
        enable: Rules or optional passes to turn on.
        disable: Rules or passes to turn off.
        settings: Values for the options of the rules, such as `{"max_rank": 3}`.
        dims: Numbers for named sizes of the inputs, such as `{"batch": 1}`.
        shapes: Shapes for inputs, by name. `None` leaves a size as it is.
        opset: The ONNX opset to convert the model to first.
        trust_shapes: Believes that dims of one name are equal, and that declared shapes hold.
        freeze: Turns inputs that have a default into constants.
        validate: Runs the model before and after, and raises unless they are shown to compute the same.
        inputs: What validation runs the model on: the path of an `.npz` file, or arrays by name.
        tolerance: How far validation lets outputs differ, relative to their size.
        limits: Limits for this call, such as `{"rewrites": 50_000}`. The others have their defaults.
        allow_outside_data: Whether the model's data files may lie outside its folder.
        stats: Is filled in with what was done.

    Raises:
        Error: With the diagnostic, for a fault in the model or the rules. Nothing has been written.
        KeyboardInterrupt: Soon after Ctrl-C, on the main thread. The output is untouched or complete.
    """
    source, is_path = _arguments.model("model", model)
    sources = rule_sources("rules", rules)
    options = _arguments.options(
        output=output,
        signature=signature,
        enable=enable,
        disable=disable,
        settings=settings,
        dims=dims,
        shapes=shapes,
        opset=opset,
        trust_shapes=trust_shapes,
        freeze=freeze,
        validate=validate,
        inputs=inputs,
        tolerance=tolerance,
        limits=limits,
        allow_outside_data=allow_outside_data,
    )
    if stats is not None and not isinstance(stats, Stats):
        raise _arguments.wrong_type("stats", "a rulec.Stats", stats)
    if output is None and is_path:
        options["output"] = default = _native.default_output(source)
        output = os.fsdecode(default) if isinstance(model, str) else Path(os.fsdecode(default))

    result, before, after, rewrites, differences = _native.apply((source, is_path), sources, options, warn)
    if stats is not None:
        stats.nodes_before, stats.nodes_after = before, after
        stats.rewrites, stats.differences = rewrites, differences

    if output is not None:
        return output if isinstance(output, str) else Path(os.fsdecode(output))
    if isinstance(model, (str, os.PathLike, bytes, bytearray, memoryview)):
        return result
    proto = type(model)()
    proto.ParseFromString(result)
    return proto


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
    signature: str | None = None,
    dims: Mapping[str, int] | None = None,
    shapes: Shapes | None = None,
    tolerance: float | None = None,
    trust_shapes: bool = False,
    inputs: Inputs | None = None,
    limits: Mapping[str, int] | None = None,
    allow_outside_data: bool | None = None,
) -> Comparison:
    """Runs two models on the same inputs, as `rulec --compare` does. The keywords are as for `apply`.

    Raises `Error` if one cannot be read, or the first cannot be run.
    """
    models = _arguments.model("first", first), _arguments.model("second", second)
    options = _arguments.options(
        signature=signature,
        dims=dims,
        shapes=shapes,
        tolerance=tolerance,
        trust_shapes=trust_shapes,
        inputs=inputs,
        limits=limits,
        allow_outside_data=allow_outside_data,
    )
    return Comparison(*_native.compare(*models, options, warn))
