"""A forgotten value lives on in every saved session and checkpoint that heard it.

Find it, and erase it.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from memory.saving.erasing import audit, erased
from memory.saving.journal import ChatStates, to_fields
from memory.saving.session import Session
from memory.saving.session_store import SessionInfo, SessionStore
from memory.text.words import mentions


def holding(
    session_store: SessionStore, phrases: Sequence[str], but: str
) -> list[SessionInfo]:
    """The user's sessions that hold one of the phrases, other than the one whose id is
    `but`.
    """
    return [
        info
        for info in session_store.infos()
        if info.id != but
        and (
            any(mentions(info.name, phrase) for phrase in phrases)
            or any(
                audit(chat_state.history, phrases)
                for chat_state in session_store.load(info.id)[1].values()
            )
        )
    ]


def erase_saved(session: Session, chats: ChatStates, phrases: Sequence[str]) -> None:
    """`chats` is what the open session holds now, with the phrases already erased."""
    session.rename(erased(phrases, session.info.name), chats)
    session_store = session.session_store
    for id in [info.id for info in session_store.infos() if info.id != session.info.id]:
        info, saved, _ = session_store.load(id)
        clean = erased(phrases, saved)
        fields, name = to_fields(clean), erased(phrases, info.name)
        if name != info.name or fields != to_fields(saved):
            session_store.write(
                info, replace(info.describing(clean), name=name), fields, whole=True
            )
    if lessons := session_store.recall("lessons"):  # From the Compaction page.
        session_store.remember(
            "lessons", json.dumps(erased(phrases, json.loads(lessons)))
        )
    session_store.storage.scrub()
