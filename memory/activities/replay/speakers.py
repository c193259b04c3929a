"""Which labels in pasted text are the two speakers.

A message has lines that only look like labels, as "Model: ThinkPad" does, and a reply
may hold a whole dialogue. So the speakers are the two labels that take turns. It is a
guess, which Replay shows and lets you correct.
"""

from collections import Counter
from difflib import get_close_matches
from itertools import groupby

from memory.activities.replay.recording import Side

_APPS = ("chatgpt", "claude", "gemini", "copilot")
# These are seldom anything but a speaker.
SURE: dict[str, Side] = {
    **dict.fromkeys(("user", "human", "you said"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", *_APPS), "assistant"),
    **dict.fromkeys((f"{app} said" for app in _APPS), "assistant"),
}
KNOWN: dict[str, Side] = SURE | {
    **dict.fromkeys(("you", "me", "customer", "client", "caller", "visitor"), "user"),
    **dict.fromkeys(("model", "agent", "support", "operator", "chatbot"), "assistant"),
}
MAX_LABELS = 12  # Only so many of the commonest are tried, and shown.
ALIKE_FROM = 0.75


def guess(labels: list[str]) -> dict[str, Side]:
    """`labels` are in lower case, one for each line that has one.

    >>> guess(["user", "model", "assistant", "user", "asistant"])
    {'user': 'user', 'assistant': 'assistant', 'asistant': 'assistant'}
    """
    counts = Counter(labels)
    sides = _two_speakers(labels, counts)
    unusual = [x for x in counts if x not in sides and (x in KNOWN or _alike(x, sides))]
    for label in unusual[:MAX_LABELS]:
        side = KNOWN.get(label) or sides[_alike(label, sides)]
        if _fills_gaps(label, side, labels, sides) or _takes_over(label, labels, sides):
            sides[label] = side
    return sides


def _two_speakers(labels: list[str], counts: Counter[str]) -> dict[str, Side]:
    known = [label for label in counts if label in KNOWN]
    repeated = [x for x, count in counts.most_common(MAX_LABELS) if count > 1]
    if not known:  # Two names, then. The first takes the user's side.
        names = [label for label in counts if label in repeated]
        others = [x for x in names[1:] if _changes(labels, names[0], x) > 2]
        best = max(others, key=lambda x: _changes(labels, names[0], x), default="")
        return {names[0]: "user", best: "assistant"} if best else {}
    # A heading may have a line such as "Model: GPT-5", before anyone speaks.
    likely = [x for x in known if x in SURE or counts[x] > 1]
    first = (likely or known)[0]
    other: Side = "assistant" if KNOWN[first] == "user" else "user"
    partners = [label for label in known if KNOWN[label] == other] + [
        x for x in repeated if x not in KNOWN and _changes(labels, first, x) > 2
    ]

    def merit(label: str) -> tuple[int, bool]:
        """A likely label counts double. Of equals, a sure one wins, then the first."""
        return _changes(labels, first, label) * (1 + (label in likely)), label in SURE

    partner = max(partners, key=merit, default="")
    return {first: KNOWN[first]} | ({partner: other} if partner else {})


def _changes(labels: list[str], one: str, other: str) -> int:
    """How often the speaker would change, if these two were the speakers."""
    return sum(1 for _ in groupby(x for x in labels if x in (one, other))) - 1


def _alike(label: str, sides: dict[str, Side]) -> str:
    """The speaker of whom this may be a typing mistake."""
    return "".join(get_close_matches(label, sides, 1, ALIKE_FROM))


def _fills_gaps(
    label: str, side: Side, labels: list[str], sides: dict[str, Side]
) -> bool:
    """Whether it always stands where that side's message would otherwise be missing."""
    spoken = (sides.get(x) for x in labels if x in sides or x == label)
    # As a rule, the user speaks first and the assistant last.
    order = ["assistant", *spoken, "user"]
    places = (i for i, each in enumerate(order) if each is None)
    return all(order[i - 1] == order[i + 1] not in (side, None) for i in places)


def _takes_over(label: str, labels: list[str], sides: dict[str, Side]) -> bool:
    """Two chats may be pasted one after the other, each with its own labels."""
    first = labels.index(label)
    before, after = (
        [sides[x] for x in part if x in sides]
        for part in (labels[:first], labels[first:])
    )
    return label in SURE and SURE[label] not in before[-1:] + after
