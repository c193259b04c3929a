"""What the last turn of the chat did to the store."""

import json

from memory.history import History
from memory.long_term.facts import Facts
from memory.long_term.learning import Edit
from memory.runtime.drafts import Draft
from pages.panels.markup import difference, hint


def edits(history: History, facts: Facts) -> list[Edit]:
    """Those that still stand."""
    stamps = {fact.timestamp for fact in facts}
    made = [edit for each in history.exchanges[-1:] for edit in each.learned.edits]
    return [e for e in made if e.proposal.retracts or e.fact.timestamp in stamps]


def report(edits: list[Edit]) -> str:
    changes = []
    for edit in edits:
        changes += [("removed", edit.before.line)] if edit.before else []
        changes += [] if edit.proposal.retracts else [("added", edit.fact.line)]
    return hint("The last turn changed:") + difference(changes) if edits else ""


def lines(edits: list[Edit], draft: Draft) -> list[int]:
    """Where their values are in the editor, until something is typed there."""
    if draft.changed or not (edits and isinstance(draft.content, str)):
        return []
    values = [json.dumps(edit.fact.value, ensure_ascii=False) for edit in edits]
    numbered = enumerate(draft.content.split("\n"), 1)
    return [n for n, line in numbered if any(value in line for value in values)]
