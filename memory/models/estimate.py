"""An estimate of tokens that needs no download, for responders whose tokenizer we do
not have.

"Four characters a token" is fair to English prose only. This counts each kind of text
at its own rate.
"""

import math
import re

from memory.models.caches import cached
from memory.parts import TokenCounter

_CHARACTERS_A_TOKEN = {
    "random": 1.6,
    "word": 10.0,
    "digits": 3.0,
    "ideographs": 1.45,
    "cyrillic": 5.5,
    "letters": 3.0,
    "marks": 3.0,
    "space": 16.0,
    "symbol": 0.6,
}
_PIECE = re.compile(
    r"(?P<random>[A-Za-z]{24,})|(?P<word>['_.]?(?:[A-Z]?[a-z]+|[A-Z]+))|"
    r"(?P<digits>[0-9]+)|(?P<ideographs>[\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef]+)|"
    r"(?P<cyrillic>[\u0400-\u04ff]+)|(?P<letters>[\u00c0-\u1fff]+)|"
    r"(?P<marks>[!-/:-@\[-`{-~\u2010-\u2027]+\n*)|(?P<space>\s{2,}|\n| (?=[0-9]))|"
    r"(?P<symbol>\S)"
)


def estimate_tokens(text: str) -> int:
    """
    >>> estimate_tokens("The capital of Spain is Madrid.")
    7
    """
    return sum(
        math.ceil(len(m[0]) / _CHARACTERS_A_TOKEN[str(m.lastgroup)])
        for m in _PIECE.finditer(text)
    )


ESTIMATE = TokenCounter(
    cached(estimate_tokens), framing=lambda role: 4, reply_start=3, accuracy="estimated"
)
