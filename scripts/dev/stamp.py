"""Set-up steps that are done once."""

from __future__ import annotations

import fcntl
import shutil
from collections.abc import Callable
from pathlib import Path

from .paths import DEPS
from .process import announce

STAMP = ".made-from"


def made_from(folder: Path) -> str:
    """The recipe that a finished folder followed. A folder that is built on it puts this in its own."""
    stamp = folder / STAMP
    return stamp.read_text() if stamp.exists() else ""


def ensure(folder: Path, recipe: list[str], message: str, make: Callable[[], None]) -> None:
    """Makes `folder` from scratch, unless it was finished, in this place, from the same recipe."""
    # Installed files hold absolute paths, so a moved checkout starts over.
    wanted = "\n".join([str(folder), *recipe])
    DEPS.mkdir(exist_ok=True)
    with (DEPS / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if made_from(folder) == wanted:
            return
        announce(message)
        shutil.rmtree(folder, ignore_errors=True)
        make()
        (folder / STAMP).write_text(wanted)
