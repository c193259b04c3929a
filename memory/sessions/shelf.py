"""One user's saved sessions. A session's id says which conversation; a user's id says whose.

session:ID    its head (who, when, what name), and the fields of journal.py
user:ID       the ids of their sessions, and which one is open
"""

import json
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta

import pydantic

from memory.config import Config
from memory.errors import LabError
from memory.long_term.facts import utc_now
from memory.sessions.journal import Threads, from_fields, to_fields
from memory.storage.in_sqlite import SqliteStorage
from memory.storage.storage import Conflict, Storage

MAX_SESSIONS = 200
MAX_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class Lifetime:
    idle: timedelta  # Unused for this long, a session ends. It can still be resumed.
    retention: timedelta  # Unused for this long, it is deleted.


def lifetime_of(config: Config) -> Lifetime:
    return Lifetime(timedelta(minutes=config.idle_minutes), timedelta(hours=config.retention_hours))


@pydantic.dataclasses.dataclass(frozen=True)
class Head:
    """What a list of sessions shows of each. It is stored under these very names."""

    id: str
    user: str
    used: float  # When it last changed, in seconds since 1970.
    name: str = ""
    turns: int = 0
    opening: str = ""  # How it starts, to tell unnamed sessions apart.
    checkpoint_of: str = ""  # A checkpoint never changes. Resuming it makes a new session.
    revision: str = ""  # New on every write, so that two writers notice each other. Empty until it is saved.

    @property
    def title(self) -> str:
        return self.name or self.opening or "Empty session"

    def describing(self, threads: Threads) -> "Head":
        pasts = [thread.history for thread in threads.values()]
        firsts = [turn.question for past in pasts for turn in past.transcript[:1]]
        firsts += [line for past in pasts for line in (*past.task.state, *past.task.scratchpad)]
        return replace(
            self, turns=count_turns(threads), opening=tidy_name(firsts[0][:1000] if firsts else "")
        )

    @property
    def text(self) -> str:
        return json.dumps(asdict(self))


def read_head(storage: Storage, id: str) -> Head | None:
    text = storage.get(f"session:{id}", "head")
    return Head(**json.loads(text)) if text else None


@dataclass(frozen=True)
class Shelf:
    storage: Storage
    user: str
    lifetime: Lifetime
    clock: Callable[[], datetime] = utc_now

    def new_head(self, name: str = "", checkpoint_of: str = "") -> Head:
        return Head(secrets.token_hex(6), self.user, self.now(), tidy_name(name), checkpoint_of=checkpoint_of)

    def head(self, id: str) -> Head | None:
        """None if there is no such session, if it is someone else's, or if its time is up."""
        head = read_head(self.storage, id)
        if head is None or head.user != self.user:
            return None
        if self.unused_for(head) < self.lifetime.retention:
            return head
        self.delete(head.id)
        return None

    def heads(self) -> list[Head]:
        """The last used comes first."""
        ids = [name[8:] for name in self.storage.read(self.key) if name.startswith("session:")]
        return sorted(filter(None, map(self.head, ids)), key=lambda head: -head.used)

    def load(self, id: str) -> tuple[Head, Threads, Mapping[str, str]]:
        fields = self.storage.read(f"session:{id}") if self.head(id) else {}
        if not fields:
            raise LabError("That session is no longer there.")
        return Head(**json.loads(fields["head"])), from_fields(fields), fields

    def write(self, old: Head, new: Head, fields: Mapping[str, str | None], *, whole: bool = False) -> Head:
        """Raises Conflict if the session is no longer as `old` says. With `whole`, no other field is kept."""
        new, key = replace(new, revision=secrets.token_hex(4)), f"session:{new.id}"
        self.storage.write(
            {key: {**fields, "head": new.text}} | ({} if old.revision else {self.key: {key: ""}}),
            drop=[key] if whole else [],
            expect=(key, "head", old.text if old.revision else None),
        )
        return new

    def add(self, threads: Threads, name: str, checkpoint_of: str = "") -> Head:
        if len(self.heads()) >= MAX_SESSIONS:
            raise LabError(f"You have {MAX_SESSIONS} saved sessions, which is the limit. Delete some first.")
        head = self.new_head(name, checkpoint_of)
        return self.write(head, head.describing(threads), to_fields(threads))

    def delete(self, *ids: str) -> None:
        keys = [f"session:{id}" for id in ids if (h := read_head(self.storage, id)) and h.user == self.user]
        self.storage.write({self.key: dict.fromkeys(keys)}, drop=keys)
        self.storage.scrub()

    def discard(self, id: str) -> None:
        """Delete a session with its checkpoints, which hold its transcript too."""
        self.delete(id, *(head.id for head in self.heads() if head.checkpoint_of == id))

    def skip(self, time: timedelta) -> None:
        """The demo clock. To a session, a jump ahead means only that it has gone unused for longer."""
        for head in self.heads():
            with suppress(Conflict):  # It is in use elsewhere, so it is not idle.
                self.write(head, replace(head, used=head.used - time.total_seconds()), {})

    def has_ended(self, head: Head) -> bool:
        return self.unused_for(head) >= self.lifetime.idle

    def unused_for(self, head: Head) -> timedelta:
        return timedelta(seconds=self.now() - head.used)

    def now(self) -> float:
        return self.clock().timestamp()

    def recall(self, name: str) -> str:
        """Something small about the user, such as which session is open."""
        return self.storage.get(self.key, name) or ""

    def remember(self, name: str, value: str) -> None:
        self.storage.write({self.key: {name: value or None}})

    @property
    def key(self) -> str:
        return f"user:{self.user}"


def scratch_shelf(idle: timedelta = timedelta.max) -> Shelf:
    """One that lives in memory, for a lesson."""
    return Shelf(SqliteStorage(None), "lesson", Lifetime(idle, timedelta.max))


def sweep(storage: Storage, lifetime: Lifetime, clock: Callable[[], datetime] = utc_now) -> None:
    """Delete everyone's expired sessions, those of users who never come back included."""
    for key in storage.keys_like("user:"):
        Shelf(storage, key.removeprefix("user:"), lifetime, clock).heads()


def count_turns(threads: Threads) -> int:
    """The chat's turns, and those of each set of lanes once."""
    longest: dict[str, int] = {}
    for name, thread in threads.items():
        page = name.split(".")[0]
        longest[page] = max(longest.get(page, 0), len(thread.history.transcript))
    return sum(longest.values())


def tidy_name(name: str) -> str:
    return " ".join(name.split())[:MAX_NAME_CHARACTERS]
