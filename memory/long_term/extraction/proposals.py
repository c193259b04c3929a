"""What an extractor hands back: something that might become a fact."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Proposal:
    key: str
    value: str
    words: str  # The part of the message that triggered it.
    confidence: float = 0.95
    retracts: bool = False  # The user said that it is not so.
    another: bool = False  # It goes beside the key's value, as in "my other dog".
    passing: bool = False  # It holds for today, not for good.
    objection: str = ""  # Why the extractor itself would not store it.
    own_words: bool = False  # The value is a whole statement, as the user put it.
    replaces: str = ""  # The value that it corrects, where the key has several.
