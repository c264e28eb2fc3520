"""Rewrites neural-network graphs by rules.

    simplified = rulec.apply(model)  # a path, bytes or an onnx.ModelProto

The names in `__all__` are public. All else may change.
"""

from ._defaults import allow_outside_data, set_limit
from ._models import Comparison, Stats, apply, compare
from ._native import Error
from ._native import version as __version__
from ._rules import RULES_DIR, Rules, RuleWarning, Verification, verify

__all__ = [
    "RULES_DIR",
    "Comparison",
    "Error",
    "RuleWarning",
    "Rules",
    "Stats",
    "Verification",
    "__version__",
    "allow_outside_data",
    "apply",
    "compare",
    "set_limit",
    "verify",
]
