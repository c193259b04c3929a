"""Texts as vectors, by MiniLM on the CPU, so that "dinner" finds a fact about food."""

import shutil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memory.models.caches import cached
from memory.models.download import Download, Report

REPO = "Xenova/all-MiniLM-L6-v2"
Vector = NDArray[np.float32]


class MiniLM:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding, tokenizer.truncation = None, Truncation(256)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # More threads would spin while idle, and slow the language model.
        options.intra_op_num_threads = 1
        weights = str(folder / "model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(weights, options)
        self.embed = cached(self._embed)

    def _embed(self, text: str) -> Vector:
        """One at a time: in a batch, this 8-bit model's vectors affect each other."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vector: Vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector


def _build(downloads: Path, target: Path, report: Report) -> None:
    from memory.models import hub

    repo = hub.require(REPO)
    for filename in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(repo.fetch(filename, downloads, report), target)


MINILM = Download(
    "all-MiniLM-L6-v2",
    _build,
    MiniLM,
    needs=("onnxruntime", "tokenizers"),
    instead="Keywords stand in for it.",
)
