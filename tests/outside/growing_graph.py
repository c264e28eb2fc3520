"""ONNX graphs that grow by random steps, each of which is run at once to see that it is valid."""

import random

import numpy as np
import onnxruntime as ort
from onnx import helper, numpy_helper

ort.set_default_logger_severity(4)


def make_model(nodes, inputs, outputs, constants, opset):
    graph = helper.make_graph(
        nodes,
        "random",
        inputs,
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)])


def session(model):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.enable_mem_reuse = False
    return ort.InferenceSession(model.SerializeToString(), options)


class InvalidError(Exception):
    pass


class GrowingGraph:
    def __init__(self, seed, opsets):
        self.random = random.Random(seed)
        self.opset = self.random.choice(opsets)
        self.values, self.nodes, self.constants = {}, [], {}

    def grow(self, size):
        while len(self.nodes) < size:
            count = len(self.nodes)
            try:
                self.step()
            except InvalidError:
                del self.nodes[count:]

    def constant(self, value, dtype=np.int64):
        name = f"c{len(self.values)}"
        self.values[name] = self.constants[name] = np.array(value, dtype)
        return name

    def op(self, kind, *operands, results=1, **attributes):
        operands = [each if isinstance(each, str) else self.constant(each) for each in operands]
        names = [f"v{len(self.values) + i}" for i in range(results)]
        node = helper.make_node(kind, operands, names, **attributes)
        known = {name: self.values[name] for name in operands if name}
        try:
            values = session(make_model([node], [], names, known, self.opset)).run(None, {})
        except Exception as error:
            raise InvalidError from error
        if any(value.size > 500 or value.ndim > 5 for value in values):
            raise InvalidError
        self.values.update(zip(names, values, strict=True))
        self.nodes.append(node)
        return self.random.choice(names)

    def axis(self, x):
        rank = max(self.values[x].ndim, 1)
        return self.random.randrange(-rank, rank)
