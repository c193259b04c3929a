"""The judge on a server, where each call costs money and there are no odds to read.

It is asked everything at once, and answers in JSON.
"""

import json
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from memory.errors import LabError
from memory.long_term.extraction import questions
from memory.long_term.extraction.asking import NOT_JSON, Asking, json_in
from memory.long_term.extraction.judge import Part, Verdict, as_said, copied_parts
from memory.long_term.facts import Fact, Facts


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Found(_Strict):
    words: str
    key: str


class Entry(_Strict):
    kind: Literal["fact", "chat", "private", "remember", "forget"]
    facts: list[Found]
    stored: list[int]


class Entries(_Strict):
    sentences: list[Entry]


class OneCallJudge:
    """Makes its call at once, and then answers the questions of `Judge` from it."""

    def __init__(
        self, asking: Asking, sentences: list[str], earlier: str, related: Facts
    ) -> None:
        self._related = dict(enumerate(related, 1))
        question = questions.about_message(map(as_said, related), earlier, sentences)
        schema = Entries.model_json_schema()
        count = len(sentences)
        schema["properties"]["sentences"] |= {"minItems": count, "maxItems": count}
        task, examples = questions.ALL_AT_ONCE, questions.ALL_AT_ONCE_EXAMPLES
        request = asking.responder.one_off("extraction", task, question)
        request = request.with_extras(schema=json.dumps(schema), examples=examples)
        entries = _entries(asking.ask(request).text, count)
        self._entries = dict(zip(sentences, entries, strict=True))

    def kind(self, sentence: str) -> Verdict:
        return Verdict(self._entry(sentence).kind)

    def is_general(self, sentence: str) -> bool:
        return False  # It was told to call that chat.

    def link(self, earlier: str, sentence: str) -> Verdict:
        return Verdict("real")  # It saw the earlier words when it gave the kind.

    def parts(self, sentence: str) -> list[Part]:
        keyed = [(found.key, found.words) for found in self._entry(sentence).facts]
        return copied_parts(keyed, sentence)

    def ends(self, sentence: str, related: Facts) -> list[tuple[float, Fact]]:
        entry = self._entry(sentence)
        return [(1.0, fact) for fact in self._named(entry) if fact in related]

    def to_forget(self, sentence: str, earlier: str, facts: Facts) -> Facts:
        entry = self._entry(sentence)
        return facts if entry.stored == [0] else self._named(entry)[:1]

    def _entry(self, text: str) -> Entry:
        """`text` may be the end of a sentence, after "remember that"."""
        around = (entry for whole, entry in self._entries.items() if text in whole)
        unasked = Entry(kind="fact", facts=[], stored=[])
        return self._entries.get(text) or next(around, unasked)

    def _named(self, entry: Entry) -> Facts:
        return tuple(self._related[n] for n in entry.stored if n in self._related)


def _entries(answer: str, count: int) -> list[Entry]:
    try:
        entries = Entries.model_validate(json_in(answer), extra="ignore").sentences
    except ValidationError:
        entries = []
    if len(entries) != count:
        raise LabError(NOT_JSON)
    return entries
