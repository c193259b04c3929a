"""What the app needs from a database: keys, each holding named fields of text."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Protocol

from memory.errors import LabError, Unavailable
from memory.saving.storage.announcing import KeyNews

VERSION = 1
# By key, then by field. None deletes the field.
Changes = Mapping[str, Mapping[str, str | None]]
# A key, a field, and what it must still hold. None makes no such condition.
Expected = tuple[str, str, str | None] | None


class Conflict(LabError):
    def __init__(self) -> None:
        super().__init__("It was changed somewhere else at the same moment. Try again.")


class Storage(Protocol):
    where: str  # As a student may see it: no path, address or password.
    news: KeyNews

    def listen(self) -> None:
        """From now on, what other processes write is in `news` too. Call it once."""

    def get(self, key: str, field: str) -> str | None: ...

    def read(self, key: str) -> dict[str, str]: ...

    def write(
        self, changes: Changes, *, drop: Iterable[str] = (), expect: Expected = None
    ) -> None:
        """Drop the keys and then make the changes, all or nothing.

        Raises Conflict unless `expect` holds.
        """

    def add(self, key: str, field: str, amount: int) -> int:
        """Add to a counter in one step, and return its new value."""

    def keys_like(self, prefix: str) -> list[str]: ...

    def scrub(self) -> None:
        """Start to remove what was deleted from the database's own logs."""

    def purge(self) -> str:
        """As `scrub`, but thorough and slower. It raises Unavailable if it must wait.

        Returns the name of any file that is out of its reach.
        """


def check_version(found: int) -> None:
    if found > VERSION:
        ours = f"this Memory Lab reads up to {VERSION}. Update Memory Lab."
        raise Unavailable(f"The saved data has format {found}, and {ours}")


def made_once(storage: Storage, key: str, field: str, new: str) -> str:
    """The stored value. If there is none, `new` is stored. In a race, one wins."""
    while (value := storage.get(key, field)) is None:
        with suppress(Conflict):
            storage.write({key: {field: new}}, expect=(key, field, None))
    return value
