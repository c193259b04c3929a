"""The handoff in words, for the /close and /keep commands."""

import re

from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import Candidate
from memory.long_term.store import Snapshot
from memory.saving import handoff

UNKEPT = (
    "A fact that is not kept is erased from the outcome too. If it replaced an older "
    "value, that comes back. If you keep nothing, the store is as the session found it."
)


def describe_offer(candidates: tuple[Candidate, ...]) -> str:
    lines = ["What should outlive this session?"]
    for number, candidate in enumerate(candidates, 1):
        remark = (
            " Already stored." if candidate.stored else f" {candidate.doubt}".rstrip()
        )
        lines.append(
            f"{number}. {handoff.describe(candidate.edit)}\n   From "
            f"{candidate.source}.{remark}"
        )
    how = (
        "Type /keep and the numbers, or all, outcome or none. The rest is discarded, "
        "with the transcript."
    )
    return "\n".join([*lines, how, UNKEPT])


def chosen_by(chat: Conversation, words: str) -> set[int]:
    """The places in the offer that "/keep 1 3" means."""
    if not (offered := chat.history.handoff):
        raise LabError("Nothing is on offer. Type /close first.")
    places = range(len(offered))
    named = {"all": set(places), "none": set[int](), "outcome": {places[-1]}}
    named |= {str(place + 1): {place} for place in places}
    parts = re.findall(r"[^\s,]+", words.lower())
    if not parts or any(part not in named for part in parts):
        raise LabError(
            "Say what to keep: all, outcome, none, or numbers from 1 to "
            f"{len(offered)}."
        )
    chosen = set[int]().union(*(named[part] for part in parts))
    if chosen and isinstance(chat.store, Snapshot):
        raise LabError(
            "This chat has no memory file to keep it in. Start it with --memory FILE, "
            "or /keep none."
        )
    return chosen


def describe_kept(kept: list[str]) -> str:
    return "The session is closed, and its transcript is discarded. " + (
        f"Kept: {'; '.join(kept).removesuffix('.')}."
        if kept
        else "Nothing from it was kept."
    )
