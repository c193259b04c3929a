"""Finding the messages inside a conversation, a logged call or a benchmark's record."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from memory.errors import LabError
from memory.imported import ImportedMessage
from memory.labs.replay import dialects
from memory.labs.replay.dialects import Fields, fields_of, first_of, list_of
from memory.labs.replay.openai_messages import read_messages
from memory.labs.replay.recording import (
    Builder,
    Recording,
    read_day,
    read_question,
    tidy,
)
from memory.models.items import text_of


def has_messages(fields: Fields) -> bool:
    return any(name in _opened(fields) for name in dialects.LISTS)


def read_chat(title: str, fields: Fields) -> Recording:
    questions = fields.get("questions", fields.get("qa"))
    chat = _opened(fields)
    last = first_of(_history(chat) or chat, dialects.LEAF)
    return read_messages(title, messages_of(fields), questions, last)


def messages_of(fields: Fields) -> list[tuple[str, Any]]:
    """A logged call keeps its instructions and its reply beside the messages."""
    chat = _opened(fields)
    name = next(name for name in dialects.LISTS if name in chat)
    tree = _history(chat).get("messages", {}).items()
    listed = [{"id": id} | fields_of(x, "A message") for id, x in tree] or chat[name]
    if name == "input" and isinstance(listed, str):
        listed = [{"role": "user", "content": listed}]
    numbered = enumerate(list_of(listed, f'"{name}"'), 1)
    placed = [(f"ImportedMessage {number}", raw) for number, raw in numbered]
    if first_of(chat, dialects.SETUP):
        placed.insert(0, ("The setup", {"role": "system"}))
    return placed + [("The reply", item) for item in _replies(fields)]


def last_calls(calls: Iterable[Fields]) -> list[int]:
    """An API's log has a line for each call, and each request repeats the chat so far.

    So a call that carries on from an earlier one takes its place. Returns the last
    call of each chat.
    """
    chats: dict[int, int] = {}  # By a hash of their requests.
    for i, call in enumerate(calls):
        mark, earlier = 0, None
        for place, raw in messages_of(call):
            if place.startswith("ImportedMessage"):
                earlier = mark if mark in chats else earlier
                mark = hash((mark, repr(raw)))
        chats.pop(mark if earlier is None else earlier, None)
        chats[mark] = i
    return list(chats.values())


def as_chat(line: list[Any]) -> Fields:
    """A line that is a list holds a chat's messages, or a request and its response."""
    if line[1:] and isinstance(line[0], dict) and is_a_chat(fields_of(line[0], "")):
        response = line[1] if isinstance(line[1], dict) else None  # Or its errors.
        return {"request": line[0], "response": response}
    return {"messages": line}


def is_a_chat(fields: Fields) -> bool:
    return not dialects.is_a_message(fields) and has_messages(fields)


def is_a_call(fields: Fields) -> bool:
    return has_messages(fields) and any(_replies(fields))


def has_failed(fields: Fields) -> bool:
    """A line of an API's log that has an error where the reply would be."""
    parts = (fields, fields.get("response"))
    has_an_error = any(isinstance(x, dict) and x.get("error") for x in parts)
    return has_an_error or "response" in fields or "request" in fields


def read_long_mem_eval(title: str, record: Fields) -> Recording:
    """Dated sessions, and one question whose evidence is marked in them."""
    dates = list_of(record.get("haystack_dates"), '"haystack_dates"')
    placed, evidence = [], []
    sessions = list(enumerate(list_of(record["haystack_sessions"], "The sessions")))
    if len(dates) == len(sessions):  # They are written as in "2023/05/20 (Sat) 02:21".
        sessions.sort(key=lambda x: (str(read_day(dates[x[0]])), str(dates[x[0]])))
    for n, session in sessions:
        for number, raw in enumerate(list_of(session, f"Session {n + 1}"), 1):
            message = fields_of(
                raw, place := f"ImportedMessage {number} of session {n + 1}"
            )
            day = "".join(map(str, dates[n : n + 1]))
            placed.append((place, message | {"date": day}))
            if message.get("has_answer"):
                evidence.append(text_of(message.get("content")))
    question = record | {"evidence": evidence}
    return read_messages(title, placed, [question] if record.get("question") else [])


