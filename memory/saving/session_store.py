"""One user's saved sessions. A session's id says which chat; a user's id says whose.

session:ID    "head", its SessionInfo, and the fields of journal.py
deleted       when and why each session went, by its id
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
from memory.errors import LabError, Unavailable
from memory.long_term.facts import utc_now
from memory.saving.journal import ChatStates, from_fields, to_fields
from memory.saving.storage.in_sqlite import SqliteStorage
from memory.saving.storage.storage import Conflict, Storage, made_once
from memory.saving.work import Work

PAST_SESSIONS, PAST_TURNS, DELETED = "past sessions", "past turns", "deleted"
TERMINAL = "terminal"  # The user whose sessions begin in the terminal.
MAX_SESSIONS = 200
MAX_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class Lifetime:
    idle: timedelta  # Unused for this long, a session ends. It can still be resumed.
    retention: timedelta  # Unused for this long, it is deleted.


def lifetime_of(config: Config) -> Lifetime:
    idle = timedelta(minutes=config.idle_minutes)
    return Lifetime(idle, retention=timedelta(hours=config.retention_hours))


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
    # New on every write, so that two writers notice each other. Empty until saved.
    revision: str = ""
    until: float | None = None  # When it will be deleted.

    @property
    def title(self) -> str:
        return self.name or self.opening or "Empty session"

    def describing(self, chats: ChatStates) -> "SessionInfo":
        pasts = [chat.history.transcript for chat in chats.values()]
        firsts = [turn.question for past in pasts for turn in past[:1]]
        firsts += [text for chat in chats.values() for text in chat.typed]
        opening = tidy_name(firsts[0][:1000]) if firsts else ""
        return replace(self, turns=_count_turns(chats), opening=opening)

    @property
    def text(self) -> str:
        return json.dumps({k: v for k, v in asdict(self).items() if v is not None})


_INFO = pydantic.TypeAdapter(SessionInfo)


class Damaged(LabError):
    """A session's head cannot be read."""


def read_info(storage: Storage, id: str) -> SessionInfo | None:
    text = storage.get(f"session:{id}", "head")
    try:
        return _INFO.validate_python(json.loads(text)) if text else None
    except ValueError:
        problem = f"The saved session {id} is damaged, and has been left as it is."
        raise Damaged(problem) from None


