"""Runs many jobs in one process of a runtime's own Python environment."""

import importlib
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import forked

from scripts.dev.paths import ROOT


def run(python, function, jobs, preload=()):
    """For each tuple of arguments, what `function` returns, or a `RuntimeError` if it raises or crashes.

    `function` is "module.name", for a module in this folder or the one above. Each job gets a process of its
    own, which starts with that module and those of `preload` imported.
    """
    search_path = os.pathsep.join(map(str, [ROOT, Path(forked.__file__).parent]))
    with tempfile.TemporaryDirectory() as folder:
        # Runtimes print to standard output, so jobs and answers go through a file.
        exchange = Path(folder) / "jobs.pickle"
        exchange.write_bytes(pickle.dumps((function, jobs, preload)))
        environment = os.environ | {"PYTHONPATH": search_path, "OMP_NUM_THREADS": "1"}
        done = subprocess.run([python, __file__, exchange], env=environment, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode(errors="replace")[-4000:]
        return pickle.loads(exchange.read_bytes())


def _serve(exchange):
    path, jobs, preload = pickle.loads(exchange.read_bytes())
    for module in preload:
        importlib.import_module(module)
    module, name = path.rsplit(".", 1)
    function = getattr(importlib.import_module(module), name)
    exchange.write_bytes(pickle.dumps([forked.attempt(function, *job) for job in jobs]))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
