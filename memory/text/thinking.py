"""Some models write their reasoning into the reply, between think tags."""

import re

_OPENINGS = ("<think>", "<thinking>")
_CLOSING = re.compile(r"</think(?:ing)?>")
# Where the chat template wrote the opening tag, only the closing one is in the reply.
_CLOSING_ALONE = re.compile(r"(?m)^</think(?:ing)?>$")


def without_thinking(text: str) -> tuple[str, str]:
    r"""The reply, and the reasoning before it.

    >>> without_thinking("<think>Try 7.</think>\nNo."), without_thinking("Use </think>.")
    (('No.', 'Try 7.'), ('Use </think>.', ''))
    """
    if text.lstrip().startswith(_OPENINGS):
        reasoning, *reply = _CLOSING.split(text.partition(">")[2], maxsplit=1)
        return "".join(reply).lstrip(), reasoning.strip()
    if "<think" not in text and (closing := _CLOSING_ALONE.search(text)):
        return text[closing.end() :].lstrip(), text[: closing.start()].strip()
    return text, ""


def may_be_thinking(so_far: str) -> bool:
    """Whether a reply that is still coming has nothing to show yet."""
    start = so_far.lstrip()
    if start.startswith(_OPENINGS):
        return not without_thinking(so_far)[0]
    return any(opening.startswith(start) for opening in _OPENINGS)
