"""A small model that always takes the likeliest word falls into ruts.

These are the two ways out of them.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from memory.context import Context
from memory.text.words import keywords

Pieces = Generator[str, None, None]
OPENING_WORDS = 4
MAX_RESTARTS = 2


def used_openings(context: Context) -> list[str]:
    """How the replies in this request begin.

    Any that could be the right answer again is left out: one on the question's topic, a
    short one, a yes or a no. Kept from those, the model might refuse or say the
    opposite.
    """
    if context.purpose != "reply" or context.attachment or context.opening:
        return []
    topic = set(keywords(context.question))
    used = set[str]()
    allowed = set[str]()
    for turn in (turn for span in context.spans for turn in span.turns):
        start = turn.reply.split()[: OPENING_WORDS + 1]
        if len(start) > OPENING_WORDS and start[0].strip(",.!").lower() not in (
            "yes",
            "no",
        ):
            on_topic = turn.question == context.question or topic.intersection(
                keywords(turn.reply)
            )
            (allowed if on_topic else used).add(" ".join(start[:-1]))
    return sorted(used - allowed)


def with_a_new_opening(
    generate: Callable[[Sequence[str]], Pieces], used: Sequence[str]
) -> Pieces:
    """Once it begins as an earlier reply did, it copies the rest, whatever was asked.

    So have it begin again.

    `generate` takes the tokens that it may not write. A penalty on all repeats would be
    simpler, but it would also garble the names and codes that the model is asked to
    give back.
    """
    banned: list[str] = []
    while len(banned) < MAX_RESTARTS:
        held: list[str] = []
        with closing(generate(banned)) as pieces:
            for piece in pieces:
                held += [piece] if piece else []
                text = "".join(held).lstrip()
                if text.startswith(tuple(used)):
                    break
                if not any(opening.startswith(text) for opening in used):
                    yield from held
                    yield from pieces
                    return
                yield ""  # Nothing to show yet, but a chance to stop.
            else:
                yield from held
                return
        banned.append(held[0])
    yield from generate(banned)


def until_repeat(opening: str, pieces: Pieces) -> Pieces:
    """Once it repeats a line it will repeat it for ever, so stop there."""
    text = opening
    with closing(pieces):
        for piece in pieces:
            text += piece
            *earlier, last = [
                line for line in text.split("\n")[:-1] if line.strip()
            ] or [""]
            if "\n" in piece and len(last.split()) > 3 and last in earlier:
                return
            yield piece
