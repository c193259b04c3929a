"""A forgotten value lives on in every saved session and checkpoint that heard it. Find it, and erase it."""

import json
from collections.abc import Sequence
from dataclasses import replace

from memory.erasing import audit, erased
from memory.sessions.journal import Threads, to_fields
from memory.sessions.session import Session
from memory.sessions.shelf import Head, Shelf
from memory.words import mentions


def holding(shelf: Shelf, phrases: Sequence[str], but: str) -> list[Head]:
    """The user's sessions that hold one of the phrases, other than the one whose id is `but`."""
    return [
        head
        for head in shelf.heads()
        if head.id != but
        and (
            any(mentions(head.name, phrase) for phrase in phrases)
            or any(audit(thread.history, phrases) for thread in shelf.load(head.id)[1].values())
        )
    ]


def erase_saved(session: Session, threads: Threads, phrases: Sequence[str]) -> None:
    """`threads` is what the open session holds now, with the phrases already erased."""
    session.rename(erased(phrases, session.head.name), threads)
    shelf = session.shelf
    for id in [head.id for head in shelf.heads() if head.id != session.head.id]:
        head, saved, _ = shelf.load(id)
        clean = erased(phrases, saved)
        fields, name = to_fields(clean), erased(phrases, head.name)
        if name != head.name or fields != to_fields(saved):
            shelf.write(head, replace(head.describing(clean), name=name), fields, whole=True)
    if lessons := shelf.recall("lessons"):  # From the Compaction page.
        shelf.remember("lessons", json.dumps(erased(phrases, json.loads(lessons))))
    shelf.storage.scrub()
