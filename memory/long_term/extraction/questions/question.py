"""A question for the judge, and the layout that all of its prompts share."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    prompt: str  # The task and its examples. It never holds a user's words.
    about: str  # What is asked this time, laid out like the examples.
    opening: str  # The word that comes before each answer.
    choices: tuple[str, ...] = ()  # With none, the answer is a JSON object.


def with_examples(task: str, opening: str, examples: Iterable[tuple[str, str]]) -> str:
    worked = (f"{about}\n{opening} {answer}" for about, answer in examples)
    return "\n\n".join([task, "Examples:", *worked])


def sentence_line(sentence: str, earlier: str = "") -> str:
    return f"Sentence: ({earlier}) {sentence}" if earlier else f"Sentence: {sentence}"
