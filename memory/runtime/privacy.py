"""/forget, /audit and /erase, for the app, the terminal and the lessons alike.

They differ only in how far they can see, which is their `Reach`.
"""

import re
from dataclasses import dataclass
from typing import Protocol

from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.extraction.forms import EVERYTHING
from memory.long_term.facts import utc_now
from memory.long_term.forgetting import names_for, not_held, still_held
from memory.long_term.learning import forgetting_by_name
from memory.long_term.store import Snapshot, Store
from memory.saving import copies
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser, InsideWords

NAMES = ("forget", "audit", "erase")
EXAMPLE = "/forget diet, /audit vegetarian or /erase vegetarian"


class Reach(Protocol):
    def audit(self, eraser: Eraser) -> list[Copy]:
        """Every copy of the phrase."""

    def erase(self, eraser: Eraser) -> str:
        """Returns what was done."""

    def after_forgetting(self, values: tuple[str, ...], store: Store) -> str:
        """Tell the user where these still are. Returns the words for that, if any."""


@dataclass
class OneChat:
    """The reach of a chat that is not saved, such as a lesson's."""

    chat: Conversation

    def audit(self, eraser: Eraser) -> list[Copy]:
        chat = self.chat
        return [*copies.in_chat(eraser, chat), *copies.in_store(eraser, chat.store)]

    def erase(self, eraser: Eraser) -> str:
        copies.erase(found := self.audit(eraser))
        return copies.report(eraser, found)

    def after_forgetting(self, values: tuple[str, ...], store: Store) -> str:
        if not (phrases := not_held(values, store.load())):
            return "Another saved fact has the same words."
        return survivors(self.audit(Eraser(phrases)))


def run(name: str, argument: str, store: Store, reach: Reach) -> str:
    if not argument:
        raise LabError(f"Say what to {name}, as in {EXAMPLE}.")
    if name == "audit":
        return _audited(eraser_for(argument), reach)
    if name == "erase":
        return reach.erase(eraser_for(argument))

    values = forget_now(store, argument)
    held, copied = (
        still_held(values, store.load()),
        reach.after_forgetting(values, store),
    )
    return " ".join(filter(None, (f"Forgotten: {argument}.", held, copied)))


def forget_now(store: Store, key: str) -> tuple[str, ...]:
    """Erase a fact from the store, and return the values that it held."""
    if isinstance(store, Snapshot):
        raise LabError("This chat has no memory file. Start it with --memory FILE.")
    name = EVERYTHING[0] if key.lower() == "everything" else key
    staged = forgetting_by_name([name], store)
    if not staged.erased:
        listed = names_for(store.load()) or "none"
        raise LabError(f"No stored fact matches “{key}”. You can forget: {listed}.")
    staged.commit(store, utc_now())
    return staged.erased


def eraser_for(argument: str) -> Eraser:
    """
    >>> eraser = eraser_for("“Ines Brandt” --code")
    >>> eraser.phrases, eraser.in_code
    (('Ines Brandt',), True)
    """
    phrase = argument.removeprefix("--code ").removesuffix(" --code")
    quoted = re.fullmatch(r"(?s)[\"'“‘„«](.+)[\"'”’“»]", phrase.strip())
    return Eraser([quoted[1] if quoted else phrase], in_code=phrase != argument)


def survivors(found: list[Copy]) -> str:
    if places := "; ".join(copies.places(found)):
        return f"It survives in: {places}. Use /erase PHRASE to erase it there too."
    return "No copy survives."


def _audited(whole: Eraser, reach: Reach) -> str:
    """An erase takes whole words only. A longer word is listed, and is left."""
    found, longer = reach.audit(whole), InsideWords(whole.phrases)
    if not (places := "; ".join(copies.places(reach.audit(longer)))):
        return survivors(found)
    words = ", ".join(f"“{word}”" for word in list(longer.found)[:5])
    alone = survivors(found) if copies.places(found) else "It stands nowhere alone."
    return f"{alone} It is part of {words}, which an erase leaves, in: {places}."
