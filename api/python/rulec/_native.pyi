from collections.abc import Sequence

_Dims = Sequence[tuple[str, int]]
_Shapes = Sequence[tuple[str, Sequence[int]]]

version: str

class Error(Exception):
    """A fault in a model or in rules. The message is the diagnostic."""

class Rules:
    @staticmethod
    def builtin() -> Rules: ...
    @staticmethod
    def load(path: bytes, dialect: str, /) -> Rules: ...
    @staticmethod
    def parse(text: str, /) -> Rules: ...
    @property
    def warnings(self) -> str: ...

class Model:
    def __init__(
        self,
        source: bytes,
        is_path: bool,
        dims: _Dims,
        shapes: _Shapes,
        opset: int | None,
        freeze: bool,
        trust_shapes: bool,
        /,
    ) -> None:
        """The caller keeps `source` alive."""
    @property
    def dialect(self) -> str: ...
    def apply(
        self,
        rules: Sequence[Rules],
        enable: Sequence[str],
        disable: Sequence[str],
        validate: bool,
        output: bytes,
        /,
    ) -> tuple[int, int, dict[str, int], list[str]]:
        """The ops before and after, the rewrites of each rule, and warnings."""
    def default_output(self) -> bytes: ...
    def save(self, path: bytes, /) -> None: ...
    def to_bytes(self) -> bytes: ...

def compare(
    first: bytes,
    first_is_path: bool,
    second: bytes,
    second_is_path: bool,
    dims: _Dims,
    shapes: _Shapes,
    tolerance: float | None,
    trust_shapes: bool,
    /,
) -> tuple[str, float, dict[str, float]]:
    """The fault or nothing, the tolerance, and the largest difference of each output."""

def set_limit(name: str, value: int, /) -> None:
    """As `--limit NAME=VALUE` does, for the whole process."""

def allow_outside_data(is_allowed: bool, /) -> None:
    """As `--allow-outside-data` does, for the whole process."""
