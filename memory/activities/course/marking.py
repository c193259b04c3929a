"""Marking `remember` and `recall` by what they do, also on cases that the student has not seen."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from memory import prompts
from memory.activities.course.cells import Case, Program
from memory.activities.course.own_store import STARTER, Today, recalled, today
from memory.context import Context, Note, as_data
from memory.conversation import Conversation
from memory.errors import StrategyFailed
from memory.history import History
from memory.runtime.jobs import Live
from memory.settings import Settings
from memory.text.words import mentions, phrase_pattern

SMALL_TALK = ("Hello.", "Thank you.")
OTHER_WORD = (
    "marmalade"  # It takes the phrase's place, to see if `recall` reads the JSON.
)


@dataclass(frozen=True)
class Tomorrow:
    request: Context
    reply: str
    miss: str  # Empty if the goal is met.


def tomorrow(cell: Program, code: str, chat: Conversation, live: Live) -> Tomorrow:
    """A new session. Its request has only what `recall` returns."""
    code = code or STARTER
    day = today(code, cell.say)
    lines = recalled(code, day.saved, cell.ask)
    chat.restore(History(), Settings(long_term=False))
    request = chat.build_context(cell.ask)
    if lines:
        facts = as_data(prompts.FACTS_HEADING, lines)
        note = Note("facts", "your recall", "It returned this.", facts)
        request = request.with_note(note)
    reply = chat.reply(cell.ask, live.add_text, request).turn.reply
    return Tomorrow(request, reply, next(_misses(cell, code, day, lines), ""))


def _misses(cell: Program, code: str, day: Today, lines: list[str]) -> Iterator[str]:
    """What can be seen on the page comes first. Each later miss shows its case."""
    word = f"“{cell.trace}”"
    is_saved, is_sent = (mentions(x, cell.trace) for x in (day.saved, "\n".join(lines)))
    holding = [file for file in day.files if mentions(file, cell.trace)]
    if cell.program == "remembers" and not is_saved:
        yield f"{word} is not in the JSON. Save it in remember."
    if not holding:
        yield f"{word} was never in the JSON. Save it, and remove it only when the user asks."
    if cell.program == "remembers" and not is_sent:
        yield f"{word} is saved, but it was not sent. Return it from recall."
    if cell.program == "forgets" and (is_saved or is_sent):
        yield f"{word} is still {'in the JSON' if is_saved else 'sent by recall'}."

    for case in (*cell.case, *_usual_cases(cell, day)):
        yield from _miss_of(case, code)
    yield from _miss_of_recall(cell, code, holding[-1])


def _usual_cases(cell: Program, day: Today) -> Iterator[Case]:
    """These hold for any lesson's lines."""
    yield Case(say=SMALL_TALK[:1], lacks=(cell.trace,))
    telling = next(n for n, file in enumerate(day.files) if mentions(file, cell.trace))
    values = _values(day.files[telling])
    known = {key: x for key, x in values.items() if mentions(x, cell.trace)}
    yield Case(say=(*cell.say[: telling + 1], *SMALL_TALK)[-20:], has=known)
    if cell.program == "forgets":
        told = " ".join(cell.say[:telling])
        others = {
            key: x
            for key, x in values.items()
            if key not in known and mentions(told, x)
        }
        yield Case(say=cell.say, has=others)


def _miss_of(case: Case, code: str) -> Iterator[str]:
    tried = "We also tried " + ", then ".join(f"“{line}”" for line in case.say) + "."
    try:
        saved = today(code, case.say).saved
    except StrategyFailed as failure:
        yield f"{tried} {failure}"
        return
    found = f"{tried} The JSON was {json.dumps(json.loads(saved), ensure_ascii=False)[:200]}."
    for key, word in case.has.items():
        value = _values(saved).get(key.casefold(), "")
        if value != word and not mentions(value, word):
            yield f"{found} It should have “{word}” under “{key}”."
    for word in case.lacks:
        if mentions(saved, word):
            yield f"{found} It should not have “{word}”."


def _miss_of_recall(cell: Program, code: str, saved: str) -> Iterator[str]:
    """It must send what the JSON holds, whatever that is."""
    changed = phrase_pattern(cell.trace).sub(OTHER_WORD, saved)
    for file in ("{}", changed):
        # Code that fails on an empty memory does at least read it.
        with suppress(StrategyFailed):
            sent = "\n".join(recalled(code, file, cell.ask))
            is_missed = file == changed and not mentions(sent, OTHER_WORD)
            if mentions(sent, cell.trace) or is_missed:
                shown = json.dumps(json.loads(file), ensure_ascii=False)[:200]
                tried = f"We also tried recall on {shown}, and it sent “{sent[:200]}”."
                yield f"{tried} Read the value from memory."


def _values(saved: str) -> dict[str, str]:
    """Each key's value as text. A key inside an inner dict counts as its own."""
    values, waiting = {}, [json.loads(saved)]
    while waiting:
        for key, value in waiting.pop().items():
            if isinstance(value, dict):
                waiting.append(value)
            else:
                values[key.casefold()] = (
                    value if isinstance(value, str) else json.dumps(value)
                )
    return values
