"""The model that a user last chose."""

from dataclasses import replace

from memory.config import Config
from memory.saving.session_store import SessionStore


def remember_choice(saved: SessionStore, usual: Config, chosen: Config) -> None:
    saved.choose("provider", chosen.provider, instead_of=usual.provider)
    saved.choose("model", chosen.local_model, instead_of=usual.local_model)
    saved.choose("server model", chosen.model, instead_of=usual.model)


def last_choice(saved: SessionStore, usual: Config) -> Config:
    return replace(
        usual,
        provider=saved.choice("provider", usual.provider),
        local_model=saved.choice("model", usual.local_model),
        model=saved.choice("server model", usual.model),
    )
