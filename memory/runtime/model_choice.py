"""The model that a user last chose. A change to .env wins over an older choice."""

from dataclasses import replace

from memory.config import Config
from memory.saving.session_store import SessionStore


def remember_choice(session_store: SessionStore, usual: Config, chosen: Config) -> None:
    session_store.remember("provider", f"{usual.provider}>{chosen.provider}")
    session_store.remember("model", f"{usual.local_model}>{chosen.local_model}")
    session_store.remember("server model", f"{usual.model}>{chosen.model}")


def last_choice(session_store: SessionStore, usual: Config) -> Config:
    def instead_of(value: str, name: str) -> str:
        replaced, _, chosen = session_store.recall(name).partition(">")
        return chosen if chosen and replaced == value else value

    provider = instead_of(usual.provider, "provider")
    return replace(
        usual,
        provider=provider,
        local_model=instead_of(usual.local_model, "model"),
        model=instead_of(usual.model, "server model"),
    )
