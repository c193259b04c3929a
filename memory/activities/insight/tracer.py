"""Follow a phrase through the requests that were really sent.

Matching ignores case and spacing and respects word boundaries. It does not see
paraphrase.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from memory.context import Context, Source
from memory.extras import extras_of
from memory.history import Exchange, History
from memory.long_term.facts import Fact, as_text
from memory.settings import Settings
from memory.short_term.chosen import ALL_STRATEGIES
from memory.text.values import exact_values
from memory.text.words import keywords, mentions, phrase_pattern, sentences
from memory.transcript import Transcript

Place = Source | Literal["turn", "reply", "sealed", "gone", "unsaid", "unasked"]
Finder = Callable[[str], object]
# A phrase that is in several places is reported in the first of these.
PLACES: dict[Place, str] = {
    "question": "in the message",
    "window": "in the window",
    "turn": "in a past turn",  # Under a strategy that has no window.
    "chosen": "in a chosen turn",
    "notes": "in your notes",
    "waiting": "in a turn that waits for the summary",
    "summary": "in the summary",
    "retrieved": "retrieved",
    "state": "in the structured state",
    "scratchpad": "in the scratchpad",
    "facts": "in the saved facts",
    "instructions": "in the instructions",
    "reply": "only in a reply",
    "compacted": "kept beside the compacted item",
    "sealed": "cannot be seen",
    "gone": "gone",
    "unsaid": "not said yet",
    "unasked": "no request",
}


@dataclass(frozen=True)
class Verdict:
    place: Place
    used: bool  # Whether the reply has the phrase.
    reason: str
    failed: Literal["session memory", "the long-term store", "the model", ""] = ""
    # Names and numbers in the reply that are nowhere in its request.
    invented: tuple[str, ...] = ()

    @property
    def sent(self) -> bool:
        return self.place not in ("gone", "unsaid", "sealed")


def place_in(
    context: Context, phrase: str, has_it: Finder | None = None
) -> Place | None:
    has_it = has_it or phrase_pattern(phrase).search
    found: set[str] = {note.source for note in context.notes if has_it(note.text)}
    for span in context.spans:
        for turn in span.turns:
            roles = [message.role for message in turn.sent if has_it(message.text)]
            found |= {span.source if role == "user" else "reply" for role in roles}
    if has_it(context.question):
        found.add("question")
    if sealed := extras_of(context).sealed:
        found.add("compacted" if has_it(sealed.items) else "sealed")
    return next((place for place in PLACES if place in found), None)


def finder(history: History, phrase: str, question: str = "") -> Finder:
    """A test of whether a text gives the phrase.

    If the code word is "Spain", then "What is the capital of Spain?" does not give the
    code. So a phrase that was told, and turns up in a question too, counts only beside
    a word that it was told with, or as the whole of a statement's answer.
    """
    pattern = phrase_pattern(phrase)
    messages = [*(turn.question for turn in history.transcript), question]
    messages = [message for message in messages if pattern.search(message)]
    having = [s for each in messages for s in sentences(each) if pattern.search(s)]
    is_asked = [sentence.endswith("?") for sentence in having]
    if not any(is_asked) or is_asked[0]:
        return pattern.search
    topic = set(keywords(having[0])) - set(keywords(phrase))
    given = rf"(?:\b(?:is|was) |: |['\"“‘])(?:{pattern.pattern})(?! ?\w)"

    def gives_it(sentence: str) -> bool:
        if len(pattern.findall(having[0])) > 1:  # As in "the secret code is secret".
            return re.search(given, sentence, re.IGNORECASE) is not None
        if sentence.endswith("?") or not pattern.search(sentence):
            return False
        rest = set(keywords(sentence)) - set(keywords(phrase))
        return bool(topic & rest or not rest)

    return lambda text: any(map(gives_it, sentences(text)))


def trace(history: History, phrase: str, last: int) -> dict[int, Place]:
    """Where the phrase was in each of the last few requests, by turn."""
    has_it = finder(history, phrase)
    said = _turns_saying(history, has_it)
    places: dict[int, Place] = {}
    for exchange in history.exchanges[-last:]:
        place = place_in(exchange.call.context, phrase, has_it)
        place = "unasked" if exchange.borrowed else place
        was_known = (said and said[0] < exchange.turn.id) or _stored(exchange, phrase)
        places[exchange.turn.id] = place or ("gone" if was_known else "unsaid")
    return places


def verdict(history: History, turn_id: int, phrase: str) -> Verdict:
    """Two separate questions: was the phrase sent, and did the reply use it?"""
    exchange = history.exchanges[turn_id - 1]
    context, reply = exchange.call.context, exchange.turn.reply
    has_it = finder(history, phrase)
    place, used = place_in(context, phrase, has_it), bool(has_it(reply))
    if place == "sealed":
        return Verdict(place, used, "cannot be seen")
    if place and used:
        return Verdict(place, used, "sent and used")
    if place:
        return Verdict(place, used, "sent but ignored", "the model")

    said = [id for id in _turns_saying(history, has_it) if id < turn_id]
    stored = _stored(exchange, phrase)
    place = "gone" if said or stored else "unsaid"
    if used:
        return Verdict(place, used, "answered without support", "the model")
    invented = _unsupported(reply, "\n".join(each.text for each in context.request()))
    is_off = exchange.settings.send_facts == "none"
    if stored and not (said and is_off):
        but = "the facts were switched off" if is_off else "not chosen for this request"
        why = f"saved, but {but}"
        return Verdict(place, used, why, "the long-term store", invented)
    if not said:
        return Verdict(place, used, "never said", "", invented)
    why = _how_it_was_lost(history, exchange, phrase, said[-1])
    return Verdict(place, used, why, "session memory", invented)


def from_the_store(exchange: Exchange) -> list[Fact]:
    """The facts that the reply used, and that only the store could have told it."""
    context, reply = exchange.call.context, exchange.turn.reply.casefold()
    others = tuple(note for note in context.notes if note.source != "facts")
    rest = replace(context, notes=others)

    def gives_away(value: str) -> bool:
        is_used = value.casefold() in reply and mentions(reply, value)
        return is_used and not place_in(rest, value)

    return [f for f in exchange.selection.sent if any(map(gives_away, _telltales(f)))]


def _telltales(fact: Fact) -> list[str]:
    """A reply repeats a short value, but of a longer one only its names and numbers."""
    value = as_text(fact.value)
    if fact.type == "statement":
        return exact_values(value)
    return [value, *exact_values(value)] if fact.words else [value]


def locate(
    context: Context, turns: Transcript, phrase: str, settings: Settings
) -> Verdict:
    """For a request that has only been built, whose earlier requests we never saw."""
    if place := place_in(context, phrase):
        return Verdict("window" if place == "reply" else place, False, "sent")
    has_it = phrase_pattern(phrase).search
    saying = (t.id for t in reversed(turns) if any(has_it(m.text) for m in t.messages))
    if (said := next(saying, None)) is None:
        return Verdict("unsaid", False, "never said, up to this turn")
    strategy = ALL_STRATEGIES.get(settings.strategy)
    is_sent = said in context.source_by_turn()
    if not (is_sent or (strategy and strategy.has_window)):
        reason = f"turn {said} is not sent under {settings.strategy}"
    elif settings.strategy == "retrieve":
        reason = f"said at turn {said}, and {_not_retrieved(context, phrase)}"
    elif is_sent:
        reason = f"it is in a step or a tool result of turn {said} that was left out"
    elif said <= context.summarized:
        reason = f"the summary of turn {said} does not have these words"
    else:
        reason = f"turn {said} is outside the window"
    return Verdict("gone", False, reason, "session memory")


def _not_retrieved(context: Context, phrase: str) -> str:
    for hit in extras_of(context).hits:
        if mentions(hit.text, phrase):
            size = f"{context.counter.text(hit.text):,} tokens"
            return f"not retrieved, because its {size} did not fit what was left"
    return "not retrieved, because other messages scored higher"


def _unsupported(reply: str, request: str) -> tuple[str, ...]:
    # Code, and the numbers of a list, claim nothing.
    reply = re.sub(r"(?m)`+[^`]*`+|^\s*\d+[.)] ", " ", reply)
    values = [value for value in exact_values(reply) if not mentions(request, value)]
    # A quotation that is pieced together from the request is not made up.
    known = set(keywords(request))
    values = [x for x in values if not (" " in x and set(keywords(x)) <= known)]
    # A model needs no request to call itself that.
    values = [value for value in values if value != "AI"]
    # "New", "York" and "City" are one name.
    whole = (re.search(rf"{re.escape(value)}(?: [A-Z]\w+)*", reply) for value in values)
    return tuple(match[0] for match in whole if match)


def _how_it_was_lost(
    history: History, exchange: Exchange, phrase: str, last_said: int
) -> str:
    strategy = exchange.settings.strategy
    if strategy == "none":
        return "left out, as None sends no past turns"
    if strategy == "retrieve":
        return _not_retrieved(exchange.call.context, phrase)
    if strategy not in ("trim", "summarize"):
        return "not among the turns that this strategy chose"
    if strategy == "summarize":
        # Go back through the summaries that should have had it, to the first without.
        culprit = None
        last = [each is exchange.summary for each in history.summaries].index(True)
        for summary in reversed(history.summaries[: last + 1]):
            if summary.covers < last_said or mentions(summary.text, phrase):
                break
            culprit = summary
        if culprit and culprit.call:
            return f"lost when the summary was written, at turn {culprit.after_turn}"
        if culprit:
            return f"edited out of the summary at turn {culprit.after_turn}"
    has_it = finder(history, phrase)
    since = exchange.turn.id
    for earlier in reversed(history.exchanges[last_said : since - 1]):
        if earlier.borrowed:  # It has no request, so we cannot say when.
            return "too old to send"
        if place_in(earlier.call.context, phrase, has_it):
            break
        since -= 1
    return f"too old to send. It left the window at turn {since}"


def _turns_saying(history: History, has_it: Finder) -> list[int]:
    turns = history.transcript
    return [turn.id for turn in turns if any(has_it(m.text) for m in turn.messages)]


def _stored(exchange: Exchange, phrase: str) -> bool:
    pattern = phrase_pattern(phrase)
    return any(pattern.search(fact.line) for fact in exchange.selection.stored)
