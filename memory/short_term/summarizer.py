"""Refreshing the summary.

The summarizer reads the old notes and the waiting turns, and nothing else. If those are
too long for the model to read at once, it takes them in pieces.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from memory import prompts
from memory.context import Context, as_data
from memory.errors import LabError
from memory.models.responder import Call, Responder
from memory.settings import Settings
from memory.short_term.guard.check import capped, guarded
from memory.short_term.guard.statements import Statement, statements
from memory.short_term.summary import Dropped, Summary
from memory.text.words import sentences
from memory.tokens import TokenCounter
from memory.transcript import Message, Transcript

# Even a model that could read more at once keeps more of a short piece.
MAX_PIECE_TOKENS = 4000


class Said(NamedTuple):
    turn_id: int
    message: Message

    @property
    def line(self) -> str:
        text = " ".join(self.message.text.split())
        return f"{self.message.role.capitalize()}: {text}"


def refreshed(
    summary: Summary,
    waiting: Transcript,
    settings: Settings,
    responder: Responder,
    ask: Callable[[Context], Call],
) -> Iterator[Summary]:
    """Each new version. There is more than one if the turns are read in pieces."""
    unread = _unread(waiting)
    while unread:
        piece = _take(unread, _room(summary, settings, responder), responder.counter)
        call = ask(_request(summary, piece, settings, responder))
        if not (notes := read_notes(call.answer.text)):
            raise LabError("The model sent an empty summary.")
        cut_off = []
        if call.answer.is_cut_off:
            cut_off.append(Dropped(notes.pop(), "It was cut off."))
        summary = _checked(notes, summary, piece, settings, responder)
        summary = replace(summary, dropped=(*summary.dropped, *cut_off))
        if not summary.lines:
            reason = summary.dropped[0].reason if summary.dropped else ""
            raise LabError(f"No note of the model's summary could be kept. {reason}")
        last_id = piece[-1].turn_id
        if not unread or unread[0].turn_id != last_id:  # Only whole turns are covered.
            yield replace(summary, covers=last_id, call=call)


def _request(
    summary: Summary, piece: list[Said], settings: Settings, responder: Responder
) -> Context:
    """The old notes, then the turns, then what to do with them."""
    parts = [as_data("Notes so far:", summary.lines)] if summary.lines else []
    parts.append("\n".join(["Conversation:", *(said.line for said in piece)]))
    parts.append(re.sub(r"\n\s*\n", "\n", settings.summary_prompt.strip()))
    heading = re.search(r"^- [^:\n]+:", settings.summary_prompt, re.MULTILINE)
    opening = heading[0] if heading else "- The user"
    return responder.one_off("summary", prompts.SUMMARIZER, "\n\n".join(parts), opening)


def _checked(
    notes: list[str],
    old: Summary,
    piece: list[Said],
    settings: Settings,
    responder: Responder,
) -> Summary:
    """The model's notes as a summary: under the cap, and through the guard."""
    count = responder.counter.text
    limit = min(cap(settings), responder.room // 3)
    # Each note is held against each statement, and no more than this many could fit.
    most = max(50, limit // 4)

    def fits(summary: Summary) -> bool:
        return count(summary.text) <= limit

    parts = []
    for note in notes:
        # A note is all or nothing under the cap, so a long one is split.
        parts += sentences(note) if count(note) > limit // 2 else [note]
    notes = list(dict.fromkeys(parts))  # Each once, in order.
    # Of too many notes, keep the latest, and those that the old summary had.
    latest = set(notes[-most:])
    notes = [note for note in notes if note in latest or note in old.notes]
    if not settings.guard:
        return capped(notes, fits, Summary())

    # A summarizer that copies a carried line has not made it its own note.
    carried = {statement.quoted for statement in old.carried}
    notes = [note for note in notes if note not in carried]
    lines = [said.line for said in piece]
    source = "\n".join([*old.lines, *lines, settings.summary_prompt])
    return guarded(notes, [*old.watched, *_stated(piece, most)], source, fits)


def _stated(piece: list[Said], most: int) -> list[Statement]:
    """What the user stated. If that is too much, exact values and newer ones stay."""
    stated = []
    for turn_id, message in piece:
        if message.role == "user":
            stated += statements(message.text, turn_id)
    kept = set(sorted(stated, key=lambda statement: bool(statement.values))[-most:])
    return [statement for statement in stated if statement in kept][-most:]


def edited(
    summary: Summary, text: str, settings: Settings, responder: Responder
) -> Summary:
    """A version that a person wrote.

    What they took out stays out: the guard stops watching it. What they put in is
    watched, like anything else that they said.
    """
    if not (notes := read_notes(text)):
        raise LabError(
            "An empty summary would drop its turns. Write at least one line."
        )
    watched = [each for each in summary.watched if each.survives_in(text)]
    for note in notes:
        if note not in summary.lines:
            watched += statements(note, summary.covers)
    result = Summary(summary.covers, tuple(notes), watched=tuple(watched))
    tokens, limit = responder.counter.text(result.text), cap(settings)
    if tokens > limit:
        raise LabError(f"This summary is {tokens:,} tokens, and the cap is {limit:,}.")
    return result


def read_notes(text: str) -> list[str]:
    """One flat list with no repeats, whatever bullets or numbers the writer used."""
    lines = (" ".join(line.split()) for line in text.split("\n"))
    notes = (re.sub(r"^(?:[-*•#]+|\d+[.)])(?: |$)", "", line) for line in lines)
    return list(dict.fromkeys(note for note in notes if re.search(r"\w", note)))


def cap(settings: Settings) -> int:
    """Under a token budget, the summary must leave room for the rest of the request."""
    if settings.max_tokens is None:
        return settings.max_summary_tokens
    return min(settings.max_summary_tokens, max(40, settings.max_tokens // 3))


# The rest cuts the waiting turns into pieces.


def calls_needed(waiting: Transcript, settings: Settings, responder: Responder) -> int:
    unread = _unread(waiting)
    room = _room(Summary(), settings, responder)
    calls = 0
    while unread:
        _take(unread, room, responder.counter)
        calls += 1
    return calls


def _room(summary: Summary, settings: Settings, responder: Responder) -> int:
    """It always allows for a full summary, so the pieces can be counted beforehand."""
    largest = min(settings.max_summary_tokens, responder.room // 3)
    full = _request(Summary(), [], settings, responder).tokens + largest
    taken = max(full, _request(summary, [], settings, responder).tokens)
    return min(responder.room - taken, MAX_PIECE_TOKENS)


def _unread(waiting: Transcript) -> deque[Said]:
    return deque(Said(turn.id, message) for turn in waiting for message in turn.sent)


def _take(unread: deque[Said], room: int, counter: TokenCounter) -> list[Said]:
    """Take as many messages as fit, ending on a whole turn where it can."""
    piece: list[Said] = []
    while unread:
        turn_id, message = unread[0]
        tokens = counter.text(unread[0].line) + 2
        if tokens <= room:
            piece.append(unread.popleft())
            room -= tokens
        elif piece:
            # Put half a turn back.
            while piece[0].turn_id != turn_id and piece[-1].turn_id == turn_id:
                unread.appendleft(piece.pop())
            break
        elif room < 32:
            advice = "Lower its cap, or raise CONTEXT_LIMIT."
            raise LabError(f"The summary leaves no room to read more. {advice}")
        else:  # This one message is too long by itself.
            first, second = _halves(message.text)
            unread[0] = Said(turn_id, Message(message.role, second))
            unread.appendleft(Said(turn_id, Message(message.role, first)))
    return piece


def _halves(text: str) -> tuple[str, str]:
    """Cut near the middle: after a sentence if it can, or else after a word.

    >>> _halves("It rained. We stayed in and read.")
    ('It rained.', ' We stayed in and read.')
    """
    half = len(text) // 2
    gaps = (text.rfind(gap, half // 2, half) for gap in (". ", " "))
    cut = next((at + 1 for at in gaps if at > 0), half)
    return text[:cut], text[cut:]
