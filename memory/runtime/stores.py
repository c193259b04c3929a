"""Where a user's facts are kept: as JSON, or in Mem0."""

from memory.config import Config
from memory.long_term.file.fact_file import FactFile
from memory.long_term.file.places import OnDisk, Place
from memory.long_term.in_mem0.place import InMem0
from memory.saving.session_store import SessionStore, lifetime_of
from memory.saving.storage.choice import storage_for
from memory.saving.storage.facts_in_storage import InStorage


def facts_of(config: Config, user: str) -> FactFile:
    sessions = SessionStore(storage_for(config), user, lifetime_of(config))
    return FactFile(
        _place(config, user, sessions.choice("store", config.store)), asks_first=True
    )


def move(config: Config, sessions: SessionStore, store: FactFile, to: str) -> None:
    if to != sessions.choice("store", config.store):
        store.move_to(_place(config, sessions.user, to))
        sessions.choose("store", to, instead_of=config.store)


def _place(config: Config, user: str, kind: str) -> Place:
    if kind == "mem0":
        return InMem0(config, user)
    if config.redis_url:
        return InStorage(storage_for(config), f"facts:{user}")
    return OnDisk(config.home / "facts" / f"{user}.json")
