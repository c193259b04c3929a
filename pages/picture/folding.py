"""Text that is folded to a line, until its row is clicked."""

from collections.abc import Callable, Sequence

from memory.imported import ImportedMessage
from memory.text.words import counted, phrase_pattern
from memory.transcript import Message, Turn
from pages.panels.markup import hint, tag, text

BRIEF_CHARACTERS, LEAD_CHARACTERS = 200, 45
MAX_TURNS_A_ROW = 30
OPENS = {"tabindex": "0", "data_folds": ""}  # For a cell that a click unfolds.


def line(role: str, speaker: str, words: str, phrase: str, whole: str = "") -> str:
    """`whole` is the markup of the unfolded text, if that is not just the words."""
    brief = tag("brief", text(_excerpt(words, phrase), phrase), name="span")
    whole = whole or tag("words", text(words, phrase), name="span")
    who = tag("who", text(f"{speaker}: "), name="span") if speaker else ""
    return tag(f"line {role}", who, brief, tag("whole", whole, name="span"))


def speaker_of(turn: Turn, message: Message) -> str:
    """An imported message has its speaker's name in its text."""
    return (
        ""
        if ImportedMessage.of(turn.messages[0]).speaker
        else message.role.capitalize()
    )


def several(turns: Sequence[Turn], draw: Callable[[Turn], str], phrase: str) -> str:
    """Folded, a row of several turns shows how they begin."""
    left_out = len(turns[:-MAX_TURNS_A_ROW])
    more = hint(f"{counted(left_out, 'older turn')} in this row are not drawn here.")
    starts = " · ".join(turn.question[:BRIEF_CHARACTERS] for turn in turns[:4])
    brief = tag("line brief starts", text(" ".join(starts.split()), phrase))
    drawn = map(draw, turns[-MAX_TURNS_A_ROW:])
    return brief + tag("whole", more if left_out else "", *drawn)


def _excerpt(words: str, phrase: str) -> str:
    """The start of the text, or else the place where it has the phrase."""
    found = phrase_pattern(phrase).search(words) if phrase else None
    start = 0
    if found and found.start() > LEAD_CHARACTERS:
        earliest = found.start() - LEAD_CHARACTERS // 2
        start = words.find(" ", earliest, found.start()) + 1 or earliest
    end = found.end() + LEAD_CHARACTERS if found else BRIEF_CHARACTERS
    lead, tail = "…" if start else "", "…" if words[end : end + 1] else ""
    return lead + " ".join(words[start:end].split()) + tail
