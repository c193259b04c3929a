"""Score texts against a question, by the words they share and by what they mean."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memory.models.caches import cached
from memory.words import keywords

if TYPE_CHECKING:
    from memory.models.embeddings import Vector

Embed = Callable[[str], "Vector"]
FindEmbed = Callable[[], Embed | None]  # Gives None while there is no embedding model to use.
KEYWORD_WEIGHT = 0.3
_keyword_set = cached(lambda text: frozenset(keywords(text)))


@dataclass(frozen=True)
class Scores:
    values: tuple[float, ...]  # One an item. Near 0 is unrelated; above 0.3 is a good match.
    by_meaning: bool  # False if there were only keywords to go on.


def score(items: Sequence[Sequence[str]], question: str, embed: Embed | None) -> Scores:
    """Each item is described by one or more texts, and is as similar as the most similar of them."""
    shared = keyword_scores([" ".join(texts) for texts in items], question)
    if embed is None:
        return Scores(tuple(shared), by_meaning=False)
    wanted = embed(question)
    similar = [max(float(embed(text) @ wanted) for text in texts) for texts in items]
    return Scores(
        tuple(s + KEYWORD_WEIGHT * k for s, k in zip(similar, shared, strict=True)), by_meaning=True
    )


def keyword_scores(texts: Sequence[str], question: str) -> list[float]:
    """The share of the question's keywords in each text. A word that few texts have counts for more.

    >>> keyword_scores(["a red bike", "a blue car"], "Where is my bike?")
    [1.0, 0.0]
    """
    wanted = _keyword_set(question)
    found = [wanted & _keyword_set(text) for text in texts]
    texts_with = Counter(word for words in found for word in words)
    weight = {word: math.log(1 + len(texts) / max(1, texts_with[word])) for word in wanted}
    total = sum(weight.values()) or 1
    return [sum(weight[word] for word in words) / total for words in found]


def minilm(*, wait: bool = True) -> Embed | None:
    """The real embedding model. Without `wait`, its first download goes on in the background."""
    from memory.models.embeddings import MINILM

    MINILM.start()
    if wait or MINILM.folder.exists():
        MINILM.join()
    return MINILM.loaded.embed if MINILM.loaded else None
