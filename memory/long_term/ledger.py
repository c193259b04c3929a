"""The record of what a session has changed in the store, whatever made each change.

Close, Take back and their notices all read this one record, so none of them guesses.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from memory.long_term.facts import Fact, Facts


@dataclass(frozen=True)
class Change:
    """What became of one record. With no `before` it was added."""

    before: Fact | None
    after: Fact | None
    # The id of what was learned from a message, if the change came from one or from a
    # button beside it.
    cause: str = field(default="", metadata={"ours": True})
    is_forgetting: bool = False  # The user asked for that, so Close never reverses it.

    @property
    def fact(self) -> Fact:
        fact = self.after or self.before
        assert fact
        return fact


Changes = tuple[Change, ...]


@dataclass
class Ledger:
    """
    >>> from memory.long_term.facts import corrected, new_fact, utc_now
    >>> ghent, porto = (new_fact("city", x, "", utc_now()) for x in ("Ghent", "Porto"))
    >>> moved, ledger = (corrected(ghent, porto),), Ledger()
    >>> ledger.note((ghent,), moved)
    >>> reverted(moved, ledger.standing(moved)) == (ghent,)
    True
    """

    changes: Changes = ()

    def note(
        self, before: Facts, after: Facts, cause: str = "", forgetting: Facts = ()
    ) -> None:
        forgotten = {fact.id for fact in forgetting}
        new = [
            replace(change, cause=cause, is_forgetting=change.fact.id in forgotten)
            for change in _differences(before, after)
        ]
        by_record, cancelled = _by_record(self.changes), set[int]()
        for change in new:
            # A record that is back as it once was has not changed since then.
            if run := _reversed_by(change, by_record[change.fact.id]):
                cancelled.update(map(id, (*run, change)))
        self.changes = tuple(x for x in (*self.changes, *new) if id(x) not in cancelled)
        if not cause:  # Nothing can take this back.
            self._drop(forgotten)

    def standing(self, facts: Facts, causes: Collection[str] | None = None) -> Changes:
        """For each record, all its changes as one, unless another hand has changed it."""
        wanted = (x for x in self.changes if causes is None or x.cause in causes)
        now = {fact.id: fact for fact in facts}
        merged = map(_as_one, _by_record(wanted).values())
        return tuple(x for x in merged if _are_alike(x.after, now.get(x.fact.id)))

    def drop_forgotten(self) -> None:
        """For when no turn is left to take back."""
        self._drop({each.fact.id for each in self.changes if each.is_forgetting})

    def _drop(self, ids: set[str]) -> None:
        self.changes = tuple(each for each in self.changes if each.fact.id not in ids)


def reverted(facts: Facts, changes: Iterable[Change]) -> Facts:
    by_id: dict[str, Fact | None] = {fact.id: fact for fact in facts}
    by_id |= {change.fact.id: change.before for change in changes}
    return tuple(filter(None, by_id.values()))


def _differences(before: Facts, after: Facts) -> list[Change]:
    was, now = ({fact.id: fact for fact in facts} for facts in (before, after))
    changes = (Change(was.get(id), now.get(id)) for id in was | now)
    return [change for change in changes if change.before != change.after]


def _by_record(changes: Iterable[Change]) -> defaultdict[str, list[Change]]:
    """Each record's changes since it was last changed outside this session."""
    runs = defaultdict[str, list[Change]](list)
    for change in changes:
        run = runs[change.fact.id]
        if run and not _are_alike(run[-1].after, change.before):
            run.clear()
        run.append(change)
    return runs


def _reversed_by(change: Change, run: list[Change]) -> list[Change]:
    if change.is_forgetting or not (run and _are_alike(run[-1].after, change.before)):
        return []
    starts = [i for i, earlier in enumerate(run) if earlier.before == change.after]
    return run[starts[-1] :] if starts else []


def _as_one(run: list[Change]) -> Change:
    first, last = run[0], run[-1]
    if last.is_forgetting and not first.before:
        return last
    return replace(last, before=first.before)


def _are_alike(one: Fact | None, other: Fact | None) -> bool:
    if not (one and other):
        return one is other
    names = ("key", "value", "timestamp", "expires")
    return all(getattr(one, name) == getattr(other, name) for name in names)
