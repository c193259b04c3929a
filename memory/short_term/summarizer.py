"""Refreshing the summary.

The summarizer reads the old notes and the waiting turns, and nothing else.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from memory import prompts
from memory.context import Context, Note, as_data
from memory.errors import LabError
from memory.models.responder import Call, Responder
from memory.settings import Settings
from memory.short_term.guard.check import capped, guarded
from memory.short_term.guard.statements import statements
from memory.short_term.pieces import Said, Unread, as_line
from memory.short_term.summary import Summary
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
        if call.error or not (notes := read_notes(call.answer.text)):
            raise LabError(call.error or "The model sent an empty summary.")
        summary = _checked(notes, summary, piece, settings, responder)
        if not summary.lines:
            raise LabError("Nothing in the model's summary had been said.")
        last_id = piece[-1].turn_id
        if not unread.has_more_of(last_id):  # Only whole turns count as covered.
            yield replace(summary, covers=last_id, call=call)


def _request(
    summary: Summary, piece: list[Said], settings: Settings, responder: Responder
) -> Context:
    """The old notes, then the turns, then what to do with them."""
    parts = [as_data("Notes so far:", summary.lines)] if summary.lines else []
    parts.append(
        "\n".join(["Conversation:", *(as_line(message) for _, message in piece)])
    )
    parts.append(re.sub(r"\n\s*\n", "\n", settings.summary_prompt.strip()))
    task = Note.instructing(prompts.SUMMARIZER, why="Sets the summarizer's task.")
    first_heading = re.search(r"^- [^:\n]+:", settings.summary_prompt, re.MULTILINE)
    opening = (
        (first_heading[0] if first_heading else "- The user")
        if responder.takes_opening
        else ""
    )
    return Context(
        (task,),
        (),
        "\n\n".join(parts),
        responder.counter,
        purpose="summary",
        opening=opening,
    )


def _checked(
    notes: list[str],
    old: Summary,
    piece: list[Said],
    settings: Settings,
    responder: Responder,
) -> Summary:
    """The model's notes as a summary: under the cap, and through the guard if that is
    on.
    """
    limit = min(cap(settings), responder.room // 3)

    def fits(summary: Summary) -> bool:
        return responder.counter.text(summary.text) <= limit

    # A paragraph is all or nothing under the cap, so a long one becomes a note a
    # sentence.
    notes = [
        part
        for n in notes
        for part in (sentences(n) if responder.counter.text(n) > limit // 2 else [n])
    ]
    # Each note is held against each statement, and no more than this many could fit.
    most = max(50, limit // 4)
    notes = list(dict.fromkeys(notes))
    notes = [n for n in notes[:-most] if n in old.notes] + notes[-most:]
    if not settings.guard:
        return capped(notes, fits, Summary())
    said = [
        s
        for turn_id, m in piece
        if m.role == "user"
        for s in statements(m.text, turn_id)
    ]
    if len(said) > most:  # Exact values go first.
        kept = set(sorted(said, key=lambda s: bool(s.values))[-most:])
        said = [statement for statement in said if statement in kept][-most:]
    source = "\n".join(
        [
            *old.lines,
            *(as_line(message) for _, message in piece),
            settings.summary_prompt,
        ]
    )
    # A summarizer that copies a carried line has not made it its own note.
    notes = [
        note
        for note in notes
        if note not in {statement.quoted for statement in old.carried}
    ]
    return guarded(notes, [*old.watched, *said], source, fits)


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
    lines = (
        re.sub(r"^(?:[-*•#]+|\d+[.)])(?: |$)", "", " ".join(line.split()))
        for line in text.split("\n")
    )
    return list(dict.fromkeys(line for line in lines if re.search(r"\w", line)))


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
