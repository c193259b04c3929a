"""The real Mem0, with our embedder, no model of its own, and no telemetry."""

import importlib.util
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memory.errors import LabError, Unavailable
from memory.models.relevance import minilm

Vector = list[float]


def open_mem0(folder: Path, qdrant: dict[str, Any], history: str) -> Any:
    if importlib.util.find_spec("mem0") is None:
        how = 'python run.py --store mem0 (or pip install ".[mem0]")'
        raise Unavailable(f"Mem0 is not installed. Start with: {how}.")
    # It reads these as it is imported.
    os.environ["MEM0_TELEMETRY"] = "False"
    os.environ["MEM0_DIR"] = str(folder)
    logging.getLogger("mem0").setLevel(logging.CRITICAL)  # It would log people's words.
    from mem0 import Memory
    from mem0.configs.base import MemoryConfig
    from mem0.utils.factory import EmbedderFactory, LlmFactory

    LlmFactory.register_provider("memory_lab", f"{__name__}.NoModel")
    EmbedderFactory.provider_to_class["memory_lab"] = f"{__name__}.Embedder"
    collection = {"collection_name": "memory_lab", "embedding_model_dims": 384}
    config = MemoryConfig(
        vector_store={"provider": "qdrant", "config": collection | qdrant},
        llm={"provider": "memory_lab"},
        embedder={"provider": "memory_lab"},
        history_db_path=history,
    )
    with explained():
        return Memory(config)


@contextmanager
def explained() -> Iterator[None]:
    """Mem0 and Qdrant raise many kinds of error, and some quote what was stored."""
    try:
        yield
    except LabError:
        raise
    except Exception as error:
        if "already accessed" in str(error):
            raise Unavailable(
                "Another program has this Mem0 store open, and embedded Qdrant allows "
                "one. Close that one, or give both a Qdrant server with QDRANT_URL."
            ) from None
        problem = f"Mem0 could not reach or use Qdrant ({type(error).__name__})."
        advice = "Check QDRANT_URL, or the room on the disk."
        raise Unavailable(f"{problem} {advice}") from None


class Embedder:
    def __init__(self, config: object) -> None:
        self.config = config

    def embed(self, text: str, memory_action: str | None = None) -> Vector:
        if (embed := minilm()) is None:
            problem = "Mem0 needs the embedding model, which could not be fetched."
            raise Unavailable(problem)
        return list(map(float, embed(text[:2000])))

    def embed_batch(self, texts: list[str], memory_action: str = "") -> list[Vector]:
        return list(map(self.embed, texts))


class NoModel:
    """A store is fed with infer=False, so Mem0 has no call of its own to make."""

    def __init__(self, config: object) -> None:
        self.config = config
