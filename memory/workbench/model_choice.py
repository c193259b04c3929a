"""The model that a user last chose. A change to .env wins over an older choice."""

from dataclasses import replace

from memory.config import Config
from memory.sessions.shelf import Shelf


def remember_choice(shelf: Shelf, usual: Config, chosen: Config) -> None:
    shelf.remember("provider", f"{usual.provider}>{chosen.provider}")
    shelf.remember("model", f"{usual.local_model}>{chosen.local_model}")


def last_choice(shelf: Shelf, usual: Config) -> Config:
    def instead_of(value: str, name: str) -> str:
        replaced, _, chosen = shelf.recall(name).partition(">")
        return chosen if chosen and replaced == value else value

    provider = instead_of(usual.provider, "provider")
    return replace(usual, provider=provider, local_model=instead_of(usual.local_model, "model"))
