"""Runs a call in LiteRT, once its operands are stored in the ways that graph text cannot say."""

from pathlib import Path

import litert

#: The positions of the operands that must be variable tensors.
STATE = {
    "RNN": [4],
    "SVDF": [4],
    "UNIDIRECTIONAL_SEQUENCE_RNN": [4],
    "UNIDIRECTIONAL_SEQUENCE_LSTM": [18, 19],
}


def run(path, feeds):
    from ai_edge_litert import schema_py_generated as schema
    from flatbuffers import flexbuffers

    op = Path(path).name.rsplit("_", 1)[0]
    if op == "DENSIFY":
        litert.make_sparse_here(Path(path), "x0")
    elif op == "STABLEHLO_COMPOSITE":
        with litert.editing(Path(path)) as model:
            model.subgraphs[0].operators[0].builtinOptions2.compositeAttributes = list(flexbuffers.Dumps({}))
    elif op in STATE:
        with litert.editing(Path(path)) as model:
            (graph,) = model.subgraphs
            for position in STATE[op]:
                state = graph.tensors[graph.operators[0].inputs[position]]
                state.isVariable, model.buffers[state.buffer] = True, schema.BufferT()
    return litert.run_here(path, feeds)
