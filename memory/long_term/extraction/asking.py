"""Calling the model in order to learn. Each call is kept, so it can be inspected."""

import json
from dataclasses import dataclass, field
from typing import Any

from memory.context import Context
from memory.errors import LabError
from memory.extras import extras_of
from memory.long_term.facts import Facts
from memory.long_term.selection import describe
from memory.models.caller import ANYONE, Caller
from memory.models.calling import ask
from memory.models.relevance import FindEmbed, score
from memory.models.responder import Answer, Call, Responder

MAX_RELATED = 8
RELATED_FROM = 0.2  # A score, as in selection.py.
NOT_JSON = "The model's answer is not the JSON that was asked for. Try another model."


def json_in(answer: str, *, as_pairs: bool = False) -> Any:
    """A model that is not held to a schema puts words or a code fence around it.

    With `as_pairs`, each object is a tuple of pairs, so a repeated key loses nothing.

    >>> json_in('Here it is: {"a": 1} I hope that helps.')
    {'a': 1}
    """
    hook = tuple if as_pairs else None
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=hook)
    try:
        return decoder.raw_decode(answer, answer.index("{"))[0]
    except (ValueError, RecursionError):
        raise LabError(NOT_JSON) from None


@dataclass
class Asking:
    responder: Responder
    find_embed: FindEmbed
    caller: Caller = ANYONE
    calls: list[Call] = field(default_factory=list)

    def ask(self, context: Context) -> Answer:
        if not self.responder.can_extract:
            raise LabError(f"{self.responder.name} cannot be asked for facts.")
        room = self.responder.room
        if extras_of(context).has_fixed_prompt:  # The local model keeps room for one.
            room += context.counter.text(context.notes[0].text)
        if context.tokens > room:
            raise LabError(
                f"The request is too long for the model: {context.tokens:,} tokens, "
                f"and it takes {room:,}."
            )
        status = "Reading your message for facts"
        call = ask(
            self.responder,
            context,
            lambda _: self.caller.on_progress(status),
            self.caller,
        )
        self.calls.append(call)
        if call.error:
            raise LabError(call.error)
        return call.answer

    def nearest(self, facts: Facts, text: str, *, only_related: bool = False) -> Facts:
        """The facts, in order of how much they have to do with the text."""
        if not facts:
            return ()
        scores = score(list(map(describe, facts)), text[:2000], self.find_embed())
        least = RELATED_FROM if only_related and scores.by_meaning else -1
        pairs = zip(scores.values, facts, strict=True)
        # Of two that score alike, the newer comes first.
        ranked = sorted(pairs, key=lambda pair: pair[0])[::-1]
        return tuple(fact for value, fact in ranked if value >= least)

    def related(self, facts: Facts, text: str) -> Facts:
        """The few that go into a request, in the store's order."""
        if len(facts) <= MAX_RELATED:
            return facts
        best = self.nearest(facts, text)[:MAX_RELATED]
        return tuple(fact for fact in facts if fact in best)
