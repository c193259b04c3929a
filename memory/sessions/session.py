"""The session that is open: it writes down each change, and notices when another process has written."""

from dataclasses import replace

from memory.sessions.journal import Journal, Threads
from memory.sessions.shelf import Head, Shelf, count_turns, tidy_name
from memory.storage.storage import Conflict


class Session:
    def __init__(self, shelf: Shelf, head: Head | None = None, journal: Journal | None = None) -> None:
        self.shelf, self.head, self._journal = shelf, head or shelf.new_head(), journal or Journal()

    @classmethod
    def resume(cls, shelf: Shelf, id: str) -> tuple["Session", Threads]:
        """Rebuild it from storage. No model is called."""
        head, threads, fields = shelf.load(id)
        if head.checkpoint_of:
            return cls(shelf, shelf.new_head(f"From {head.name}")), threads
        return cls(shelf, head, Journal(threads, fields)), threads

    @property
    def unsaved(self) -> bool:
        return bool(self._journal.unsaved)

    def has_new_turns(self, threads: Threads) -> bool:
        return count_turns(threads) > self.head.turns

    def save(self, threads: Threads, *, touch: bool = False) -> None:
        """If this raises, nothing is lost: the changes are written with the next ones."""
        self._journal.record(threads)
        if not (self.unsaved or touch):
            return
        changes, shelf = self._journal.unsaved, self.shelf
        try:
            new = replace(self.head.describing(threads), used=shelf.now())
            self.head = shelf.write(self.head, new, changes)
        except Conflict:
            if not self.has_new_turns(threads):  # Ours is only out of date, and may hold what was erased.
                raise
            # Another process wrote first. Neither overwrites the other: ours goes on as a copy.
            name = f"{self.head.name or 'Session'} (copy)" if shelf.head(self.head.id) else self.head.name
            self.head, self._journal = shelf.new_head(name), Journal()
            self.save(threads)
            return
        self._journal.unsaved = {}
        if None in changes.values():
            shelf.storage.scrub()

    def rename(self, name: str, threads: Threads) -> None:
        self.save(threads)
        self.head = self.shelf.write(self.head, replace(self.head, name=tidy_name(name)), {})
