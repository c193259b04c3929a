"""Refreshing the summary.

The summarizer reads the old notes and the waiting turns, and nothing else.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from memory import prompts
from memory.context import Context, as_data
from memory.errors import LabError
from memory.models.responder import Call, Responder
from memory.parts import Note
from memory.settings import Settings
from memory.short_term.guard.check import capped, guarded
from memory.short_term.guard.statements import Statement, statements
from memory.short_term.pieces import Said, Unread, as_line
from memory.short_term.summary import Dropped, Summary
from memory.text.words import sentences
from memory.transcript import Transcript

# Even a model that could read more at once keeps more of a short piece.
MAX_PIECE_TOKENS = 4000


def refreshed(
    summary: Summary,
    waiting: Transcript,
    settings: Settings,
    responder: Responder,
    ask: Callable[[Context], Call],
) -> Iterator[Summary]:
    """Each new version.

    There is more than one when the waiting turns do not fit the model at once.
    """
    unread = Unread(waiting, responder.counter)
    while unread:
        piece = unread.take(_room(summary, settings, responder))
        call = ask(_request(summary, piece, settings, responder))
        if not (notes := read_notes(call.answer.text)):
            raise LabError("The model sent an empty summary.")
        cut_off = (
            [Dropped(notes.pop(), "It was cut off.")] if call.answer.is_cut_off else []
        )
        summary = _checked(notes, summary, piece, settings, responder)
        summary = replace(summary, dropped=(*summary.dropped, *cut_off))
        if not summary.lines:
            reason = summary.dropped[0].reason if summary.dropped else ""
            raise LabError(f"No note of the model's summary could be kept. {reason}")
        last_id = piece[-1].turn_id
        if not unread.has_more_of(last_id):  # Only whole turns count as covered.
            yield replace(summary, covers=last_id, call=call)


def _request(
    summary: Summary, piece: list[Said], settings: Settings, responder: Responder
) -> Context:
    """The old notes, then the turns, then what to do with them."""
    parts = [as_data("Notes so far:", summary.lines)] if summary.lines else []
    lines = [as_line(said.message) for said in piece]
    parts.append("\n".join(["Conversation:", *lines]))
    parts.append(re.sub(r"\n\s*\n", "\n", settings.summary_prompt.strip()))
    task = Note.instructing(prompts.SUMMARIZER, why="Sets the summarizer's task.")
    request = Context((task,), (), "\n\n".join(parts), responder.counter, "summary")
    if not responder.takes_opening:
        return request
    heading = re.search(r"^- [^:\n]+:", settings.summary_prompt, re.MULTILINE)
    return request.with_extras(opening=heading[0] if heading else "- The user")


def _checked(
    notes: list[str],
    old: Summary,
    piece: list[Said],
    settings: Settings,
    responder: Responder,
) -> Summary:
    """The model's notes as a summary: under the cap, and through the guard."""
    count, limit = responder.counter.text, min(cap(settings), responder.room // 3)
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
    lines = [as_line(said.message) for said in piece]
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


def calls_needed(waiting: Transcript, settings: Settings, responder: Responder) -> int:
    unread, calls = Unread(waiting, responder.counter), 0
    room = _room(Summary(), settings, responder)
    while unread:
        unread.take(room)
        calls += 1
    return calls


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
    watched = tuple(each for each in summary.watched if each.survives_in(text))
    added = (note for note in notes if note not in summary.lines)
    watched += tuple(
        each for note in added for each in statements(note, summary.covers)
    )
    result = Summary(summary.covers, tuple(notes), watched=watched)
    if (tokens := responder.counter.text(result.text)) > cap(settings):
        raise LabError(
            f"This summary is {tokens:,} tokens, and the cap is {cap(settings):,}."
        )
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


def _room(summary: Summary, settings: Settings, responder: Responder) -> int:
    """Room is always left for a full summary, so the number of pieces is known before
    the first is read.
    """
    largest = min(settings.max_summary_tokens, responder.room // 3)
    full = _request(Summary(), [], settings, responder).tokens + largest
    taken = max(full, _request(summary, [], settings, responder).tokens)
    return min(responder.room - taken, MAX_PIECE_TOKENS)
