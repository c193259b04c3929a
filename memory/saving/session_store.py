"""One user's saved sessions.

A session's id says which conversation; a user's id says whose.

session:ID    "head", its SessionInfo, and the fields of journal.py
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
from memory.saving.journal import ChatStates, from_fields, to_fields
from memory.saving.storage.in_sqlite import SqliteStorage
from memory.saving.storage.storage import Conflict, Storage
from memory.saving.work import Work

PAST_SESSIONS, PAST_TURNS = "past sessions", "past turns"
MAX_SESSIONS = 200
MAX_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class Lifetime:
    idle: timedelta  # Unused for this long, a session ends. It can still be resumed.
    retention: timedelta  # Unused for this long, it is deleted.


def lifetime_of(config: Config) -> Lifetime:
    return Lifetime(
        timedelta(minutes=config.idle_minutes), timedelta(hours=config.retention_hours)
    )


@pydantic.dataclasses.dataclass(frozen=True)
class SessionInfo:
    """What a list of sessions shows of each. It is stored under these very names."""

    id: str
    user: str
    used: float  # When it last changed, in seconds since 1970.
    name: str = ""
    turns: int = 0
    opening: str = ""  # How it starts, to tell unnamed sessions apart.
    # A checkpoint never changes. Resuming it makes a new session.
    checkpoint_of: str = ""
    # New on every write, so that two writers notice each other. Empty until it is
    # saved.
    revision: str = ""

    @property
    def title(self) -> str:
        return self.name or self.opening or "Empty session"

    def describing(self, chats: ChatStates) -> "SessionInfo":
        pasts = [chat.history for chat in chats.values()]
        firsts = [turn.question for past in pasts for turn in past.transcript[:1]]
        for past in pasts:
            firsts += (*past.task.state, *past.task.scratchpad)
        opening = tidy_name(firsts[0][:1000]) if firsts else ""
        return replace(self, turns=count_turns(chats), opening=opening)

    @property
    def text(self) -> str:
        return json.dumps(asdict(self))


_INFO = pydantic.TypeAdapter(SessionInfo)


class Damaged(LabError):
    def __init__(self, id: str) -> None:
        super().__init__(
            f"The saved session {id} is damaged, and has been left as it is."
        )


def read_info(storage: Storage, id: str) -> SessionInfo | None:
    text = storage.get(f"session:{id}", "head")
    try:
        return _INFO.validate_python(json.loads(text)) if text else None
    except ValueError:
        raise Damaged(id) from None


@dataclass(frozen=True)
class SessionStore:
    storage: Storage
    user: str
    lifetime: Lifetime
    clock: Callable[[], datetime] = utc_now

    def new_info(self, name: str = "", checkpoint_of: str = "") -> SessionInfo:
        id, name = secrets.token_hex(6), tidy_name(name)
        return SessionInfo(id, self.user, self.now(), name, checkpoint_of=checkpoint_of)

    def info(self, id: str) -> SessionInfo | None:
        """None if it is not there, is someone else's, or has had its time."""
        info = read_info(self.storage, id)
        if info is None or info.user != self.user:
            return None
        if self.unused_for(info) < self.lifetime.retention:
            return info
        self.delete(info.id)
        return None

    def infos(self) -> list[SessionInfo]:
        """The last used comes first."""
        return sorted(self._listed()[0], key=lambda info: -info.used)

    def damaged(self) -> list[str]:
        """What is wrong with each session that `infos` had to leave out."""
        return self._listed()[1]

    def _listed(self) -> tuple[list[SessionInfo], list[str]]:
        infos, problems = [], []
        for name in self.storage.read(self.key):
            try:
                if name.startswith("session:") and (info := self.info(name[8:])):
                    infos.append(info)
            except Damaged as error:
                problems.append(str(error))
        return infos, problems

    def load(self, id: str) -> tuple[SessionInfo, ChatStates, Mapping[str, str]]:
        fields = self.storage.read(f"session:{id}") if self.info(id) else {}
        if not fields:
            raise LabError("That session is no longer there.")
        return SessionInfo(**json.loads(fields["head"])), from_fields(fields), fields

    def write(
        self,
        old: SessionInfo,
        new: SessionInfo,
        fields: Mapping[str, str | None],
        *,
        whole: bool = False,
    ) -> SessionInfo:
        """Raises Conflict if the session is no longer as `old` says.

        With `whole`, no other field is kept.
        """
        new, key = replace(new, revision=secrets.token_hex(4)), f"session:{new.id}"
        changes = {key: {**fields, "head": new.text}}
        if not old.revision:  # It joins the user's list.
            changes[self.key] = {key: ""}
        expected = (key, "head", old.text if old.revision else None)
        self.storage.write(changes, drop=[key] if whole else [], expect=expected)
        return new

    def add(self, chats: ChatStates, name: str, checkpoint_of: str = "") -> SessionInfo:
        if len(self.infos()) >= MAX_SESSIONS:
            raise LabError(
                f"You have {MAX_SESSIONS} saved sessions, which is the limit. Delete "
                "some first."
            )
        info = self.new_info(name, checkpoint_of)
        return self.write(info, info.describing(chats), to_fields(chats))

    def delete(self, *ids: str) -> None:
        found = (read_info(self.storage, id) for id in ids)
        own = [info for info in found if info and info.user == self.user]
        keys = [f"session:{info.id}" for info in own]
        self.storage.write({self.key: dict.fromkeys(keys)}, drop=keys)
        for info in own:
            if info.turns and not info.checkpoint_of:  # The host keeps only numbers.
                self.storage.add(PAST_SESSIONS, self.user, 1)
                self.storage.add(PAST_TURNS, self.user, info.turns)
        self.storage.scrub()

    def discard(self, id: str) -> None:
        """Delete a session with its checkpoints, which hold its transcript too."""
        self.delete(id, *(info.id for info in self.infos() if info.checkpoint_of == id))
        self.storage.scrub(deep=True)

    def skip(self, time: timedelta) -> None:
        """The demo clock. To a session, a jump ahead is only a longer time unused."""
        for info in self.infos():
            older = replace(info, used=info.used - time.total_seconds())
            with suppress(Conflict):  # It is in use elsewhere, so it is not idle.
                self.write(info, older, {})

    def has_ended(self, info: SessionInfo) -> bool:
        return self.unused_for(info) >= self.lifetime.idle

    def unused_for(self, info: SessionInfo) -> timedelta:
        return timedelta(seconds=self.now() - info.used)

    def now(self) -> float:
        return self.clock().timestamp()

    def recall(self, name: str) -> str:
        """Something small about the user, such as which session is open."""
        return self.storage.get(self.key, name) or ""

    def remember(self, name: str, value: str) -> None:
        self.storage.write({self.key: {name: value or None}})

    def choose(self, name: str, chosen: str, *, instead_of: str) -> None:
        self.remember(name, f"{instead_of}>{chosen}")

    def choice(self, name: str, usual: str) -> str:
        """What the user chose on the page. A change to .env wins over an older choice."""
        replaced, _, chosen = self.recall(name).partition(">")
        return chosen if chosen and replaced == usual else usual

    @property
    def work(self) -> Work:
        return Work(self.storage, self.user, self.now)

    @property
    def key(self) -> str:
        return f"user:{self.user}"


def scratch_sessions(idle: timedelta = timedelta.max) -> SessionStore:
    """One that lives in memory, for a lesson."""
    return SessionStore(SqliteStorage(None), "lesson", Lifetime(idle, timedelta.max))


def sweep(
    storage: Storage, lifetime: Lifetime, clock: Callable[[], datetime] = utc_now
) -> None:
    """Delete everyone's expired sessions, even if they never come back."""
    oldest = clock().timestamp() - lifetime.retention.total_seconds()
    for key in storage.keys_like("work:"):  # See work.py.
        if float(storage.get(key, "used") or 0) < oldest:
            storage.write({}, drop=[key])
    for key in storage.keys_like("user:"):
        SessionStore(storage, key.removeprefix("user:"), lifetime, clock).infos()


def count_turns(chats: ChatStates) -> int:
    """The chat's turns, and those of each set of lanes once."""
    longest: dict[str, int] = {}
    for name, chat_state in chats.items():
        page = name.split(".")[0]
        longest[page] = max(longest.get(page, 0), len(chat_state.history.transcript))
    return sum(longest.values())


def tidy_name(name: str) -> str:
    return " ".join(name.split())[:MAX_NAME_CHARACTERS]
