"""Check a fresh summary against what was really said, and hold it to its cap.

A summarizer loses some details and invents others. Code can catch both by comparing
words, though not by meaning: "Alex likes Madrid" passes if all three words were said.
Nor can code tell that a value is out of date, so the guard keeps old and new, in order.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from memory.short_term.guard.statements import Statement, stems
from memory.short_term.summary import Dropped, Summary
from memory.text.values import exact_values
from memory.text.words import keywords, mentions, stem, words

T = TypeVar("T")
Fits = Callable[[Summary], bool]
OVER_CAP = "No room under the cap."
LETTERS_COMPARED = 4  # So that "allergy" supports "allergic".
# A note may use these to report what was said.
REPORTING = "asked mentioned wants requested provided answered"


def guarded(
    notes: Sequence[str], said: Sequence[Statement], source: str, fits: Fits
) -> Summary:
    """`said` must survive, oldest first. `source` is all that the summarizer read."""
    newest = {statement.text: statement for statement in said}  # Each once.
    standing = [statement for statement in said if newest[statement.text] is statement]
    kept, dropped = [], []
    for note in notes:
        if why := invented(note, source) or _unsupported(note, source):
            dropped.append(Dropped(note, why))
        else:
            kept.append(note)
    summary = _with_statements(Summary(dropped=tuple(dropped)), standing, kept, fits)
    summary = _with_later_words(summary, fits)
    return capped(kept, fits, summary)


def invented(note: str, source: str) -> str:
    """Why the note cannot have come from the source, or "" if it can."""
    # A capital that starts a note shows a name only if one of these words follows.
    subject = re.findall(r"^([A-Z]\w+)(?:['’]s| is| has| lives| works| likes)\b", note)
    placeholders = re.findall(r"\[[\w ]+\]", note)
    for value in [*exact_values(note), *filter(keywords, subject), *placeholders]:
        has_each_part = all(mentions(source, part) for part in re.split("[ /]", value))
        if not (has_each_part or mentions(source, value)):
            return f"Nobody said “{value}”."
    return ""


def _unsupported(note: str, source: str) -> str:
    """A note may reword a little, but over two thirds of its keywords must be there."""
    known = {word[:LETTERS_COMPARED] for word in stems(source) | stems(REPORTING)}
    wording = filter(keywords, words(note))
    new = [word for word in wording if stem(word)[:LETTERS_COMPARED] not in known]
    if new and 3 * len(new) >= len(keywords(note)):
        return f"Nobody said “{new[0]}”."
    return ""


def _with_later_words(summary: Summary, fits: Fits) -> Summary:
    """Carried words come after the notes, where an old value would look like the newest.

    So what the user said next, or later on the same subject, is carried too.
    """
    for later in summary.watched:
        follows = any(
            old.turn_id + 1 == later.turn_id
            or (old.turn_id <= later.turn_id and old.points & later.points)
            for old in summary.carried
            if old.values and later.values
        )
        carried = _in_order(summary.watched, *summary.carried, later)
        if follows and fits(longer := replace(summary, carried=carried)):
            summary = longer
    return summary


def _with_statements(
    summary: Summary, said: Sequence[Statement], notes: Sequence[str], fits: Fits
) -> Summary:
    """Room goes first to exact values, newest first: in a note, or else as quoted."""
    by_worth = sorted(said, key=lambda s: (bool(s.values), s.turn_id), reverse=True)
    for statement in by_worth:
        if not any(statement.survives_in(line) for line in summary.lines):
            holding = _notes_holding(statement, notes)
            noted = replace(summary, notes=_in_order(notes, *summary.notes, *holding))
            carried = _in_order(said, *summary.carried, statement)
            quoted = replace(summary, carried=carried)
            if holding and fits(noted):
                summary = noted
            elif fits(quoted):
                summary = quoted
            else:
                summary = _without_room_for(statement.quoted, summary)
                continue
        summary = replace(summary, watched=_in_order(said, *summary.watched, statement))
    return summary


def capped(notes: Sequence[str], fits: Fits, summary: Summary) -> Summary:
    """Add as many of the notes as fit, newest first."""
    for note in reversed(notes):
        longer = replace(summary, notes=_in_order(notes, *summary.notes, note))
        summary = longer if fits(longer) else _without_room_for(note, summary)
    return summary


def _without_room_for(text: str, summary: Summary) -> Summary:
    return replace(summary, dropped=(*summary.dropped, Dropped(text, OVER_CAP)))


def _notes_holding(statement: Statement, notes: Sequence[str]) -> list[str]:
    """One note that has the whole statement, or else two in a row that do."""
    near = [i for i, note in enumerate(notes) if statement.points & stems(note)]
    alone = [notes[i : i + 1] for i in near]
    with_next = [notes[i : i + 2] for i in near]
    with_last = [notes[max(0, i - 1) : i + 1] for i in near]
    for some in alone + with_next + with_last:
        if statement.survives_in(" ".join(some)):
            return list(some)
    return []


def _in_order(order: Sequence[T], *chosen: T) -> tuple[T, ...]:
    wanted = set(chosen)
    return tuple(item for item in order if item in wanted)
