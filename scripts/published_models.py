"""Models from Hugging Face, inputs for them, and how many nodes other optimizers leave of them.

The peers have the versions in scripts/dev/versions.py. To count anew:

    .deps/tools/bin/python -m scripts.published_models
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from bench import peers
from scripts import judge_onnx
from scripts.dev import venvs
from scripts.dev.paths import DEPS
from scripts.judge_onnx import Feed

PEER_NODES = Path(__file__).with_suffix(".json")

_UNREACHABLE = 75
_DOWNLOAD = f"""
import sys
from huggingface_hub import errors, hf_hub_download
try:
    print(hf_hub_download(sys.argv[1], sys.argv[2], cache_dir=sys.argv[3]))
except errors.LocalEntryNotFoundError:
    sys.exit({_UNREACHABLE})
"""


def _tokens(batch: int, length: int, vocabulary: int) -> np.ndarray:
    return np.random.default_rng(length).integers(1, vocabulary, (batch, length))


def _sentences() -> list[Feed]:
    """The second row of a batch is padded, and the third wholly masked."""
    feeds = []
    for batch, length in [(1, 1), (3, 9)]:
        mask = np.ones((batch, length), np.int64)
        mask[1:, -3:] = mask[2:] = 0
        ids = _tokens(batch, length, 30000)
        feeds.append({"input_ids": ids, "attention_mask": mask, "token_type_ids": ids % 2})
    return feeds


def _piper_phonemes() -> list[Feed]:
    """The first and the last scale are those of the noise. Attention has a window of 4 to either side."""
    scales = np.array([0, 1, 0], np.float32)
    return [
        {
            "input": _tokens(len(lengths), lengths[0], 100),
            "input_lengths": np.array(lengths),
            "scales": scales,
        }
        for lengths in [[1], [4], [13, 7]]
    ]


def _kokoro_phonemes() -> list[Feed]:
    style = np.random.default_rng(0).normal(0, 0.1, (1, 256)).astype(np.float32)
    return [{"input_ids": _tokens(1, 5, 150), "style": style, "speed": np.array([1.5], np.float32)}]


@dataclass(frozen=True)
class Published:
    repository: str
    file: str
    feeds: Callable[[], list[Feed]]

    def download(self) -> Path | None:
        """None if the hub cannot be reached and there is no earlier copy."""
        command = [str(venvs.hub()), "-c", _DOWNLOAD, self.repository, self.file, str(DEPS / "published")]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if done.returncode == _UNREACHABLE:
            return None
        done.check_returncode()
        return Path(done.stdout.strip())


_MINILM = "Xenova/all-MiniLM-L6-v2"
_KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
MODELS = {
    "minilm": Published(_MINILM, "onnx/model.onnx", _sentences),
    "minilm_quantized": Published(_MINILM, "onnx/model_quantized.onnx", _sentences),
    "piper": Published(
        "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", _piper_phonemes
    ),
    "kokoro": Published(_KOKORO, "onnx/model.onnx", _kokoro_phonemes),
    "kokoro_quantized": Published(_KOKORO, "onnx/model_quantized.onnx", _kokoro_phonemes),
}


def _nodes_left(peer: str, model: Path) -> int | None:
    """None if the peer fails."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out.onnx"
        done = subprocess.run(peers.command(peer, model, out), stdout=subprocess.DEVNULL)
        return (
            None if done.returncode else len(judge_onnx.operations(onnx.load(out, load_external_data=False)))
        )


def main() -> None:
    table = {}
    for name, published in MODELS.items():
        path = published.download() or sys.exit(f"cannot download {published.repository}")
        table[name] = {peer: _nodes_left(peer, path) for peer in peers.NAMES}
        print(name, table[name], flush=True)
    PEER_NODES.write_text(json.dumps(table, indent=2) + "\n")


if __name__ == "__main__":
    main()
