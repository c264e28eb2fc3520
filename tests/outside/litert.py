"""Runs `.tflite` files in LiteRT and `.circle` files in onert.

Both have an environment of their own, so each call is a process. That also contains their crashes.
"""

import functools
import os
import pickle
import subprocess
import sys
from pathlib import Path

import forked
import numpy as np

from tools.dev import venvs
from tools.dev.paths import ROOT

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


def run_here(model, inputs, signature=None):
    if Path(model).suffix == ".circle":
        return dict(enumerate(_session(model).infer(list(inputs.values()))))
    interpreter = _interpreter(model)
    if signature:
        return interpreter.get_signature_runner(signature)(**inputs)
    for tensor in interpreter.get_input_details():
        interpreter.resize_tensor_input(tensor["index"], inputs[tensor["name"]].shape, strict=True)
    interpreter.allocate_tensors()
    for tensor in interpreter.get_input_details():
        interpreter.set_tensor(tensor["index"], inputs[tensor["name"]])
    interpreter.invoke()
    # The binding cannot read an empty constant.
    return {
        out["name"]: interpreter.get_tensor(out["index"])
        if all(out["shape"])
        else np.empty(out["shape"], out["dtype"])
        for out in interpreter.get_output_details()
    }


def run_all_here(models, dynamic_size=1):
    """For each model, its outputs under each signature of the first. All get the same random inputs."""
    cases = _random_cases(models[0], dynamic_size)
    return [{key: run_here(model, inputs, key) for key, inputs in cases.items()} for model in models]


def run_groups_here(groups, dynamic_size=1):
    """`run_all_here` for each list of models, at the cost of one process."""
    return [run_all_here(models, dynamic_size) for models in groups]


def run_pairs(jobs):
    return call(_run_pairs_here, jobs)


def _run_pairs_here(jobs):
    import ai_edge_litert.interpreter  # noqa: F401  Once, and not in each child.

    return forked.run_pairs(run_here, jobs)


def _random_cases(model, dynamic_size):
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
        for key in interpreter.get_signature_list()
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
