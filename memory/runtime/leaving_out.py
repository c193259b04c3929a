"""The parts of a request that come from the past, and the request without some of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memory.context import Context, Source
from memory.extras import extras_of, with_extras
from memory.text.turn_names import name_runs
from memory.transcript import Turn

_NAMES: dict[Source, str] = {
    "facts": "the saved facts",
    "retrieved": "the retrieved messages",
    "compacted": "the compacted item",
}


@dataclass(frozen=True)
class Part:
    """Some whole turns, since user and assistant must alternate, or else a note."""

    source: Source
    text: str
    turn_ids: tuple[int, ...] = ()

    @classmethod
    def of_turns(cls, source: Source, turns: Sequence[Turn]) -> "Part":
        text = "\n".join(message.text for turn in turns for message in turn.sent)
        return cls(source, text, tuple(turn.id for turn in turns))

    @property
    def key(self) -> str:
        """For a program: "turn 3", "summary", "facts"."""
        return name_runs(self.turn_ids) or self.source

    @property
    def name(self) -> str:
        return name_runs(self.turn_ids) or _NAMES.get(self.source, f"the {self.source}")


def parts_of(request: Context) -> list[Part]:
    """All but the instructions and the question, in the order in which they are sent."""
    notes = (note for note in request.notes if note.source != "instructions")
    parts = [Part(note.source, note.text) for note in notes]
    if sealed := extras_of(request).sealed:
        parts.append(Part("compacted", sealed.items))
    for span in request.spans:
        parts += [Part.of_turns(span.source, [turn]) for turn in span.turns]
    return parts


def without(request: Context, parts: Sequence[Part]) -> Context:
    sources = {part.source for part in parts if not part.turn_ids}
    turn_ids = {id for part in parts for id in part.turn_ids}

    notes = tuple(note for note in request.notes if note.source not in sources)
    smaller = with_extras(
        replace(request, notes=notes, spans=()),
        hits=() if "retrieved" in sources else extras_of(request).hits,
        sealed=None if "compacted" in sources else extras_of(request).sealed,
    )
    for span in request.spans:
        others = [turn for turn in span.turns if turn.id not in turn_ids]
        smaller = smaller.with_turns(span.source, others, span.why)
    return smaller
