"""Calls an op in the webdnn package, which checks its operands and infers its results, but computes few."""

import webdnn_shim  # noqa: F401

# isort: split
import importlib
import pkgutil

import numpy as np
from webdnn.backend.webgl import operators as webgl_operators
from webdnn.graph import operators
from webdnn.graph.axis import Axis
from webdnn.graph.graph import Graph
from webdnn.graph.order import Order
from webdnn.graph.variables.constant_variable import ConstantVariable

CLASSES = {
    name: member
    for package in (operators, webgl_operators)
    for module in pkgutil.iter_modules(package.__path__)
    for name, member in vars(importlib.import_module(f"{package.__name__}.{module.name}")).items()
}


def order_of(axes):
    return Order([getattr(Axis, axis) for axis in axes])


def run(op, parameters, operands, orders, formula):
    """The results in those orders: `formula` if it has their shapes, or what the package folds."""
    convert = {
        "axis": lambda axis: getattr(Axis, axis),
        "axes": lambda both: [order_of(a).axes for a in both],
    }
    convert |= {"in_order": order_of, "out_order": order_of}
    node = CLASSES[op](
        None, **{key: convert.get(key, lambda x: x)(value) for key, value in parameters.items()}
    )
    results = node(*(ConstantVariable(array, order_of(axes)) for array, axes in operands))
    for result, axes in zip(results, orders, strict=True):
        assert result.order.check_same_axes(order_of(axes))
        result.change_order(order_of(axes))
    if formula[0] is not None:
        assert [list(result.shape) for result in results] == [list(array.shape) for array in formula]
        return [np.asarray(array, np.float32) for array in formula]
    graph = Graph([], list(results))
    node.fold_constance(graph)
    return [np.asarray(y.change_order(order_of(axes)).data) for y, axes in zip(graph.outputs, orders)]
