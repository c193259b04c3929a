"""Forgetting a fact does not unsay it. These functions find each copy of a phrase.

The audit lists the copies, and an erase calls each one's `erase`. So what is listed is
what is erased, and what is reported.
"""

import base64
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from memory.conversation import Conversation
from memory.errors import LabError, Unavailable
from memory.history import History
from memory.long_term.file.fact_file import FactFile
from memory.long_term.store import Store
from memory.models.caches import clear_caches
from memory.more_settings import TYPED
from memory.saving.erasing import Eraser
from memory.saving.erasing_files import in_file, in_json
from memory.saving.journal import ChatState, ChatStates, to_fields
from memory.saving.kinds import kind_of
from memory.saving.session_store import SessionInfo, SessionStore
from memory.saving.work import Work
from memory.text.decoding import decode
from memory.text.turn_names import name_runs

CODE = "your code"
LEDGER = "the record of what this session changed in the store"
RECORD = "the record of what you did in this session"
_FOR_CODE = "is not changed, because that could break it. To change it too, type"


@dataclass(frozen=True)
class Copy:
    place: str  # Empty for a cache, which is not worth listing.
    erase: Callable[[], object] | None = None  # None if it is out of reach.
    turns: frozenset[int] = frozenset()  # Their ids, if the place is a part of a turn.


class Holder(Protocol):
    """Anything that is open and has a user's words, such as a tab's drafts."""

    def copies(self, eraser: Eraser) -> Iterator[Copy]: ...


def erase(copies: Iterable[Copy]) -> None:
    for action in dict.fromkeys(copy.erase for copy in copies):
        if action:
            action()
    clear_caches()


def places(copies: Iterable[Copy]) -> list[str]:
    """Each is named once, though several lanes may have a copy there.

    >>> places(Copy("the reply", turns=frozenset(ids)) for ids in ({1, 2}, {2, 3}))
    ['the reply at turns 1–3']
    """
    turns_by_place: dict[str, set[int]] = {}
    for copy in copies:
        if copy.place:
            turns_by_place.setdefault(copy.place, set()).update(copy.turns)
    return [
        f"{place} at {name_runs(sorted(turns))}" if turns else place
        for place, turns in turns_by_place.items()
    ]


def report(eraser: Eraser, copies: list[Copy]) -> str:
    """What an erase of these copies has done. It does not repeat the phrase."""
    erased = places(copy for copy in copies if copy.erase)
    left = [place for place in places(copies) if place not in (*erased, CODE)]
    words = [f"Erased from {eraser.clean('; '.join(erased))}."] if erased else []
    if left:
        words.append(f"Out of reach: {eraser.clean('; '.join(left))}.")
    if Copy(CODE) in copies:
        words.append(f"It is in {CODE}, which {_FOR_CODE} /erase --code PHRASE.")
    return " ".join(words) or "Nothing here had that phrase."


def in_code(eraser: Eraser, erase: Callable[[], object] | None) -> Copy:
    return Copy(CODE, erase if eraser.in_code else None)


def in_chat(eraser: Eraser, chat: Conversation, name: str = "") -> Iterator[Copy]:
    def clean() -> None:
        chat.restore(eraser.clean(chat.history), eraser.clean(chat.settings))
        chat.use(store=eraser.clean(chat.store))  # A fork has a snapshot.

    return in_past(eraser, ChatState(chat.history, chat.settings), clean, name)


def in_past(
    eraser: Eraser, past: ChatState, clean: Callable[[], object], name: str = ""
) -> Iterator[Copy]:
    history, settings = past.history, past.settings
    turns_by_place = _turns_by_place(eraser.but(in_code=False), history)
    found = list(turns_by_place)
    if eraser.finds([getattr(settings, name) for name in TYPED]):
        found.append("the instructions or another text in the settings")
    if eraser.finds(past.changes):
        found.append(LEDGER)
    if eraser.finds(past.actions):
        found.append(RECORD)
    if eraser.finds(past.play):
        found.append("a script's scratch store")
    for place in found:
        turns = frozenset(turns_by_place.get(place, ()))
        yield Copy(f"{name}: {place}" if name else place, clean, turns)
    used = {settings.code, *(each.settings.code for each in history.exchanges)}
    if eraser.finds(list(used)):
        yield in_code(eraser, clean)
    on_a_server = (x.call for x in history.calls if "stream" in x.call.options)
    if any(eraser.finds(call.context) for call in on_a_server):
        yield Copy("what the model's server has already received")


def places_in(eraser: Eraser, history: History) -> list[str]:
    found = _turns_by_place(eraser, history)
    return places(Copy(place, turns=frozenset(ids)) for place, ids in found.items())


