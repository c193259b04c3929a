"""The model's JSON, stored as it comes. Choose it to see why `careful` checks it.

Nothing asks whether the message holds a fact, or whether the user wrote those words.
"""

from memory.long_term.extraction import questions
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.judge import ask_round
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.keys import canonical


def extract(message: str, asking: Asking) -> list[Proposal]:
    question = questions.facts(message)
    pairs = ask_round(asking, [question])[question].pairs
    return [
        Proposal(canonical(key), value, message)
        for key, value in pairs
        if key.strip() not in ("", *questions.SET_ASIDE) and value.strip()
    ]
