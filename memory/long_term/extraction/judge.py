"""The judge: a model that is asked short, closed questions about a sentence.

For most of them it gives one word, and we read how likely each allowed word was. The
likeliest word alone would hide how unsure it is.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memory.context import Context
from memory.long_term.extraction import questions
from memory.long_term.extraction.asking import Asking
from memory.long_term.facts import Fact, Facts, as_text
from memory.long_term.keys import canonical
from memory.models.responder import Responder
from memory.text.words import words
from memory.transcript import Message

# These were fitted to SmolLM3-3B and to the prompts in questions.py.
PRIVATE_FROM = 0.2  # A leak is worse than a fact that has to be confirmed.
ASKS_TO_FORGET_FROM = 0.4  # A second question must still agree on which fact.
PASSING_FROM = 0.75  # For one part of a sentence that has a fact in it.
GENERAL_FROM = 0.5
LINK_FROM = {"correction": 0.8, "pretend": 0.33}
FORGET_FROM = 0.6
MAX_COMPARED = 3  # Each takes about a second.
MAX_TO_CHOOSE_FROM = 6


class Verdict(NamedTuple):
    kind: str  # The judge's one word.
    confidence: float | None = None


class Part(NamedTuple):
    key: str
    words: str
    kind: str = "fact"


@dataclass
class Judge:
    asking: Asking

    def kind(self, sentence: str) -> Verdict:
        """A lasting fact, chatter, private, or a request to remember or forget?"""
        odds = self._odds(_kind(self.asking.responder, sentence))
        kind = max(odds, key=odds.__getitem__)
        if odds["private"] >= PRIVATE_FROM:
            kind = "private"
        if odds["forget"] >= ASKS_TO_FORGET_FROM:
            kind = "forget"
        return Verdict(kind, odds[kind])

    def is_general(self, sentence: str) -> bool:
        """Is it about the world, and not about the user?"""
        odds = self._odds(_subject(self.asking.responder, sentence))
        return odds["general"] >= GENERAL_FROM

    def link(self, earlier: str, sentence: str) -> Verdict:
        """Is the sentence real, pretend, or a correction of the earlier words?"""
        odds = self._odds(_link(self.asking.responder, earlier, sentence))
        for kind, least in LINK_FROM.items():
            if odds[kind] >= least:
                return Verdict(kind, odds[kind])
        return Verdict("real")

    def parts(self, sentence: str) -> list[Part]:
        """The facts in a sentence, each with a key."""
        answer = self.asking.ask(_keys(self.asking.responder, sentence)).text
        parts = copied_parts(re.findall(r"(?m)^([^:\n]+): ?(.+)", answer), sentence)
        if len(parts) == 1:
            return parts
        # In "My name is Bo and it is raining", only one part will last.
        checked = []
        for part in parts:
            kind, confidence = self.kind(part.words)
            is_passing = kind == "chat" and (confidence or 0) >= PASSING_FROM
            keeps_kind = is_passing or kind == "private"
            checked.append(part._replace(kind=kind) if keeps_kind else part)
        return checked

    def ends(self, sentence: str, related: Facts) -> list[tuple[float, Fact]]:
        """How likely the sentence is to end each of the related facts."""
        responder, chances = self.asking.responder, []
        for fact in related[:MAX_COMPARED]:
            odds = self._odds(_ends(responder, as_said(fact), sentence))
            chances.append((odds["update"], fact))
        return chances

    def to_forget(self, sentence: str, earlier: str, facts: Facts) -> Facts:
        """Of the facts, which come likeliest first, those that the request means."""
        some = facts[:MAX_TO_CHOOSE_FROM]
        answers = {str(n): (fact,) for n, fact in enumerate(some, 1)}
        meanings = {**answers, "all": facts, "none": ()}
        stored = (fact.line[:200] for fact in some)
        asked = questions.about_request(stored, earlier, sentence)
        odds = self._odds(_forget(self.asking.responder, asked, list(meanings)))
        best = max(odds, key=odds.__getitem__)
        return meanings[best] if odds[best] >= FORGET_FROM else ()

    def _odds(self, request: Context) -> dict[str, float]:
        return self.asking.ask(request).odds


def blank_requests(responder: Responder) -> list[Context]:
    """The questions that most messages lead to, with no sentence in them yet."""
    return [
        _kind(responder, ""),
        _subject(responder, ""),
        _keys(responder, ""),
        _ends(responder, "", ""),
        _link(responder, "", ""),
    ]


def copied_parts(keyed: Sequence[tuple[str, str]], sentence: str) -> list[Part]:
    """The model only says where to cut. Every part is taken from the sentence itself.

    If it changed a word, or left out more than a joining one, the sentence stays whole.

    >>> copied_parts([("name", "i'm bo"), ("sport", "I row")], "I'm Bo and I row.")[0]
    Part(key='name', words="I'm Bo", kind='fact')
    >>> copied_parts([("cats", "I like cats"), ("dogs", "I like dogs")], "I like cats, not dogs")
    [Part(key='cats', words='I like cats, not dogs', kind='fact')]
    """
    keys = [canonical(" ".join(key.split()[:2]))[:30] or "note" for key, _ in keyed]
    whole = [Part(keys[0] if keys else "note", sentence)]
    parts: list[Part] = []
    rest = sentence
    for key, (_, text) in zip(keys, keyed, strict=True):
        found = re.search(re.escape(text.strip(" .,!。")), rest, re.IGNORECASE)
        if not found or (parts and len(words(rest[: found.start()])) > 1):
            return whole
        start = found.start() if parts else 0
        parts.append(Part(key, rest[start : found.end()]))
        rest = rest[found.end() :]
    is_one_subject = len(set(keys)) < max(2, len(keys))
    is_torn = words(rest) or not all(part.words for part in parts)
    return whole if is_one_subject or is_torn else parts


def as_said(fact: Fact) -> str:
    """A stored fact in the first person, like the sentence that it is compared with."""
    value = as_text(fact.value)[:200]
    if fact.type in ("statement", "note"):
        return value
    return f"My {fact.label} is {value}."


def _kind(responder: Responder, sentence: str) -> Context:
    question = questions.about_sentence(sentence)
    request = _request(responder, questions.KIND, question, (), list(questions.KINDS))
    return request.with_extras(opening=questions.LABEL)


def _subject(responder: Responder, sentence: str) -> Context:
    question, answers = questions.about_sentence(sentence), ["personal", "general"]
    request = _request(responder, questions.SUBJECT, question, (), answers)
    return request.with_extras(opening=questions.LABEL)


def _link(responder: Responder, earlier: str, sentence: str) -> Context:
    pair = questions.about_sequence(earlier, sentence)
    examples = questions.LINK_EXAMPLES
    return _request(responder, questions.LINK, pair, examples, ["real", *LINK_FROM])


def _keys(responder: Responder, sentence: str) -> Context:
    return _request(responder, questions.KEYS, sentence, questions.KEYS_EXAMPLES)


def _ends(responder: Responder, old: str, new: str) -> Context:
    pair, examples = questions.about_pair(old, new), questions.ENDS_EXAMPLES
    return _request(responder, questions.ENDS, pair, examples, ["update", "keep"])


def _forget(responder: Responder, asked: str, answers: list[str]) -> Context:
    examples = questions.FORGET_EXAMPLES
    return _request(responder, questions.FORGET, asked, examples, answers)


def _request(
    responder: Responder,
    task: str,
    question: str,
    examples: tuple[Message, ...],
    answers: Sequence[str] = (),
) -> Context:
    request = responder.one_off("extraction", task, question)
    schema = json.dumps({"enum": answers}) if answers else ""
    return request.with_extras(examples=examples, schema=schema)
