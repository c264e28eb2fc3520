from collections.abc import Callable

_Warn = Callable[[str], None]
_Model = tuple[bytes, bool]
"""A path or a serialized model, and whether it is the first."""
_RuleSources = list[Rules | bytes | str]
"""Bytes are a path, and a str is source text."""
_Options = dict[str, object]
"""As `_arguments.options` gives them."""

version: str

class Error(Exception):
    """A fault in a model or in rules. The message is the diagnostic."""

class Rules:
    @staticmethod
    def builtin() -> Rules: ...

# These three can be interrupted, and call `warn` before they write or fail.

def compile_rules(rules: _RuleSources, options: _Options, warn: _Warn, /) -> list[Rules]: ...
def apply(
    model: _Model, rules: _RuleSources, options: _Options, warn: _Warn, /
) -> tuple[bytes, int, int, dict[str, int], dict[str, float]]:
    """The result unless it was written, and the fields of `Stats`."""

def compare(
    first: _Model, second: _Model, options: _Options, warn: _Warn, /
) -> tuple[str, float, dict[str, float]]:
    """The fields of `Comparison`."""

def default_output(path: bytes, /) -> bytes: ...
def set_limit(name: str, value: int, /) -> None: ...
def allow_outside_data(is_allowed: bool, /) -> None: ...
def default_limits() -> dict[str, int]:
    """Those that `set_limit` has changed."""
