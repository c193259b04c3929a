"""The picture, put together: its heads, its rows, and the replies under them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pages.panels.markup import bare, heading, hint, joined, tag
from pages.picture import exact, head, kept
from pages.picture.box import Box
from pages.picture.exact import Form
from pages.picture.following import Followed
from pages.picture.outcome import Outcome
from pages.picture.rows import Grid
from pages.picture.shown import Shown

KEEPS = "What the app keeps"


@dataclass(frozen=True)
class Picture:
    lanes: Sequence[Shown]
    followed: Followed = field(default_factory=Followed)
    remark: str = ""  # It goes above the first turn.
    status: str = ""  # Markup that goes beside the left column's heading.
    has_controls: bool = False
    strategies: Mapping[str, str] = field(default_factory=dict)  # For a lane's menu.
    form: Form | None = None  # With one, each box is the exact text of its request.

    def body(self, corner: str = "", tools: str = "") -> str:
        """`corner` is the markup of the saved facts, and `tools` go above the boxes."""
        if self.form:
            return self._heads(corner) + tools + self._exact_rows(self.form)
        boxes = [
            Box(shown, self._grid, column, self.followed.phrase, self.has_controls)
            for column, shown in enumerate(self.lanes, 2)
        ]
        return self._heads(corner, *map(Box.top, boxes)) + self._folded_rows(boxes)

    def foot(self, aside: str, outcomes: Sequence[Outcome]) -> str:
        """`aside` is the markup that goes under the left column."""
        return self._columns("replies", tag("beside", aside), *map(str, outcomes))

    def at_rest(
        self, corner: str = "", aside: str = "", *, has_reply: bool = True
    ) -> str:
        """With no controls. It needs no server, so its exact text is folded below it."""
        outcomes = [Outcome.of(shown, self.followed) for shown in self.lanes]
        texts = (exact.blocks(x.request, self.followed.phrase) for x in self.lanes)
        whole = tag("exact-text", bare("summary", "Exact text"), *texts, name="details")
        foot = self.foot(aside, outcomes) if has_reply else ""
        return tag("picture at-rest", self.body(corner), foot, whole)

    @cached_property
    def _grid(self) -> Grid:
        return Grid.of(self.lanes, self.followed.phrase)

    def _heads(self, corner: str, *tops: str) -> str:
        scale, is_live = head.scale_for(self.lanes), self.has_controls
        heads = [
            head.head(shown, number, scale, self.strategies, has_controls=is_live)
            for number, shown in enumerate(self.lanes)
        ]
        left = tag(
            "corner", heading(KEEPS, self.status), corner or hint("The whole chat")
        )
        return self._columns("heads", left, *heads, *tops)

    def _folded_rows(self, boxes: Sequence[Box]) -> str:
        kind = "grid-of-turns" if self._grid.rows else "grid-of-turns empty"
        grid = self._columns(kind, self._kept(), *map(Box.rows, boxes))
        return tag("rows", grid, data_key="folded")

    def _exact_rows(self, form: Form) -> str:
        left = tag("rows", tag("grid-of-turns", self._kept()))
        boxes = []
        for shown in self.lanes:
            sent = exact.in_form(
                form, shown.request, shown.options, self.followed.phrase
            )
            boxes.append(tag(f"box {shown.settings.strategy}", sent, tabindex="0"))
        return self._columns("exact", left, *boxes)

    def _kept(self) -> str:
        cells = kept.cells(self._grid, self.lanes, self.followed.phrase, self.remark)
        return joined(cells) + kept.edge(self._grid, has_controls=self.has_controls)

    def _columns(self, classes: str, *inner: str) -> str:
        count = len(self.lanes)
        return tag(f"columns lanes-{count} {classes}", *inner, style=f"--lanes:{count}")
