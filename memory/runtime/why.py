"""Why did the model write that word?

We give the model its own reply, up to the word, after a request with one part left out.
If the word then becomes unlikely, it came from that part.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from memory.context import Context
from memory.errors import LabError
from memory.history import Exchange, History
from memory.models.caller import ignore
from memory.models.responder import NO_ODDS, Likelihood, OnText, Responder
from memory.runtime.leaving_out import Part, parts_of, without
from memory.text.words import mentions, places_of_words

MAX_PARTS = 10  # In a longer request, neighbouring turns are left out together.
MAX_WORDS = 60  # When no word is named, it is chosen from this many.
# A word depends on a part if it is this many times less likely without it.
DEPENDS_FROM = 5
# The past also sets the style of a reply. So a word that the past does not hold must
# fall much further before we choose it.
UNQUOTED_FROM = 1000


@dataclass(frozen=True)
class Trial:
    name: str
    left_out: tuple[Part, ...]
    tests: Part | None = None
    likelihood: Likelihood | None = (
        None  # Until the model has been asked, there is none.
    )


@dataclass(frozen=True)
class Why:
    """The trials for one word. The first is the request as it was sent."""

    reply: str
    place: range  # The word's characters in the reply.
    trials: tuple[Trial, ...]

    @property
    def word(self) -> str:
        return self.reply[self.place.start : self.place.stop]

    @property
    def is_finished(self) -> bool:
        return all(trial.likelihood for trial in self.trials)

    @property
    def needs_the_past(self) -> bool:
        return any(self.is_lost_in(trial) for trial in self.trials[1:2])

    @property
    def deciding(self) -> Trial | None:
        """The trial that shows where the word came from."""
        if not self.needs_the_past:
            return None
        tested = [trial for trial in self.trials if trial.tests and trial.likelihood]
        singly = [trial for trial in tested if trial.left_out == (trial.tests,)]
        if needed := [trial for trial in singly if self.is_lost_in(trial)]:
            return min(needed, key=_chance)
        alone = (trial for trial in tested if trial not in singly)
        return next((trial for trial in alone if not self.is_lost_in(trial)), None)

    @property
    def source(self) -> Part | None:
        return self.deciding.tests if self.deciding else None

    def is_lost_in(self, trial: Trial) -> bool:
        as_sent = _chance(self.trials[0])
        return bool(trial.likelihood) and _chance(trial) * DEPENDS_FROM < as_sent

    @property
    def conclusion(self) -> str:
        word, trial = f"“{self.word}”", self.deciding
        if not self.trials[1:]:
            return f"Nothing of the past was sent, so {word} is the model's own."
        if not self.needs_the_past:
            return f"{word} did not need the past, so it is the model's own."
        if not (trial and trial.tests):
            return f"{word} needed the past, and no single part of it decided."
        if not mentions(trial.tests.text, self.word):
            return (
                f"{word} depends on {trial.tests.name}, which does not have that word."
            )
        if self.is_lost_in(trial):
            return f"{word} came from {trial.tests.name}."
        return f"{word} is in several parts. The first is {trial.tests.name}."

    def __str__(self) -> str:
        lines = [self.conclusion]
        for trial in self.trials:
            if found := trial.likelihood:
                instead = f". It would say “{found.instead}…”" if found.instead else ""
                lines.append(f"{trial.name}: {as_percent(found.chance)}{instead}")
        return "\n".join(lines)


def explain(
    responder: Responder,
    exchange: Exchange,
    place: range | None = None,
    on_text: OnText = ignore,
) -> Iterator[Why]:
    """The result so far, after each trial. `on_text` may raise, to stop the work."""
    request, reply = exchange.call.context, exchange.turn.reply
    check_possible(responder, exchange)
    place = place or _most_dependent(responder, request, reply, on_text)
    word = reply[place.start : place.stop]
    parts = _at_most_so_many(parts_of(request), word)

    def run(why: Why, more: Sequence[Trial]) -> Iterator[Why]:
        done, trials = len(why.trials), [*why.trials, *more]
        for number in range(done, len(trials)):
            yield replace(why, trials=tuple(trials))
            smaller = without(request, trials[number].left_out)
            (found,) = responder.weigh(smaller, reply, [place], on_text)
            trials[number] = replace(trials[number], likelihood=found)
        yield replace(why, trials=tuple(trials))

    why = Why(reply, place, ())
    for why in run(why, _leaving_out_each(parts, word)):  # noqa: B020
        yield why
    # Where the word was said twice, either turn can go and nothing changes.
    for part in (part for part in parts if mentions(part.text, word)):
        if why.source or not why.needs_the_past:
            return
        others = tuple(other for other in parts if other is not part)
        for why in run(why, [Trial(f"With only {part.name}", others, part)]):  # noqa: B020
            yield why


def explain_last(responder: Responder, history: History, word: str = "") -> Why:
    """For /why, with or without a word of the last reply."""
    exchange = last_answered(history)
    *_, why = explain(responder, exchange, find_word(exchange.turn.reply, word))
    return why


def last_answered(history: History) -> Exchange:
    if not history.exchanges:
        raise LabError("There is no reply to explain yet.")
    return history.exchanges[-1]


def find_word(reply: str, word: str) -> range | None:
    if not word:
        return None
    for place in places_of_words(reply):
        if reply[place.start : place.stop].casefold() == word.casefold():
            return place
    raise LabError(f"The last reply does not have the word “{word[:80]}”.")


def check_possible(responder: Responder, exchange: Exchange) -> None:
    if not responder.gives_odds:
        raise LabError(NO_ODDS)
    if exchange.borrowed:
        raise LabError("This lane did not write that reply. Press Ask again first.")
    if exchange.call.responder != responder.name:
        writer = exchange.call.responder
        raise LabError(f"{writer} wrote that reply. Press Ask again first.")


def as_percent(chance: float) -> str:
    """
    >>> [as_percent(chance) for chance in (1, 0.985, 0.42, 0.004, 0.0001)]
    ['over 99%', '98%', '42%', '0.4%', 'under 0.1%']
    """
    if chance > 0.99:
        return "over 99%"
    if chance < 0.001:
        return "under 0.1%"
    return f"{chance:.1%}" if chance < 0.1 else f"{chance:.0%}"


def _most_dependent(
    responder: Responder, request: Context, reply: str, on_text: OnText
) -> range:
    """The word that is least likely with no past at all."""
    parts, places = parts_of(request), places_of_words(reply) or [range(len(reply))]
    past = "\n".join(part.text for part in parts)
    words = {place: reply[place.start : place.stop] for place in places}
    # The question gives its own words away, so they cannot show anything.
    new = [x for x in places if not mentions(request.question, words[x])] or places
    quoted = {place for place in new if mentions(past, words[place])}
    likeliest = sorted(new, key=lambda place: place not in quoted)[:MAX_WORDS]
    tried = sorted(likeliest, key=lambda place: place.start)

    found = responder.weigh(without(request, parts), reply, tried, on_text)
    chances = {place: each.chance for place, each in zip(tried, found, strict=True)}
    doubts = {
        place: chances[place] * (DEPENDS_FROM if place in quoted else UNQUOTED_FROM)
        for place in tried
    }
    if doubts[least := min(tried, key=doubts.__getitem__)] < 1:
        return least
    return max(tried, key=lambda place: (chances[place] > 0.5, len(place)))


def _leaving_out_each(parts: list[Part], word: str) -> list[Trial]:
    """The parts that hold the word go first, since they are the likely answer."""
    trials = [Trial("As it was sent", ())]
    if parts[1:]:
        trials.append(Trial("Without any of the past", tuple(parts)))
    for part in sorted(parts, key=lambda part: not mentions(part.text, word)):
        trials.append(Trial(f"Without {part.name}", (part,), part))
    return trials


def _at_most_so_many(parts: list[Part], word: str) -> list[Part]:
    if len(parts) <= MAX_PARTS:
        return parts
    holding = [part for part in parts if mentions(part.text, word)][: MAX_PARTS // 3]

    def group_of(part: Part) -> Part | None:
        return part if part in holding or not part.turn_ids else None

    merged = []
    for single, group in groupby(parts, group_of):
        turns = list(group)
        text = "\n".join(part.text for part in turns)
        ids = tuple(id for part in turns for id in part.turn_ids)
        merged.append(single or Part(turns[0].source, text, ids))
    return merged


def _chance(trial: Trial) -> float:
    return trial.likelihood.chance if trial.likelihood else 0
