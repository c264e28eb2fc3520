"""What calls get for the limits that they leave out."""

from . import _arguments, _native


def set_limit(name: str, value: int) -> None:
    """Changes a default of the process. Calls that have begun are not affected."""
    _native.set_limit(_arguments.text("name", name), _arguments.limit("value", value))


def allow_outside_data(is_allowed: bool) -> None:
    """Changes the default of the process. Calls that have begun are not affected."""
    _native.allow_outside_data(_arguments.flag("is_allowed", is_allowed))
