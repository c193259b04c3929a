"""What a person has typed and not saved. Every editor keeps its work this way.

A draft remembers what it was based on. So saving it is a three-way merge, which cannot
undo what a reply or another tab did meanwhile.
"""

import itertools
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from memory.errors import LabError
from memory.saving.copies import Copy, in_code
from memory.saving.erasing import Eraser

Rows = list[dict[str, str]]
Content = str | Rows
CODE = "code_"  # The name of a code editor starts with this.
ERASED_MEANWHILE = (
    "An erase ran while you were editing, and put [erased] in this draft too. "
    "The rest of your edit is kept."
)
# From the clock, so that no number means another draft after a restart.
_serials = itertools.count(int(time.time() * 1000))


@dataclass(eq=False)
class Draft:
    base: Any  # The thing itself, as it was when it was shown.
    opened_as: Content
    content: Content
    error: LabError | None = None
    remark: str = ""
    serial: int = field(default_factory=lambda: next(_serials))
    version: int = 0  # The browser's number for what it last told us.

    @property
    def changed(self) -> bool:
        return self.content != self.opened_as


class Drafts:
    """One tab's drafts, by the name of their editor."""

    def __init__(self) -> None:
        self.serial = next(_serials)
        # The last is the present one. The browser may be typing over an earlier one.
        self._shown: dict[str, deque[Draft]] = {}
        self._resets: dict[str, int] = {}
        # The browser may be typing over text that is from before any of these.
        self.erasers: list[Eraser] = []

    @property
    def has_work(self) -> bool:
        return any(shown[-1].changed for shown in self._shown.values())

    def open(self, name: str, base: Any, content: Content) -> Draft:
        """The draft in hand while it has unsaved work, or else one of this content."""
        draft = self.get(name)
        is_current = draft and (draft.base, draft.opened_as) == (base, content)
        if draft and (draft.changed or is_current):
            return draft
        draft = Draft(base, content, content)
        self._shown.setdefault(name, deque(maxlen=20)).append(draft)
        return draft

    def get(self, name: str) -> Draft | None:
        return self._shown[name][-1] if name in self._shown else None

    def receive(
        self,
        name: str,
        serial: int,
        content: Content,
        version: int = 0,
        erases: int = 0,
    ) -> None:
        """The browser says what was typed, over which draft, after how many erases."""
        shown = self._shown.get(name, deque())
        if not (draft := next((each for each in shown if each.serial == serial), None)):
            return
        for eraser in self.erasers[erases:]:
            if _reaches(eraser, name) and (eraser := eraser.afresh()).finds(content):
                content, draft.remark = eraser.clean(content), ERASED_MEANWHILE
        draft.version = version
        if draft.content != content:
            draft.content = content
            shown.remove(draft)
            shown.append(draft)

    def replace(self, name: str, draft: Draft | None = None) -> None:
        """Drop what was typed, in the browser too."""
        self._shown.pop(name, None)
        self._resets[name] = next(_serials)
        if draft:
            self._shown[name] = deque([draft], maxlen=20)

    def resets(self, name: str) -> int:
        return self._resets.get(name, -1)

    def copies(self, eraser: Eraser) -> Iterator[Copy]:
        """`erase` clears them. It is called for every erase, wherever the phrase is."""
        for name, (*_, draft) in self._shown.items():
            if draft.changed and eraser.finds(draft.content):
                copy = Copy("a draft that is open in an editor", lambda: None)
                yield in_code(eraser, copy.erase) if name.startswith(CODE) else copy

    def erase(self, eraser: Eraser) -> None:
        self.erasers.append(eraser.afresh())
        for name, shown in self._shown.items():
            if not _reaches(eraser, name):
                continue
            for draft in shown:
                if draft.changed and eraser.finds(draft.content):
                    draft.remark = ERASED_MEANWHILE
                parts = eraser.clean((draft.base, draft.opened_as, draft.content))
                draft.base, draft.opened_as, draft.content = parts


def _reaches(eraser: Eraser, name: str) -> bool:
    return eraser.in_code or not name.startswith(CODE)


def merge_lines(
    base: Sequence[str], mine: Sequence[str], theirs: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Their lines with my changes made to them, and the conflicts, in which both stay.

    >>> merge_lines(["a", "b"], ["a", "B"], ["a", "b", "c"])
    (['a', 'B', 'c'], [])
    """
    merged, conflicts = list(theirs), []
    at = 0
    for action, i, j, k, m in SequenceMatcher(None, base, mine).get_opcodes():
        still_there = [line for line in base[i:j] if line in merged]
        if action == "equal":
            at = merged.index(still_there[-1]) + 1 if still_there else at
            continue
        if action == "replace" and len(still_there) < j - i:
            conflict = f"“{base[i]}” also changed while you were editing."
            conflicts.append(f"{conflict} Both versions are kept.")
        for line in still_there:
            at = merged.index(line)
            del merged[at]
        added = [line for line in mine[k:m] if line not in merged]
        merged[at:at] = added
        at += len(added)
    return merged, conflicts
