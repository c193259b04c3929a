"""A lane's box: the parts of its request, each in the row of the turn that it came from.

Every word in it comes from the `Context`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from memory.context import Block, Source
from memory.extras import extras_of
from memory.short_term.chosen import strategy_of
from memory.short_term.summary import Summary
from memory.text.turn_names import name_runs, name_turns
from memory.text.words import counted
from memory.transcript import Turn
from pages.panels.markup import button, chip, hint, joined, tag, text
from pages.picture import folding
from pages.picture.rows import TOP_ROW, Grid, Row, cell, window_of
from pages.picture.shown import Shown

TURNS_NAMED = 3
NOTE_LINES = 3  # A folded note shows this many.
# Such a note lies over the rows of the turns that it stands in for.
STANDS_IN = ("summary", "compacted", "retrieved")
_TITLES: dict[Source, str] = {
    "instructions": "Instructions",
    "facts": "Saved facts",
    "notes": "Your strategy's notes",
}


@dataclass(frozen=True)
class Box:
    shown: Shown
    grid: Grid
    column: int
    phrase: str
    has_controls: bool

    def top(self) -> str:
        """The instructions and the facts. They stay in sight while the turns scroll."""
        later = (*STANDS_IN, "question")
        notes = [self._note(x) for x in self._blocks if x.source not in later]
        return tag(f"box top {self._kind}", *notes)

    def rows(self) -> str:
        area = f"grid-area: 1 / {self.column} / {self.grid.question_row + 1}"
        frame = tag(f"box rest {self._kind}", style=area)
        parts = [self._stand_ins(), *self._turns(), self._edge(), self._question()]
        classes = f"request {self.shown.settings.strategy}"
        return tag(classes, frame, *parts, data_key=f"lane {self.column}")

    @property
    def _kind(self) -> str:
        return "refused" if self.shown.excess else ""

    # The system message.

    def _stand_ins(self) -> str:
        blocks = [block for block in self._blocks if block.source in STANDS_IN]
        if not (blocks or self.shown.summarizes_first):
            return ""
        rows = [row.number for row in self.grid.rows if self._is_covered(row)]
        span = f"{min(rows)} / {max(rows) + 1}" if rows else TOP_ROW
        room = max(NOTE_LINES, 2 * len(rows) - 1)  # A row has two lines.
        notes = (self._note(block, *self._caption(block), room) for block in blocks)
        return self._cell("summary", "stack", span, *notes, self._still_to_come())

    def _note(
        self, block: Block, title: str = "", aside: str = "", room: int = NOTE_LINES
    ) -> str:
        title = title or _TITLES.get(block.source, block.label.capitalize())
        heading, *lines = block.text.split("\n")
        if block.source == "instructions":
            heading, lines = block.text, []
        drawn = [tag("line note", text(line, self.phrase), " ") for line in lines]
        # The phrase takes the place of other lines, so that it is not pushed out of view.
        by_rank = sorted(range(len(drawn)), key=lambda n: "<mark>" not in drawn[n])
        kept = by_rank[: room + (len(drawn) == room + 1)]
        drawn = [x if n in kept else tag("whole", x) for n, x in enumerate(drawn)]
        hidden = len(drawn) - len(kept)
        inner = tag(
            "in-view",
            tag("caption", aside or _size(block.tokens), tag("title", text(title))),
            tag("whole words", text(heading, self.phrase)),
            tag("lines", *drawn),
            tag("brief hint", f"and {hidden:,} more") if hidden else "",
        )
        return tag(f"sent {block.source}", inner, title=block.why, **folding.OPENS)

    def _caption(self, block: Block) -> tuple[str, str]:
        """A summary says what it saved, and opens on the call that made it."""
        request = self.shown.request
        if block.source == "retrieved":
            return self._retrieved_from(), ""
        if not request.summarized:
            return "Your own notes", ""
        replaced = self.shown.chat.history.transcript[: request.summarized]
        before = sum(map(request.counter.turn, replaced))
        saving = text(f"{before:,} → {block.tokens:,} tokens")

        versions = reversed(self.shown.chat.history.summaries)
        own = next((x for x in versions if x.text == block.text), Summary())
        if own.is_edited:
            saving += " · edited"
        elif own.call and self.has_controls:
            saving += " · " + button(
                "see the call", "inspect", own.call.id, kind="link"
            )
        title = f"Summary of {name_turns(1, request.summarized)}"
        return title, tag("size saving", saving)

    def _retrieved_from(self) -> str:
        found = sorted(
            {hit.turn_id for hit in extras_of(self.shown.request).hits if hit.sent}
        )
        named = name_runs(found) if len(found) <= TURNS_NAMED else f"{len(found)} turns"
        return f"Retrieved from {named}" if found else "Retrieved"

    def _still_to_come(self) -> str:
        if not self.shown.summarizes_first:
            return ""
        waiting = self.shown.request.turns_from("waiting")
        name = name_turns(waiting[0].id, waiting[-1].id).capitalize()
        return tag("gap summary", f"{name} will be summarized first, in one more call")

    def _is_covered(self, row: Row) -> bool:
        request = self.shown.request
        if row.first in self._sent:
            return self._sources[row.first] == "waiting" and self.shown.summarizes_first
        has_retrieved = any(note.source == "retrieved" for note in request.notes)
        return has_retrieved or row.first <= request.summarized

    # The past turns, and the question.

    def _turns(self) -> Iterator[str]:
        for row in self.grid.rows:
            if self._is_covered(row):
                continue
            if row.first in self._sent:
                yield self._sent_turns(row)
            else:
                yield self._unsent_turns(row)

    def _sent_turns(self, row: Row) -> str:
        request, source = self.shown.request, self._sources[row.first]
        turns = [self._sent[turn.id] for turn in row.turns]
        marks = [chip("waiting for the summary", "waiting")] * (source == "waiting")
        if row.first <= request.summarized:
            marks.append(chip("also in the summary", "summary"))
        inner = self._messages(turns[0])
        if turns[1:]:
            title = tag("title", f"{row.name}, word for word")
            inner = title + folding.several(turns, self._messages, self.phrase)
        return self._cell(
            f"turn {row.first}",
            f"sent {source}",
            row.number,
            _size(sum(map(request.counter.turn, turns)), *marks),
            inner,
            data_row=row.first,
            data_into=f"{self.column} summary",  # It is seen to move there.
            **folding.OPENS,
        )

    def _messages(self, turn: Turn) -> str:
        return joined(
            folding.line(x.role, folding.speaker_of(turn, x), x.text, self.phrase)
            for x in turn.sent
        )

    def _unsent_turns(self, row: Row) -> str:
        verb = "are" if row.turns[1:] else "is"
        is_by_age = self.shown.settings.strategy in ("trim", "summarize")
        why = "too old to send" if is_by_age else "not sent"
        said = tag("on-a-phone", text(row.turns[0].question[:80], self.phrase))
        words = f"✕ {row.name} {verb} {why}"
        return self._cell(f"no turn {row.first}", "gap", row.number, words, said)

    def _edge(self) -> str:
        """On Compare, a lane may have another window than the one that is drawn."""
        if not strategy_of(self.shown.settings).has_window:
            return ""
        own = window_of(self.shown)
        words = "" if own == self.grid.window else hint(f"Its own window is {own}")
        return self._cell("edge", "edge-line", self.grid.edge_row, words)

    def _question(self) -> str:
        block = next(block for block in self._blocks if block.source == "question")
        words = folding.line("user", "User", block.text, self.phrase)
        return self._cell(
            f"turn {self.shown.turn_id}",
            "sent question",
            self.grid.question_row,
            _size(block.tokens),
            words if block.text else hint("Your next message goes here."),
            data_row="question",
            **folding.OPENS,
        )

    def _cell(
        self, key: str, classes: str, row: object, *inner: str, **more: object
    ) -> str:
        return cell(f"{self.column} {key}", classes, self.column, row, *inner, **more)

    @cached_property
    def _blocks(self) -> list[Block]:
        """All but the past turns."""
        return replace(self.shown.request, spans=()).blocks()

    @cached_property
    def _sent(self) -> dict[int, Turn]:
        spans = self.shown.request.spans
        return {turn.id: turn for span in spans for turn in span.turns}

    @cached_property
    def _sources(self) -> dict[int, Source]:
        return self.shown.request.source_by_turn()


def _size(tokens: int, *marks: str) -> str:
    return tag("size", *marks, f" {tokens:,}", title=counted(tokens, "token"))
