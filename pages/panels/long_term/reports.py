"""What the editor says below its box: what changed in the store, and what went wrong."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from memory.errors import LabError
from memory.history import History
from memory.long_term.facts import Facts, as_text, stamp, utc_now
from memory.long_term.file.editing import Changes
from memory.long_term.file.loose_json import JsonError
from memory.long_term.learning import Edit
from memory.runtime.drafts import Draft, Drafts
from memory.runtime.workspace import Workspace
from pages.panels.long_term import drafts
from pages.panels.long_term.drafts import View
from pages.panels.markup import (
    alert,
    caution,
    difference,
    hint,
    joined,
    message,
    tag,
    text,
)
from pages.picture.learned import before_and_after
from pages.shell import state

CHANGES_SHOWN = 5


@dataclass
class LastAction:
    """What this tab last did to the store."""

    report: str = ""
    # The facts and the turn that the report is about. It goes when either changes.
    about: tuple[Facts, int] = ((), 0)
    made: list[Facts] = field(default_factory=list)  # The states that it may undo.
    has_warnings: bool = False  # The last save had a conflict.
    warned_of: Facts | None = None
    refused: object = None  # An uploaded file, as it was put in the editor.

    def is_news(self, workspace: Workspace) -> bool:
        return self.about == _moment(workspace)

    def tell(self, workspace: Workspace, markup: str, changes: Changes) -> None:
        shown, more = changes[:CHANGES_SHOWN], len(changes) - CHANGES_SHOWN
        if more > 0:
            shown.append(("kept", f"and {more:,} more"))
        self.report, self.warned_of = markup + difference(shown), None
        self.about = _moment(workspace)

    def saved(
        self, workspace: Workspace, changes: Changes, tidied: Sequence[str], note: str
    ) -> None:
        words = "Saved. The next request uses it." if changes else "Nothing changed."
        words += f" Tidied: {', '.join(tidied)}." if tidied else ""
        conflicts = [note, *(line for kind, line in changes if kind == "conflict")]
        warnings = joined(map(caution, conflicts[: CHANGES_SHOWN + 1]))
        self.has_warnings = bool(warnings)
        others = [change for change in changes if change[0] != "conflict"]
        self.tell(workspace, warnings + message(words), others)
        if any(kind != "kept" for kind, _ in changes):
            self.made = [*self.made[-20:], workspace.store.load()]


def last_action() -> LastAction:
    state.remember("editor", last := state.recall("editor", LastAction()))
    return last


def save(typed: Drafts, workspace: Workspace, last: LastAction, view: View) -> None:
    """If it is refused, the draft stays and has the error."""
    name = drafts.name_of(workspace, view)
    if not (draft := typed.get(name)):  # The second half of a double click.
        return
    if not draft.changed and last.is_news(workspace) and not draft.error:
        return
    try:
        changes, tidied = drafts.save(draft, workspace.store)
    except LabError as error:
        draft.error = error
        return
    last.saved(workspace, changes, tidied, draft.remark)
    typed.replace(name)


def _moment(workspace: Workspace) -> tuple[Facts, int]:
    turns = workspace.chat.conversation.history.transcript
    try:
        return workspace.store.load(), len(turns) + 1
    except LabError:
        return (), -1


def last_turn(history: History, facts: Facts) -> list[Edit]:
    """The edits of the chat's last turn that still stand."""
    stamps = {fact.timestamp for fact in facts}
    made = [edit for each in history.exchanges[-1:] for edit in each.learned.edits]
    return [e for e in made if e.proposal.retracts or e.fact.timestamp in stamps]


def of_last_turn(edits: list[Edit]) -> str:
    changes = before_and_after(edits, lambda fact: fact.line)
    return hint("The last turn changed:") + changes if edits else ""


def lines_of(edits: list[Edit], draft: Draft) -> list[int]:
    """Where their values are in the editor, until something is typed there."""
    if draft.changed or not (edits and isinstance(draft.content, str)):
        return []
    values = [json.dumps(edit.fact.value, ensure_ascii=False) for edit in edits]
    numbered = enumerate(draft.content.split("\n"), 1)
    return [n for n, line in numbered if any(value in line for value in values)]


def status(draft: Draft, report: str) -> str:
    if error := draft.error:
        report = alert(f"{error} The file is unchanged.")
        if isinstance(error, JsonError):
            report += tag("raw pointer", text(error.pointer), name="pre")
    elif draft.changed:
        report += hint("Not saved yet.")
    return caution(draft.remark) + report


def earlier_values(facts: Facts) -> str:
    lines = []
    for fact in facts:
        if earlier := [as_text(old.value) for old in fact.history]:
            lines.append(f"{fact.key} was {', then '.join(earlier)}")
        if fact.expires:
            is_current = fact.is_current(utc_now())
            tense = "expires" if is_current else "is not sent: it expired"
            lines.append(f"{fact.line} {tense} {stamp(fact.expires)}")
    return joined(hint(f"History: {line}") for line in lines[-20:])
