"""Conversations as named fields of JSON.

Saving writes only what is new, so turn 5,000 costs what turn 5 did.

chat/state            the settings, and the parts of the history that are not lists
chat/transcript/0     one field for each item of each list
chat/changes/0        one field for each change that the session made to the store
chat/actions          what the user did, other than messages
chat/play             in a script's session, its place and its scratch store
chat/shared/1f3a…     see codec.py
lane.1/state …        the second lane, and so on. The first is "chat".

format.py says what is in each.
"""

import json
import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from memory.errors import LabError, first_mistake
from memory.history import Exchange, History
from memory.log import Log
from memory.long_term.file.records import from_record, to_record
from memory.long_term.learning import NOT_YET, Learned
from memory.long_term.ledger import Change, Changes
from memory.more_settings import typed_in
from memory.saving import format
from memory.saving.codec import MODELS, Decoder, Encoder, compact
from memory.saving.format import LISTS, State
from memory.saving.record import Action, Actions, Play
from memory.settings import Settings
from memory.short_term.chosen import ALL_STRATEGIES
from memory.short_term.limits import MAX_TRANSCRIPT_TURNS
from memory.transcript import Message, Turn


@dataclass(frozen=True)
class ChatState:
    """All that is saved of one conversation: a session's chat, or one of its lanes."""

    history: History
    settings: Settings
    changes: Changes = ()  # What the session has done to the store.
    notice: str = field(default="", compare=False)  # About how it was loaded.
    actions: Actions = ()
    play: Play | None = None

    @property
    def typed(self) -> list[str]:
        """What the user has typed, beside their turns."""
        task = self.history.task
        return [*task.state, *task.scratchpad, *typed_in(self.settings).values()]


ChatStates = Mapping[str, ChatState]


def as_session(lanes: Sequence[ChatState]) -> dict[str, ChatState]:
    """The lanes, by the names that they are saved under."""
    return {f"lane.{n}" if n else "chat": lane for n, lane in enumerate(lanes)}


def lanes_of(chats: ChatStates) -> list[ChatState]:
    return [chats[name] for name in sorted(chats)]


@dataclass
class _Written:
    chat_state: ChatState
    fields: set[str] = field(default_factory=set)
    encoder: Encoder = field(default_factory=Encoder)


class Journal:
    def __init__(
        self, chats: ChatStates | None = None, fields: Mapping[str, str] | None = None
    ) -> None:
        """Give it what was loaded, if anything, so that it is not written again."""
        self.unsaved: dict[str, str | None] = {}  # Whoever saves these empties this.
        self._written: dict[str, _Written] = {}
        for name, chat in (chats or {}).items():
            own = {key for key in fields or () if key.startswith(f"{name}/")}
            count = sum(key.startswith(f"{name}/changes/") for key in own)
            as_saved = replace(chat, changes=chat.changes[:count])
            self._written[name] = _Written(as_saved, own)

    def record(self, chats: ChatStates) -> None:
        for name, written in list(self._written.items()):
            # A reset or an erase.
            if name not in chats or not _carries_on(chats[name], written.chat_state):
                self.unsaved |= dict.fromkeys(self._written.pop(name).fields)
        for name, chat in chats.items():
            if name in self._written:
                old = self._written[name].chat_state
                self._written[name].chat_state = chat
                is_same = old.history is chat.history and old.settings == chat.settings
                if not is_same or len(old.changes) != len(chat.changes):
                    self._append(name, old, chat)
            else:
                self._written[name] = _Written(chat)
                self._append(name, old := ChatState(History(), chat.settings), chat)
            self._replace_record(name, old, chat)

    def _replace_record(self, name: str, saved: ChatState, chat: ChatState) -> None:
        new: dict[str, str | None] = {}
        if chat.actions != saved.actions:
            new[f"{name}/actions"] = compact(list(map(asdict, chat.actions)))
        if chat.play and chat.play != saved.play:
            facts = list(map(to_record, chat.play.facts))
            new[f"{name}/play"] = compact(vars(chat.play) | {"facts": facts})
        self._written[name].fields.update(new)
        self.unsaved |= new

    def _append(self, name: str, saved: ChatState, chat: ChatState) -> None:
        written, before = self._written[name], saved.history
        encoder, history = written.encoder, chat.history
        beside = {"settings": chat.settings, "has_a_ledger": True}
        new = {f"{name}/state": compact(encoder.fields(State, vars(history) | beside))}
        for i, change in list(enumerate(chat.changes))[len(saved.changes) :]:
            new[f"{name}/changes/{i}"] = compact(encoder.encode(change))
        for turn in history.transcript[len(before.transcript) :]:
            messages = [encoder.fields(MODELS[Message], vars(m)) for m in turn.messages]
            new[f"{name}/transcript/{turn.id - 1}"] = compact(messages)
        for part, (stored_as, _) in LISTS.items():
            old, items = getattr(before, part), getattr(history, part)
            start = len(old)
            if part == "exchanges" and not items.grew_from(old):
                start -= 1  # The last one now says what was learned from it.
            for i, item in enumerate(items[start:], start):
                new[f"{name}/{stored_as}/{i}"] = compact(encoder.encode(item))
        shared = {f"{name}/shared/{key}": text for key, text in encoder.shared.items()}
        new |= {key: text for key, text in shared.items() if key not in written.fields}
        encoder.shared.clear()
        written.fields.update(new)
        self.unsaved |= new


