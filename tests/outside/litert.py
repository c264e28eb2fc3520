"""Runs `.tflite` files in LiteRT and `.circle` files in onert.

Both have an environment of their own, so each call is a process. That also contains their crashes.
"""

import contextlib
import functools
import os
import pickle
import subprocess
import sys
from pathlib import Path

import forked
import numpy as np

from scripts.dev import venvs
from scripts.dev.paths import ROOT

TIMEOUT_S = 120
_python = functools.cache(venvs.litert)


def run(model, inputs, signature=None):
    """The outputs by name, for inputs by name. Without a signature, the names are those of the tensors.

    onert tells no names, so positions stand in for them.
    """
    return call(run_here, model, inputs, signature)


def call(function, *arguments):
    """Calls a function of a module in this folder, in the environment that has the runtimes and bindings."""
    process = subprocess.run(
        [_python(), __file__],
        input=pickle.dumps((function, arguments)),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        timeout=TIMEOUT_S,
        check=False,
    )
    if process.returncode != 0:
        raise RuntimeError(f"status {process.returncode}: {process.stderr.decode(errors='replace')}")
    return pickle.loads(process.stdout)


def run_here(model, inputs, signature=None, strict=True):
    if Path(model).suffix == ".circle":
        return dict(enumerate(_session(model).infer(list(inputs.values()))))
    interpreter = _interpreter(model)
    if signature:
        return interpreter.get_signature_runner(signature)(**inputs)
    _invoked(interpreter, inputs, strict)
    # The binding cannot read an empty constant.
    return {
        out["name"]: interpreter.get_tensor(out["index"])
        if all(out["shape"])
        else np.empty(out["shape"], out["dtype"])
        for out in interpreter.get_output_details()
    }


def _invoked(interpreter, inputs, strict):
    for tensor in interpreter.get_input_details():
        interpreter.resize_tensor_input(tensor["index"], inputs[tensor["name"]].shape, strict=strict)
    interpreter.allocate_tensors()
    for tensor in interpreter.get_input_details():
        interpreter.set_tensor(tensor["index"], inputs[tensor["name"]])
    interpreter.invoke()
    return interpreter


def run_all_here(models, dynamic_size=1):
    """For each model, its outputs under each signature of the first. All get the same random inputs."""
    cases = _random_cases(models[0], dynamic_size)
    return [{key: run_here(model, inputs, key) for key, inputs in cases.items()} for model in models]


def run_groups_here(groups, dynamic_size=1):
    """`run_all_here` for each list of models, at the cost of one process."""
    return [run_all_here(models, dynamic_size) for models in groups]


def run_main_graph_here(model, dynamic_size):
    """Random inputs and the outputs, both by name and in the order of the file."""
    inputs = _random_cases(model, dynamic_size, by_signature=False)[None]
    return inputs, run_here(model, inputs)


def sizes_here(model, bare, dynamic_size):
    """Copies the model to `bare` without the shapes of any op's results, and with a name for each tensor.

    Returns the sizes of the inputs' symbols, and an array like each result in the main graph when it runs.
    """
    bare.write_bytes(model.read_bytes())
    inputs = _random_cases(model, dynamic_size, by_signature=False)[None]
    interpreter = _invoked(_interpreter(model), inputs, strict=True)
    tensors = {tensor["index"]: tensor for tensor in interpreter.get_tensor_details()}
    with editing(bare) as copy:
        for number, graph in enumerate(copy.subgraphs):
            for index, tensor in enumerate(graph.tensors):
                tensor.name = f"g{number}t{index}"
            for index in (index for op in graph.operators for index in op.outputs):
                result = graph.tensors[index]
                result.shape, result.shapeSignature, result.hasRank = [], None, False
        for buffer in copy.buffers:
            if buffer.offset > 1:
                buffer.data = np.frombuffer(model.read_bytes(), np.uint8, buffer.size, buffer.offset)
                buffer.offset = buffer.size = 0
    main = copy.subgraphs[0]
    symbols = {f"g0t{i}d{axis}": int(n) for i in main.inputs for axis, n in enumerate(tensors[i]["shape"])}
    results = (tensors[index] for op in main.operators for index in op.outputs if index in tensors)
    return symbols, {
        f"g0t{t['index']}": np.zeros(t["shape"], t["dtype"]) for t in results if t["dtype"] is not np.object_
    }


def _nearby_shapes(array):
    for axis, size in enumerate(array.shape):
        for other in {1, size + 1, 2 * size} - {0}:
            yield (*array.shape[:axis], other, *array.shape[axis + 1 :])
        for earlier in range(axis):
            yield array.swapaxes(earlier, axis).shape


def run_resized_here(pairs):
    """A name and the outputs of both models, for each nearby shape of an input at which both run."""
    generator = np.random.default_rng(0)
    runs = []
    for pair in pairs:
        inputs = _random_cases(pair[0], 2)[None]
        for name, array in inputs.items():
            for shape in sorted(set(_nearby_shapes(array)) - {array.shape}):
                resized = inputs | {name: generator.uniform(1, 8, shape).astype(array.dtype)}
                with contextlib.suppress(RuntimeError):
                    outputs = [run_here(model, resized, strict=False) for model in pair]
                    runs.append((f"{pair[0]} with {name} at {shape}", *outputs))
    return runs


