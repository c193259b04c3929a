"""A forgotten value lives on in every saved session and checkpoint in which it was said.

Find it, and erase it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory.errors import LabError, Unavailable
from memory.saving.erasing import audit, erased
from memory.saving.journal import ChatStates, to_fields
from memory.saving.session import Session
from memory.saving.session_store import SessionInfo, SessionStore
from memory.text.words import mentions


def holding(
    session_store: SessionStore, phrases: Sequence[str], but: str
) -> list[SessionInfo]:
    """The user's sessions that hold a phrase, other than the one whose id is `but`."""
    return [
        info
        for info, chats in _others(session_store, but)
        if any(mentions(info.name, phrase) for phrase in phrases)
        or any(audit(chat.history, phrases) for chat in chats.values())
    ]


def erase_saved(session: Session, chats: ChatStates, phrases: Sequence[str]) -> None:
    """`chats` is what the open session holds now, with the phrases already erased."""
    if (name := erased(phrases, session.info.name)) != session.info.name:
        session.rename(name, chats)
    session_store = session.session_store
    for info, saved in _others(session_store, session.info.id):
        clean = erased(phrases, saved)
        fields, name = to_fields(clean), erased(phrases, info.name)
        if name != info.name or fields != to_fields(saved):
            new = replace(info.describing(clean), name=name)
            session_store.write(info, new, fields, whole=True)
    session_store.work.erase(phrases)
    if not session_store.storage.scrub(deep=True):
        raise Unavailable(
            "Another program is reading the database, so its log still has the erased "
            "words."
        )


def unreadable(session_store: SessionStore) -> list[str]:
    """The ids of the sessions that an erase cannot look into."""
    readable = {info.id for info, _ in _others(session_store, "")}
    return [info.id for info in session_store.infos() if info.id not in readable]


def _others(
    session_store: SessionStore, but: str
) -> Iterator[tuple[SessionInfo, ChatStates]]:
    for id in [info.id for info in session_store.infos() if info.id != but]:
        try:
            yield session_store.load(id)[:2]
        except Unavailable:
            raise
        except LabError:  # One damaged session must not keep a phrase in the rest.
            continue
