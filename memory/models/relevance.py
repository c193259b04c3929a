"""Score texts against a question, by the words they share and by what they mean."""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memory.models.caches import cached
from memory.text.words import keywords

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from memory.models.embeddings import Vector

Embed = Callable[[str], "Vector"]
# Gives None while there is no embedding model to use.
FindEmbed = Callable[[], Embed | None]
KEYWORD_WEIGHT = 0.3
# Embedding takes 2 ms a text. Past this, the best by keywords and the newest are tried.
MAX_BY_MEANING = 1000
BY_MEANING, BY_KEYWORDS = "Chosen by meaning and keywords.", "Chosen by keywords only."
NO_ROOM = (
    "No older message fitted in the budget. Raise the budget, or shrink the window."
)
_keywords = cached(lambda text: tuple(keywords(text)))


@dataclass(frozen=True)
class Scores:
    # One an item. Near 0 is unrelated; above 0.3 is a good match.
    values: tuple[float, ...]
    by_meaning: bool  # False if there were only keywords to go on.


def score(items: Sequence[Sequence[str]], question: str, embed: Embed | None) -> Scores:
    """An item has one or more texts, and is as similar as the most similar of them."""
    index = Keywords()
    for texts in items:
        index.add(" ".join(texts))
    shared = index.shares(question)
    if embed is None:
        return Scores(tuple(shared), by_meaning=False)
    wanted = embed(question)
    similar = [0.0] * len(items)
    for i in sorted(range(len(items)), key=shared.__getitem__)[-MAX_BY_MEANING:]:
        similar[i] = max(float(embed(text) @ wanted) for text in items[i])
    both = (s + KEYWORD_WEIGHT * k for s, k in zip(similar, shared, strict=True))
    return Scores(tuple(both), by_meaning=True)


class Keywords:
    """Which texts have which keywords. A word that few texts have counts for more.

    >>> index = Keywords()
    >>> index.add("a red bike"), index.add("a red car")
    (2, 1)
    >>> index.shares("Where is my bike?")
    [1.0, 0.0]
    """

    def __init__(self, letters: int | None = None) -> None:
        """With `letters`, words that start alike are one: "adopted" and "adoption"."""
        self._letters = letters
        self._lengths = array("i")
        # A text is listed once for each time that it has the word.
        self._texts_with: dict[str, array[int]] = {}

    def add(self, text: str) -> int:
        """Returns how many of its keywords no earlier text had."""
        known = len(self._texts_with)
        found = self._words(text)
        for word in found:
            self._texts_with.setdefault(word, array("i")).append(len(self._lengths))
        self._lengths.append(len(found))
        return len(self._texts_with) - known

    def shares(self, question: str) -> list[float]:
        """How much of the question each text has: 0 to 1, to suit a fixed threshold."""
        count, words = len(self._lengths), set(self._words(question))
        having = [set(self._texts_with.get(word, ())) for word in words]
        weights = [math.log(1 + count / max(1, len(texts))) for texts in having]
        shares, total = [0.0] * count, sum(weights)
        for texts, weight in zip(having, weights, strict=True):
            for i in texts:
                shares[i] += weight / total
        return shares

    def bm25(self, question: str, count: int) -> "NDArray[np.float64]":
        """Ranks the first `count` texts, and allows for repeats and for length."""
        import numpy as np

        lengths, scores = np.array(self._lengths[:count], float), np.zeros(count)
        damping = 0.6 + 0.6 * lengths / max(1, lengths.mean())
        for word in sorted(set(self._words(question)) & self._texts_with.keys()):
            texts = np.array(self._texts_with[word])
            times = np.bincount(texts, minlength=count)[:count]
            having = np.count_nonzero(times)
            rarity = math.log(1 + (count - having + 0.5) / (having + 0.5))
            scores += rarity * times / (times + damping)
        return scores

    def _words(self, text: str) -> list[str]:
        words = _keywords(text)
        return [word[: self._letters] if word.isalpha() else word for word in words]


def minilm(*, wait: bool = True) -> Embed | None:
    """The real embedding model. Without `wait`, it downloads in the background."""
    from memory.models.embeddings import MINILM

    MINILM.start()
    if wait or (MINILM.running and MINILM.folder.exists()):
        MINILM.join()
    return MINILM.loaded.embed if MINILM.loaded else None