def _turns_by_place(eraser: Eraser, history: History) -> dict[str, set[int]]:
    """A place such as the summary has no turns."""
    if not (finds := eraser.finds)(history):
        return {}
    turns, calls = history.transcript, history.calls
    noted = [x for x in history.exchanges if finds(x.learned) or finds(x.selection)]
    turns_by_place = {
        "your message": {turn.id for turn in turns if finds(turn.question)},
        "the reply": {turn.id for turn in turns if finds(turn.reply)},
        "the saved request": {x.turn_id for x in calls if finds(x.call.context)},
        "the lab's note of what was stored": {x.turn.id for x in noted},
    }
    found = [place for place, ids in turns_by_place.items() if ids]
    if finds(history.summary.lines):
        found.insert(0, "the summary")
    elif any(finds((old.notes, old.carried, old.dropped)) for old in history.summaries):
        found.append("an earlier version of the summary")
    if any(summary.sealed for summary in history.summaries):
        found.append("the server's compacted item, which was made from these")
    if finds(history.task):
        found.append("the task")
    if finds(history.handoff) or finds(history.escalation):
        found.append("the handoff")
    found = found or ["the lab's record of an earlier turn"]
    return {place: turns_by_place.get(place, set()) for place in found}


def in_store(eraser: Eraser, store: Store) -> Iterator[Copy]:
    def in_own_layout(data: bytes) -> bytes:
        with suppress(LabError):  # It has comments too, which are outside its JSON.
            data = in_file(eraser, data)
            if eraser.finds((file := decode(data)).text):
                return file.encoded(eraser.clean(file.text))
        return data

    def in_the_ledger() -> None:
        store.ledger.changes = eraser.clean(store.ledger.changes)

    if eraser.finds(store.ledger.changes):
        yield Copy(LEDGER, in_the_ledger)
    try:
        facts = store.load()
    except LabError:
        yield Copy("perhaps the stored facts, which cannot be read just now")
        return
    clean: Callable[[], object] = partial(store.update, eraser.clean)
    if isinstance(store, FactFile):
        clean = partial(store.rewrite, eraser.clean, in_own_layout)
        if eraser.finds(store.earlier):
            yield Copy("the editor's Undo", clean)
        if store.place.keeps_a_log and eraser.finds(store.logged()):
            yield Copy("Mem0's history", clean)
        elif any(in_own_layout(data) != data for data in store.as_written()):
            yield Copy("the memory file as you wrote it", clean)
    for fact in filter(eraser.finds, facts):
        yield Copy(f"the stored fact “{fact.key}”", clean)


def in_sessions(eraser: Eraser, saved: SessionStore, but: str) -> Iterator[Copy]:
    """The user's sessions and checkpoints, other than the one whose id is `but`."""
    for info in (info for info in saved.infos() if info.id != but):
        try:
            info, chats, _ = saved.load(info.id)
        except Unavailable:
            raise
        except LabError:  # One damaged session must not keep a phrase in the rest.
            fields = saved.storage.read(f"session:{info.id}")
            if in_json(eraser, fields) != fields:
                yield Copy(f"the damaged session {info.id}")
            continue
        clean = partial(_erase_session, eraser, saved, info, chats)
        name = f"the saved session “{info.title}” (id {info.id})"
        if eraser.finds(info.name):
            yield Copy(name, clean)
        for chat in chats.values():
            for copy in in_past(eraser, chat, clean):
                # A session with no turns looks empty, so say which part of it is meant.
                place = name if info.turns else f"{name}: {copy.place}"
                yield Copy(place, clean) if copy.erase else copy


def _erase_session(
    eraser: Eraser, saved: SessionStore, info: SessionInfo, chats: ChatStates
) -> None:
    clean = {name: eraser.clean(chat) for name, chat in chats.items()}
    new = replace(info.describing(clean), name=eraser.clean(info.name))
    saved.write(info, new, to_fields(clean), whole=True)


def in_work(eraser: Eraser, work: Work) -> Iterator[Copy]:
    words, code = eraser.but(in_code=False), eraser.but(in_code=True)
    for name in work.names():
        old, clean = work.get(name), partial(_erase_work, eraser, work, name)
        if (new := _cleaned_work(words, name, old)) != old:
            yield Copy(kind_of(name).about, clean)
        if (
            kind_of(name).form != "packed file"
            and _cleaned_work(code, name, new) != new
        ):
            yield in_code(eraser, clean)


def _erase_work(eraser: Eraser, work: Work, name: str) -> None:
    work.put(name, _cleaned_work(eraser, name, work.get(name)))
    work.note_erasure(name)


def _cleaned_work(eraser: Eraser, name: str, value: Any) -> Any:
    form = kind_of(name).form
    if form == "packed file":
        old = zlib.decompress(base64.b64decode(value))
        new = in_file(eraser, old)
        return value if new is old else base64.b64encode(zlib.compress(new, 1)).decode()
    if form == "review" and isinstance(value, dict):
        # The case comes from its files, and holds nothing that the user typed.
        plan = value.get("plan", {})
        new = in_json(eraser, value | {"plan": plan | {"case": None}})
        return new | {"plan": new["plan"] | {"case": plan.get("case")}}
    if form == "code":
        return eraser.clean(value) if eraser.in_code else value
    return in_json(eraser, value)