def to_fields(chats: ChatStates) -> dict[str, str]:
    journal = Journal()
    journal.record(chats)
    return {name: text for name, text in journal.unsaved.items() if text is not None}


def from_fields(fields: Mapping[str, str]) -> dict[str, ChatState]:
    names = [key.removesuffix("/state") for key in fields if key.endswith("/state")]
    unknown = "The session is damaged, or from a newer Memory Lab: look for"
    try:
        return {name: _chat_state(name, fields) for name in sorted(names)}
    except KeyError as error:
        raise LabError(f"{unknown} {error}.") from None
    except ValidationError as error:
        place, problem = first_mistake(error)
        raise LabError(f"{unknown} “{place[:200]}”. {problem}.") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise LabError(f"The session is damaged: {error}.") from None


def _chat_state(name: str, fields: Mapping[str, str]) -> ChatState:
    def read(key: str) -> Any:
        return json.loads(fields[f"{name}/{key}"])

    def items(part: str) -> list[Any]:
        count = sum(key.startswith(f"{name}/{part}/") for key in fields)
        return [read(f"{part}/{i}") for i in range(count)]

    turns, limit = items("transcript"), MAX_TRANSCRIPT_TURNS
    if len(turns) > limit:
        raise LabError(f"It has {len(turns):,} turns, and the limit is {limit:,}.")
    transcript = Log(_turn(id, data) for id, data in enumerate(turns, 1))
    decode = Decoder(transcript, lambda key: read(f"shared/{key}")).decode
    parts = decode(read("state"), dict)
    settings, notice = parts.pop("settings"), ""
    if (
        settings.strategy not in ALL_STRATEGIES
    ):  # Someone's own, which they have removed.
        gone = settings.strategy[:40]
        notice = f"The strategy “{gone}” has gone, so trim takes over."
        settings = replace(settings, strategy="trim")
    for part, (stored_as, kind) in LISTS.items():
        parts[part] = Log(decode(data, kind) for data in items(stored_as))
    has_a_ledger = parts.pop("has_a_ledger")
    history = History(transcript, **parts)
    changes = tuple(decode(data, Change) for data in items("changes"))
    answered = [exchange.turn.id for exchange in history.exchanges]
    if answered != [turn.id for turn in transcript]:
        raise ValueError("its turns and their requests do not match")
    if not all(0 <= summary.covers <= len(transcript) for summary in history.summaries):
        raise ValueError("a summary covers turns that are not there")
    changes = changes if has_a_ledger else _changes_in(history)
    listed = json.loads(fields.get(f"{name}/actions", "[]"))
    actions = tuple(Action(**dict(format.Action.model_validate(x))) for x in listed)
    play = _play(read("play")) if f"{name}/play" in fields else None
    return ChatState(history, settings, changes, notice, actions, play)


def _play(data: Any) -> Play:
    saved = format.Play.model_validate(data)
    facts = tuple(map(from_record, saved.facts))
    return Play(**saved.model_dump(exclude={"facts"}), facts=facts)


def _changes_in(history: History) -> Changes:
    """For a session that was saved with no ledger. Each turn says what it did."""
    changes = []
    for learned in (each.learned for each in history.exchanges if not each.script):
        changes += [Change(fact, None, learned.id, True) for fact in learned.forgotten]
        for edit in learned.edits:
            with suppress(ValueError, IndexError):
                then = datetime.fromisoformat(edit.fact.timestamp)
                after = edit.apply((edit.before,) if edit.before else (), then)[-1]
                changes.append(Change(edit.before, after, learned.id))
    return tuple(changes)


def _turn(id: int, data: Any) -> Turn:
    decoder = Decoder(Log(), lambda key: None)
    messages = tuple(decoder.decode(each, Message) for each in data)
    if [message.role for message in messages] != ["user", "assistant"]:
        raise ValueError(f"turn {id} is not a message and its reply")
    return Turn(id, messages)


def _carries_on(chat_state: ChatState, before: ChatState) -> bool:
    old, new = before.history, chat_state.history
    if chat_state.changes[: len(before.changes)] != before.changes:
        return False
    if before.settings != chat_state.settings and not old.calls:
        return False  # With no history, this is the only sign of an erase.
    parts = {"transcript", *LISTS}
    if _has_learned(old.exchanges, new.exchanges):
        parts.remove("exchanges")
    return all(getattr(new, part).grew_from(getattr(old, part)) for part in parts)


def _has_learned(old: Log[Exchange], new: Log[Exchange]) -> bool:
    """Whether the old exchanges stand, but for what has been learned from the last."""
    if new.grew_from(old) or len(new) < len(old):
        return False
    *earlier, last = old
    now = new[len(earlier)]
    if last.learned in (Learned(), NOT_YET):
        now = replace(now, learned=last.learned)
    return last == now and all(map(operator.is_, earlier, new))