@dataclass(frozen=True)
class SessionStore:
    storage: Storage
    user: str
    lifetime: Lifetime
    clock: Callable[[], datetime] = utc_now

    def new_info(self, name: str = "", checkpoint_of: str = "") -> SessionInfo:
        id, name = secrets.token_hex(6), tidy_name(name)
        return self.used_now(SessionInfo(id, self.user, 0, name, 0, "", checkpoint_of))

    def used_now(self, info: SessionInfo) -> SessionInfo:
        """It keeps the retention that it was saved under, unless ours is longer."""
        own = info.until - info.used if info.until else 0
        kept = max(own, self.lifetime.retention.total_seconds())
        return replace(info, used=(now := self.now()), until=now + kept)

    def end_of(self, used: float, until: float | None) -> float:
        """What was saved with no date gets our retention, from when we first saw any."""
        if until:
            return until
        seen = made_once(self.storage, "installation", "dated since", str(self.now()))
        return max(used, float(seen)) + self.lifetime.retention.total_seconds()

    def renew(self, opened: SessionInfo, *also: str) -> None:
        """Its checkpoints and the work in hand last as long as it does."""
        for info in self.infos():
            if info.checkpoint_of == opened.id or info.id in also:
                until = max(info.until or 0, opened.until or 0)
                with suppress(Conflict):
                    self.write(info, replace(info, until=until), {})
        self.work.renew()

    def why_gone(self, id: str) -> str:
        why = self.storage.get(DELETED, id)
        return f"The session {id} was deleted on {why}." if why else ""

    def info(self, id: str) -> SessionInfo | None:
        """None if it is not there, is someone else's, or has had its time."""
        info = read_info(self.storage, id)
        if info is None or info.user != self.user:
            return None
        if self.now() < self.end_of(info.used, info.until):
            return info
        self.delete(info.id, why=", because it was not used within its retention")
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
            raise LabError(self.why_gone(id) or "That session is no longer there.")
        return SessionInfo(**json.loads(fields["head"])), from_fields(fields), fields

    def write(
        self,
        old: SessionInfo,
        new: SessionInfo,
        fields: Mapping[str, str | None],
        *,
        whole: bool = False,
        writer: str = "",
    ) -> SessionInfo:
        """Raises Conflict if the session is no longer as `old` says.

        With `whole`, no other field is kept.
        """
        new = replace(new, revision=writer + secrets.token_hex(4))
        key = f"session:{new.id}"
        changes = {key: {**fields, "head": new.text}}
        if not old.revision:  # It joins the user's list.
            changes |= {self.key: {key: ""}, DELETED: {new.id: None}}
        expected = (key, "head", old.text if old.revision else None)
        self.storage.write(changes, drop=[key] if whole else [], expect=expected)
        return new

    def add(self, chats: ChatStates, name: str, checkpoint_of: str = "") -> SessionInfo:
        self.check_room()
        info = self.new_info(name, checkpoint_of)
        return self.write(info, info.describing(chats), to_fields(chats))

    @property
    def is_full(self) -> bool:
        return len(self.infos()) >= MAX_SESSIONS

    def check_room(self) -> None:
        if self.is_full:
            full = f"You have {MAX_SESSIONS} saved sessions, which is the limit."
            raise LabError(f"{full} Delete some first.")

    def delete(self, *ids: str, why: str = "") -> None:
        found = (read_info(self.storage, id) for id in ids)
        own = [info for info in found if info and info.user == self.user]
        keys = [f"session:{info.id}" for info in own]
        when = f"{self.clock().astimezone():%Y-%m-%d}{why}"
        gone = {info.id: when for info in own if info.opening}
        self.storage.write({self.key: dict.fromkeys(keys), DELETED: gone}, drop=keys)
        for info in own:
            if info.turns and not info.checkpoint_of:  # The host keeps only numbers.
                self.storage.add(PAST_SESSIONS, self.user, 1)
                self.storage.add(PAST_TURNS, self.user, info.turns)
        self.storage.scrub()

    def discard(self, id: str) -> None:
        """Delete a session with its checkpoints, which hold its transcript too."""
        self.delete(id, *(info.id for info in self.infos() if info.checkpoint_of == id))

    def skip(self, id: str, time: timedelta) -> None:
        """The demo clock. To a session, a jump ahead is only a longer time unused."""
        if info := self.info(id):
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

    def choose_model(self, chosen: Config, *, instead_of: Config) -> None:
        self.choose("provider", chosen.provider, instead_of=instead_of.provider)
        self.choose("model", chosen.local_model, instead_of=instead_of.local_model)
        self.choose("server model", chosen.model, instead_of=instead_of.model)

    def chosen_model(self, usual: Config) -> Config:
        provider = self.choice("provider", usual.provider)
        local_model = self.choice("model", usual.local_model)
        model = self.choice("server model", usual.model)
        return replace(usual, provider=provider, local_model=local_model, model=model)

    @property
    def work(self) -> Work:
        kept = self.lifetime.retention.total_seconds()
        return Work(self.storage, self.user, self.now, kept)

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
    anyone = SessionStore(storage, "", lifetime, clock)
    keys_before = set(storage.keys_like(""))
    for key in storage.keys_like("work:"):  # See work.py.
        used, until = (float(storage.get(key, name) or 0) for name in ("used", "until"))
        if anyone.end_of(used, until) <= anyone.now():
            storage.write({}, drop=[key])
    for key in storage.keys_like("user:"):
        SessionStore(storage, key.removeprefix("user:"), lifetime, clock).infos()
    if keys_before.difference(storage.keys_like("")):
        with suppress(Unavailable):  # Each later write tries to empty the log.
            storage.purge()


def _count_turns(chats: ChatStates) -> int:
    """Lanes have the same turns. several_chats.py says why there may be other chats."""
    longest: dict[str, int] = {}
    for name, chat_state in chats.items():
        page = name.split(".")[0].replace("lane", "chat")
        longest[page] = max(longest.get(page, 0), len(chat_state.history.transcript))
    return sum(longest.values())


def tidy_name(name: str) -> str:
    return " ".join(name.split())[:MAX_NAME_CHARACTERS]
