"""What a change of settings took out of the next request, or put in."""

from memory.context import Context
from memory.transcript import name_runs


def only_in(this: Context, other: Context) -> list[str]:
    """The names of the parts that `this` sends and `other` does not."""
    theirs = {note.text for note in other.notes}
    notes = [
        note.label
        for note in this.notes
        if note.text not in theirs and note.source != "retrieved"  # Named as turns.
    ]
    turns = sorted(this.source_by_turn().keys() - other.source_by_turn().keys())
    return [*dict.fromkeys(notes), *([name_runs(turns)] if turns else [])]
