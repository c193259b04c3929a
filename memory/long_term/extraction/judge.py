"""The judge: whichever model answers, asked the short questions in questions/.

The local model takes them one by one. It writes a single token for a choice, and we read
how likely each allowed word was, because the likeliest word alone would hide its doubt.
A server charges for each call and gives no odds, so it takes a whole round at once.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from memory.context import Context
from memory.errors import LabError
from memory.extras import COPIED_VALUES, with_extras
from memory.long_term.extraction import questions
from memory.long_term.extraction.asking import NOT_JSON, Asking, json_in
from memory.long_term.extraction.questions import Question
from memory.models.responder import Responder

Pairs = list[tuple[str, str]]


@dataclass(frozen=True)
class Verdict:
    odds: dict[str, float] = field(default_factory=dict)  # For each choice or pair.
    pairs: Pairs = field(default_factory=list)  # For facts: their keys and values.

    @property
    def choice(self) -> str:
        return max(self.odds, key=self.odds.__getitem__)

    def rated_pairs(self) -> list[tuple[tuple[str, str], float]]:
        """A server gives no odds, so it counts as sure of each."""
        odds = self.odds.values() or [1.0] * len(self.pairs)
        return list(zip(self.pairs, odds, strict=True))

    def chance(self, *choices: str) -> float:
        return sum(self.odds.get(choice, 0.0) for choice in choices)


Verdicts = dict[Question, Verdict]


def ask_round(asking: Asking, asked: Iterable[Question]) -> Verdicts:
    """No question of a round depends on the answer to another."""
    distinct = list(dict.fromkeys(asked))
    if asking.responder.gives_odds:
        return {question: _ask_alone(asking, question) for question in distinct}
    return _ask_together(asking, distinct) if distinct else {}


def blank_requests(responder: Responder) -> list[Context]:
    """Each question with no sentence in it yet, in the order that they are needed."""
    blank = [
        questions.label(""),
        questions.facts(""),
        questions.ends("", ""),
        questions.forget([], ""),
    ]
    return [_request(responder, question) for question in blank]


def _ask_alone(asking: Asking, question: Question) -> Verdict:
    answer = asking.ask(_request(asking.responder, question))
    if question.choices:
        return Verdict(odds=answer.odds)
    return Verdict(answer.odds, _flattened(json_in(answer.text, as_pairs=True)))


def _request(responder: Responder, question: Question) -> Context:
    choices = question.choices
    schema = json.dumps({"enum": choices}) if choices else COPIED_VALUES
    request = responder.one_off(
        "extraction", question.prompt, question.about, question.opening
    )
    return with_extras(request, schema=schema, has_fixed_prompt=True)


def _ask_together(asking: Asking, asked: list[Question]) -> Verdicts:
    numbered = {str(n): question for n, question in enumerate(asked, 1)}
    prompts = dict.fromkeys(question.prompt for question in asked)
    task = "\n\n".join([*prompts, questions.TOGETHER])
    items = (f"Item {n}\n{each.about}\n{each.opening}" for n, each in numbered.items())
    schema = {
        "type": "object",
        "properties": {n: _schema(question) for n, question in numbered.items()},
        "required": list(numbered),
        "additionalProperties": False,
    }
    request = asking.responder.one_off("extraction", task, "\n\n".join(items))
    answer = asking.ask(with_extras(request, schema=json.dumps(schema)))
    given = dict(json_in(answer.text, as_pairs=True))
    return {each: _verdict(each, given.get(n)) for n, each in numbered.items()}


def _schema(question: Question) -> dict[str, Any]:
    if question.choices:
        return {"type": "string", "enum": question.choices}
    return {"type": "object", "additionalProperties": {"type": "string"}}


def _verdict(question: Question, given: Any) -> Verdict:
    if given in question.choices:
        return Verdict(odds={given: 1.0})
    if isinstance(given, tuple) and not question.choices:
        return Verdict(pairs=_flattened(given))
    raise LabError(NOT_JSON)


def _flattened(pairs: Iterable[tuple[str, Any]]) -> Pairs:
    """A model gives several values for a key by repeating the key, or as a list.

    >>> _flattened([("pet", ["cat", "dog"]), ("age", 40), ("city", None)])
    [('pet', 'cat'), ('pet', 'dog'), ('age', '40')]
    """
    return [
        (key, str(value))
        for key, given in pairs
        for value in (given if isinstance(given, list) else [given])
        if type(value) in (str, int, float)
    ]
