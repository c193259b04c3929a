"""The LoCoMo benchmark's format: two named people, in dated sessions.

The first takes the user's side.
"""

import re
from typing import Any

from memory.activities.replay.recording import (
    Builder,
    Question,
    Recording,
    fields_of,
    list_of,
    tidy,
)
from memory.errors import LabError
from memory.transcript import Role


def read_locomo(title: str, sample: dict[str, Any]) -> Recording:
    builder = Builder(title)
    talk = fields_of(sample.get("conversation", sample), '"conversation"')
    sessions = [key for key in talk if re.fullmatch(r"session_\d{1,6}", key)]
    declared = filter(None, map(talk.get, ("speaker_a", "speaker_b")))
    names = {name.casefold(): name for name in map(tidy, declared)}
    said: dict[str, str] = {}
    for key in sorted(sessions, key=lambda key: int(key[8:])):
        for number, raw in enumerate(list_of(talk[key], f'"{key}"'), 1):
            message = fields_of(raw, place := f"Message {number} of {key}")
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
            role: Role = (
                "user" if speaker == next(iter(names.values())) else "assistant"
            )
            builder.add(place, role, text, speaker, talk.get(f"{key}_date_time"))
    asked = enumerate(list_of(sample.get("qa"), '"qa"'), 1)
    return builder.finish([_question(n, raw, said, builder) for n, raw in asked])


def _question(
    number: int, raw: Any, said: dict[str, str], builder: Builder
) -> Question:
    fields = fields_of(raw, f"Question {number}")
    if not (text := tidy(fields.get("question"))):
        raise LabError(f'Question {number} has no "question".')
    given = fields.get("evidence") or []
    ids = [
        _id(id)
        for each in (given if isinstance(given, list) else [given])
        for id in re.findall(r"[^\s,;]+", str(each))
    ]
    # Marking it on the rest would make it look easier than it is.
    if not all(said.get(id) for id in ids):
        builder.skipped["the evidence of questions that name a missing message"] += 1
        ids = []
    return Question(text, tuple(said[id] for id in ids), tidy(fields.get("answer")))


def _id(value: Any) -> str:
    return tidy(value).casefold()