def op_versions_here():
    """For each builtin op, the versions at which LiteRT loads a model that lists it."""
    from ai_edge_litert import schema_py_generated as schema
    from ai_edge_litert.interpreter import Interpreter

    def loads(code, version):
        model = schema.ModelT(version=3, buffers=[schema.BufferT()])
        model.operatorCodes = [schema.OperatorCodeT(min(code, 127), version=version, builtinCode=code)]
        model.subgraphs = [schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])]
        with contextlib.suppress(ValueError):
            return bool(Interpreter(model_content=_packed(model)))

    codes = {op: code for op, code in vars(schema.BuiltinOperator).items() if op.isupper()}
    return {op: {version for version in range(1, 20) if loads(code, version)} for op, code in codes.items()}


@contextlib.contextmanager
def editing(path):
    """The model in that file, which is written back afterwards."""
    from ai_edge_litert import schema_py_generated as schema

    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    yield model
    path.write_bytes(_packed(model))


def _tensor_named(model, name):
    (tensor,) = (tensor for tensor in model.subgraphs[0].tensors if tensor.name == name.encode())
    return tensor


def quantize_by_blocks_here(path, name, block_size):
    """Gives the 4-bit matrix of that name a scale for each block, which graph text cannot say."""
    from ai_edge_litert import schema_py_generated as schema

    with editing(path) as model:
        tensors, weights = model.subgraphs[0].tensors, _tensor_named(model, name)
        shape = [weights.shape[0], weights.shape[1] // block_size]
        scales = np.random.default_rng(0).choice(np.float16([0.0625, 0.125, 0.25]), shape)
        weights.quantization = schema.QuantizationParametersT(
            detailsType=schema.QuantizationDetails.BlockwiseQuantization,
            details=schema.BlockwiseQuantizationT(scales=len(tensors), zeroPoints=-1, blockSize=block_size),
        )
        tensors.append(schema.TensorT(shape, schema.TensorType.FLOAT16, len(model.buffers), "scales"))
        model.buffers.append(schema.BufferT(scales.view(np.uint8).ravel()))


def make_sparse_here(path, name, block_size=1, shift=0):
    """Keeps only those blocks of the matrix's rows that are not all zero. A `shift` spoils their indices."""
    from ai_edge_litert import schema_py_generated as schema

    with editing(path) as model:
        matrix = _tensor_named(model, name)
        buffer = model.buffers[matrix.buffer]
        blocks = buffer.data.reshape(matrix.shape[0], matrix.shape[1] // block_size, -1)
        is_kept = blocks.any(axis=2)
        vector = schema.SparseIndexVector.Int32Vector
        columns = schema.DimensionMetadataT(
            format=schema.DimensionType.SPARSE_CSR,
            arraySegmentsType=vector,
            arraySegments=schema.Int32VectorT([0, *np.cumsum(is_kept.sum(axis=1))]),
            arrayIndicesType=vector,
            arrayIndices=schema.Int32VectorT(list(np.nonzero(is_kept)[1] + shift)),
        )
        rows, block = (schema.DimensionMetadataT(denseSize=n) for n in (matrix.shape[0], block_size))
        matrix.sparsity = schema.SparsityParametersT([0, 1, 2], [1], [rows, columns, block])
        buffer.data = blocks[is_kept].ravel()


def _packed(model):
    import flatbuffers

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def run_pairs(jobs):
    return call(_run_pairs_here, jobs)


def _run_pairs_here(jobs):
    import ai_edge_litert.interpreter  # noqa: F401  Once, and not in each child.

    return forked.run_pairs(run_here, jobs)


def _random_cases(model, dynamic_size, by_signature=True):
    generator = np.random.default_rng(0)

    def draw(sizes, dtype):
        shape = [dynamic_size if size < 0 else size for size in sizes]
        if np.issubdtype(dtype, np.floating):
            return generator.uniform(-8, 8, shape).astype(dtype)
        # Wide integers tend to be indices.
        return generator.integers(0, 256 if np.dtype(dtype) in (np.int8, np.uint8) else 2, shape).astype(
            dtype
        )

    if Path(model).suffix == ".circle":
        tensors = enumerate(_session(model).get_inputs_tensorinfo())
        return {None: {position: draw(tensor.dims, tensor.dtype) for position, tensor in tensors}}
    interpreter = _interpreter(model)
    entries = {
        key: interpreter.get_signature_runner(key).get_input_details()
        for key in (interpreter.get_signature_list() if by_signature else [])
    } or {None: {tensor["name"]: tensor for tensor in interpreter.get_input_details()}}
    return {
        key: {name: draw(tensor["shape_signature"], tensor["dtype"]) for name, tensor in tensors.items()}
        for key, tensors in entries.items()
    }


def _interpreter(model):
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    # A delegate takes over different parts of two equivalent graphs, and rounds in its own way.
    kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    return Interpreter(str(model), num_threads=1, experimental_op_resolver_type=kernels)


def _session(model):
    from onert import infer

    return infer.session(str(model))


if __name__ == "__main__":
    # The runtimes print to standard output.
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*arguments), answer)
