"""Question 4: which stored fact is to be forgotten?"""

from collections.abc import Iterable

from memory.long_term.extraction.questions.question import (
    Question,
    sentence_line,
    with_examples,
)

LETTERS = "ABCDEF"  # The judge chooses among this many.


def _request(stored: Iterable[str], sentence: str) -> str:
    pairs = zip(LETTERS, stored, strict=False)
    lettered = (f"{letter}. {' '.join(line.split())}" for letter, line in pairs)
    return "\n".join([*lettered, sentence_line(sentence)])


_STORED = ("hobby: keep bees", "job: weld ships", "age: 40", "city: Ulm")
FORGET = with_examples(
    "The user asks you to forget something. Answer with the letter of the stored fact "
    "that they mean, or none if it is not in the list, or all if they mean everything "
    "about them.",
    "Answer:",
    [
        (_request(_STORED, "Stop remembering what I do for work."), "B"),
        (_request(_STORED, "Forget my uncle's job."), "none"),
        (_request(_STORED, "Please forget how old I am."), "C"),
        (_request(_STORED, "Remove where I stay from your notes."), "D"),
        (_request(_STORED, "Vergiss alles über mich."), "all"),
        (_request(_STORED, "Erase that, please."), "A"),
        (_request(_STORED, "Erase whatever you have learned about me."), "all"),
    ],
)


def forget(stored: list[str], sentence: str) -> Question:
    """A fact that was just said must come first, since "that" is taken to mean A."""
    choices = (*LETTERS[: len(stored)], "all", "none")
    return Question(FORGET, _request(stored, sentence), "Answer:", choices)
