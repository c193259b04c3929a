"""Which tool wrote these JSON records, and which conversations they hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from memory.errors import LabError
from memory.labs.replay import wrappers
from memory.labs.replay.chatgpt import is_from_chatgpt, read_chatgpt
from memory.labs.replay.dialects import Fields, fields_of, first_of, is_a_message
from memory.labs.replay.items import Items
from memory.labs.replay.openai_messages import read_messages
from memory.labs.replay.recording import Recording, tidy
from memory.saving import files

UNKNOWN = (
    "not a format that Replay reads. It reads a list of messages, an API's log, the "
    "exports of ChatGPT, Claude, Claude Code and Open WebUI, LoCoMo, LongMemEval, an "
    "exported session, and “User:” and “Assistant:” text."
)
_TITLES = ("title", "sample_id", "question_id", "name")
TOO_DEEP = "The file nests too deeply."


@dataclass(frozen=True)
class Choice:
    """A conversation is read only if chosen, so a fault in another costs nothing."""

    title: str
    reader: Callable[[], Recording]
    has_questions: bool = False
    remarks: tuple[str, ...] = ()  # On what was left out of the whole file.
    doubt: str = ""  # Why its letters may be misread.

    def read(self) -> Recording:
        try:
            recording = self.reader()
        except RecursionError:
            raise LabError(TOO_DEEP) from None
        remarks = recording.remarks + self.remarks
        return replace(recording, remarks=remarks, doubt=self.doubt)


def recognised(items: Items, title: str) -> list[Choice]:
    if not items:
        raise LabError("It has no messages to replay.")
    is_a_chat_a_line = all(items.data.startswith(b"[", at) for _, at, _ in items.found)

    def record(i: int) -> Fields:
        place, value = items.at(i)
        return fields_of(wrappers.as_chat(value) if is_a_chat_a_line else value, place)

    def read_call(name: str, i: int) -> Recording:
        return read_messages(name, wrappers.messages_of(record(i)))

    def read_chat(name: str, i: int) -> Recording:
        return _read(name, record(i), f"{items.unit} {items.found[i][0]}")

    places, name = range(len(items)), title or "Conversation"
    if len(items) == 2 and not wrappers.has_messages(record(1)):  # One logged call?
        call = wrappers.as_chat([record(0), record(1)])
        if wrappers.is_a_call(call):
            return [Choice(name, partial(wrappers.read_chat, name, call))]
    first_few = map(record, places[:100])
    if not wrappers.is_a_chat(record(0)) and any(map(is_a_message, first_few)):
        return [Choice(name, partial(read_messages, name, items))]
    choices = []
    calls = [i for i in places if wrappers.is_a_call(record(i))]
    failed = sum(wrappers.has_failed(record(i)) for i in set(places) - set(calls))
    if calls and len(calls) + failed == len(items) > 1:
        remarks = (f"calls that failed: {failed:,}",) if failed else ()
        for number, last in enumerate(wrappers.last_calls(map(record, calls)), 1):
            name = f"Conversation {number}"
            reader = partial(read_call, name, calls[last])
            choices.append(Choice(name, reader, remarks=remarks))
        return choices
    if not any(_is_known(record(i)) for i in places):
        raise LabError(f"{items.unit} {items.found[0][0]} is {UNKNOWN}")
    for i, fields in enumerate(map(record, places)):
        name = tidy(first_of(fields, _TITLES))[:120] or title
        name = name or ("Conversation" if len(items) == 1 else f"Conversation {i + 1}")
        if fields.get("format") == files.FORMAT:
            choices += _exported(name, fields)
        else:
            asks = bool(first_of(fields, ("qa", "questions", "haystack_sessions")))
            choices.append(Choice(name, partial(read_chat, name, i), asks))
    return choices


def _is_known(fields: Fields) -> bool:
    marks = {"speaker_a", "haystack_sessions", "conversation", "format"}
    is_marked = bool(fields.keys() & marks)
    return is_marked or is_from_chatgpt(fields) or wrappers.has_messages(fields)


def _read(title: str, fields: Fields, place: str) -> Recording:
    if is_from_chatgpt(fields):
        return read_chatgpt(title, fields)
    if isinstance(fields.get("conversation"), dict) or "speaker_a" in fields:
        return wrappers.read_locomo(title, fields)
    if "haystack_sessions" in fields:
        return wrappers.read_long_mem_eval(title, fields)
    if wrappers.has_messages(fields):
        return wrappers.read_chat(title, fields)
    raise LabError(f"{place} is {UNKNOWN}")


def _exported(title: str, document: Fields) -> list[Choice]:
    choices, remarks = [], ("its saved requests, summaries and settings",)
    for name, chat in files.from_document(document)[1].items():
        has_own_reply = any(not each.borrowed for each in chat.history.exchanges)
        if (turns := chat.history.transcript) and (name == "chat" or has_own_reply):
            lane = name.removeprefix("lane.")
            name = title if name == "chat" else f"{title}: lane {lane}"
            choices.append(Choice(name, partial(Recording, name, turns, (), remarks)))
    if not choices:
        raise LabError("It has no messages to replay.")
    return choices
