"""An estimate of tokens, for responders whose tokenizer we do not have.

"Four characters a token" is fair to English prose only. This counts each kind of text
at its own rate.
"""

import math
import re

from memory.models.caches import cached
from memory.tokens import TokenCounter

# Each kind of text, and how many of its characters make a token.
_KINDS = (
    (r"[A-Za-z]{24,}", 1.6),  # Random letters.
    (r"['_.]?(?:[A-Z]?[a-z]+|[A-Z]+)", 10),  # A word.
    (r"[0-9]+", 3),
    (r"[\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef]+", 1.45),  # Ideographs.
    (r"[\u0400-\u04ff]+", 5.5),  # Cyrillic.
    (r"[\u00c0-\u1fff]+", 3),  # Other letters.
    (r"[!-/:-@\[-`{-~\u2010-\u2027]+\n*", 3),  # Punctuation.
    (r"\s{2,}|\n| (?=[0-9])", 16),  # Space.
    (r"\S", 0.6),  # Any other symbol.
)
# One group for each kind, so the number of the group that matched gives the rate.
_PIECE = re.compile("|".join(f"({pattern})" for pattern, _ in _KINDS))
_RATES: dict[int | None, float] = {n: rate for n, (_, rate) in enumerate(_KINDS, 1)}


def estimate_tokens(text: str) -> int:
    """
    >>> estimate_tokens("The capital of Spain is Madrid.")
    7
    """
    pieces = _PIECE.finditer(text)
    return sum(math.ceil(len(piece[0]) / _RATES[piece.lastindex]) for piece in pieces)


ESTIMATE = TokenCounter(
    cached(estimate_tokens), framing=lambda role: 4, reply_start=3, accuracy="estimated"
)
