"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Resolved, so that checkouts which share it through a link agree that it is made.
DEPS = (ROOT / ".deps").resolve()
CONDA_PREFIX = DEPS / "env"
ONNX_PREFIX = DEPS / "onnx"
BUNDLED = DEPS / "bundled"
BUILD = ROOT / "build"
DIST = ROOT / "dist"
RULEC = Path(os.environ.get("RULEC_PROGRAM", BUILD / "bin" / "rulec"))

EXAMPLE_MODELS = ROOT / "examples" / "models"
# Optional material that is too large for the repository, or not part of it.
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "models" / "onnx"


def tool(name: str) -> Path:
    return CONDA_PREFIX / "bin" / name
