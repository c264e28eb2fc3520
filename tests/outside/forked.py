"""Running models in a runtime that may refuse them, or crash."""

import multiprocessing

TIMEOUT_S = 10


def run_pairs(run, jobs):
    """For each `(models, inputs)`, the list of outputs of each model, or None for one that does not run."""

    def outputs_of(model, inputs):
        outputs = attempt(run, model, inputs)
        return None if isinstance(outputs, RuntimeError) else list(outputs.values())

    return [[outputs_of(model, inputs) for model in models] for models, inputs in jobs]


def attempt(function, *arguments):
    """What the function returns in a child process, or else a `RuntimeError` that says why it did not."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def answer():
        try:
            sender.send(function(*arguments))
        except (Exception, SystemExit) as error:
            sender.send(RuntimeError(repr(error)))

    child = multiprocessing.get_context("fork").Process(target=answer)
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(TIMEOUT_S) else RuntimeError("it hangs")
    except EOFError:
        return RuntimeError("it crashes")
    finally:
        child.kill()
        child.join()
