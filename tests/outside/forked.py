"""Running pairs of models in a runtime that may refuse them, or crash."""

import contextlib
import multiprocessing


def run_pairs(run, jobs):
    """For each `(models, inputs)`, the list of outputs of each model, or None for one that does not run."""
    return [[_forked(run, model, inputs) for model in models] for models, inputs in jobs]


def _forked(run, model, inputs):
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sender.send(list(run(model, inputs).values()))
    )
    child.start()
    sender.close()
    outputs = None
    with contextlib.suppress(EOFError):
        outputs = receiver.recv() if receiver.poll(10) else None
    child.kill()
    child.join()
    return outputs
