"""Lets the webdnn package, which dates from Python 3.6, be imported after this module."""

import collections
import collections.abc
import sys
import types

import numpy as np

for name in collections.abc.__all__:
    setattr(collections, name, getattr(collections.abc, name))
np.int, np.float = int, float
sys.modules["pkg_resources"] = types.ModuleType("pkg_resources")
