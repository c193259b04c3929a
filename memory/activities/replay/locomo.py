"""The LoCoMo benchmark's format: two named people, in dated sessions.

The first takes the user's side.
"""

import re
from dataclasses import replace
from typing import Any

from memory.activities.replay.dialects import Fields, fields_of, list_of, one_or_many
from memory.activities.replay.recording import Builder, Recording, read_question, tidy
from memory.errors import LabError
from memory.transcript import Message


def read_locomo(title: str, sample: Fields) -> Recording:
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
            is_first = speaker == next(iter(names.values()))
            spoken = Message("user" if is_first else "assistant", text, speaker)
            builder.add(place, spoken, talk.get(f"{key}_date_time"))
    questions = []
    for number, raw in enumerate(list_of(sample.get("qa"), '"qa"'), 1):
        fields = fields_of(raw, f"Question {number}")
        evidence = _evidence(fields, said, builder)
        questions.append(replace(read_question(number, fields), evidence=evidence))
    return builder.finish(questions)


def _evidence(asked: Fields, said: dict[str, str], builder: Builder) -> tuple[str, ...]:
    """A question names its evidence by the ids of messages."""
    given = " ".join(map(str, one_or_many(asked.get("evidence") or [])))
    evidence = tuple(said.get(_id(id), "") for id in re.findall(r"[^\s,;]+", given))
    if all(evidence):
        return evidence
    # Marking it on the rest would make it look easier than it is.
    builder.skipped["the evidence of questions that name a missing message"] += 1
    return ()


def _id(value: Any) -> str:
    return tidy(value).casefold()
