"""Reads a TFLite or Circle file with its makers' bindings. Reach it through `litert.call`."""

from pathlib import Path

import numpy as np


def fields_of(*models):
    """Each model as dicts and lists. Bytes that follow the FlatBuffer stand in for their offsets."""
    return [_fields_of(Path(model)) for model in models]


def _fields_of(path):
    if path.suffix == ".circle":
        from circle_schema.v0_10.circle.Model import ModelT
    else:
        from ai_edge_litert.schema_py_generated import ModelT
    data = path.read_bytes()
    model = ModelT.InitFromPackedBuf(data)
    for buffer in model.buffers:
        if buffer.offset > 1:
            buffer.offset = data[buffer.offset : buffer.offset + buffer.size]
    # An op's code may take another place in their table, and be spelled in the newer of two fields.
    for operator in (each for subgraph in model.subgraphs for each in subgraph.operators or ()):
        code = model.operatorCodes[operator.opcodeIndex]
        operator.opcodeIndex = [
            max(code.builtinCode, code.deprecatedBuiltinCode),
            code.customCode,
            code.version,
        ]
    del model.operatorCodes
    return _plain(model)


def _plain(field):
    if isinstance(field, np.ndarray):
        return field.tobytes() if field.dtype == np.uint8 else field.tolist()
    if isinstance(field, list):
        return [_plain(element) for element in field]
    if hasattr(field, "__dict__"):
        return {name: _plain(value) for name, value in vars(field).items()}
    return field