def read_locomo(title: str, sample: Fields) -> Recording:
    """Two named people, in dated sessions. The first takes the user's side."""
    builder = Builder(title)
    talk = fields_of(sample.get("conversation", sample), '"conversation"')
    sessions = [key for key in talk if re.fullmatch(r"session_\d{1,6}", key)]
    declared = filter(None, map(talk.get, ("speaker_a", "speaker_b")))
    names = {name.casefold(): name for name in map(tidy, declared)}
    said: dict[str, str] = {}
    for key in sorted(sessions, key=lambda key: int(key[8:])):
        for number, raw in enumerate(list_of(talk[key], f'"{key}"'), 1):
            message = fields_of(raw, place := f"ImportedMessage {number} of {key}")
            if not (speaker := tidy(message.get("speaker"))) or "text" not in message:
                raise LabError(f'{place} needs a "speaker" and a "text".')
            speaker = names.setdefault(speaker.casefold(), speaker)
            if len(names) > 2:
                limit = "this format has only two speakers"
                raise LabError(f"{place} is by {speaker}, and {limit}.")
            text = said[_id(message.get("dia_id"))] = tidy(message["text"])
            if caption := tidy(message.get("blip_caption")):
                text += f" [Image: {caption}]"
            has_image = bool(caption or message.get("img_url"))
            builder.skipped["images, of which any caption is kept"] += has_image
            is_first = speaker == next(iter(names.values()))
            spoken = ImportedMessage("user" if is_first else "assistant", text, speaker)
            builder.add(place, spoken, talk.get(f"{key}_date_time"))
    questions = []
    for number, raw in enumerate(list_of(sample.get("qa"), '"qa"'), 1):
        fields = fields_of(raw, f"Question {number}")
        evidence = _evidence(fields, said, builder)
        questions.append(replace(read_question(number, fields), evidence=evidence))
    return builder.finish(questions)


def _evidence(asked: Fields, said: dict[str, str], builder: Builder) -> tuple[str, ...]:
    """A question names its evidence by the ids of messages."""
    given = " ".join(map(str, dialects.one_or_many(asked.get("evidence") or [])))
    evidence = tuple(said.get(_id(id), "") for id in re.findall(r"[^\s,;]+", given))
    if all(evidence):
        return evidence
    # Marking it on the rest would make it look easier than it is.
    builder.skipped["the evidence of questions that name a missing message"] += 1
    return ()


def _id(value: Any) -> str:
    return tidy(value).casefold()


def _opened(fields: Fields) -> Fields:
    for name in dialects.AROUND_A_CHAT:
        if isinstance(fields.get(name), dict):
            return _opened(fields_of(fields[name], name))
    return fields


def _history(chat: Fields) -> Fields:
    """Open WebUI keeps its tree here. The list beside it may be out of date."""
    tree = chat.get("history")
    is_a_tree = isinstance(tree, dict) and isinstance(tree.get("messages"), dict)
    return fields_of(tree, '"history"') if is_a_tree else {}


def _replies(fields: Fields) -> Iterator[Any]:
    response = fields.get("response")
    if isinstance(response, dict):
        inner = fields_of(response, '"response"')
        inner = fields_of(inner.get("body") or inner, '"response"')
        yield from [inner] if "role" in inner else _replies(inner)
        return
    for name, field in (("choices", "message"), ("candidates", "content")):
        for choice in list_of(fields.get(name), f'"{name}"')[:1]:
            yield fields_of(choice, "A choice").get(field)
    if isinstance(fields.get("message"), dict):  # Ollama's own API.
        yield fields["message"]
    for reply in filter(None, [fields.get("output"), response]):
        yield from reply if isinstance(reply, list) else [{"role": "ai", "text": reply}]
