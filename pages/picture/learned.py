"""What was learned from a message, and why something was not."""

import json
from collections.abc import Callable, Iterable, Iterator

from memory import prompts
from memory.long_term.facts import Fact, name_facts
from memory.long_term.learning import Edit, Learned
from memory.long_term.overruling import restorable
from memory.models.responder import Call
from pages.panels.markup import (
    caution,
    chip,
    difference,
    remark,
    tag,
    text,
)

SURE_FROM = 0.9  # A higher confidence is in the fact's record, and not in the chat.


def remarks(learned: Learned) -> Iterator[str]:
    # An old session may have a confidence that no model gave.
    has_odds = any(call.answer.odds for call in learned.calls)
    for edit in learned.edits:
        saved = chip(f"{edit.verb} · {edit.fact.line}", "facts")
        yield remark(saved, _about(edit, has_odds))
    for edit in learned.held:
        yield remark(chip(f"Sent for your review · {edit.fact.line}", "waiting"))
    for why in learned.why_declined():
        yield remark(chip("Not stored"), why)
    if learned.erased:
        names = name_facts(learned.forgotten) or ", ".join(learned.erased[:5])
        done = "The app did this, whatever the model says."
        done += " Take back restores it." if restorable(learned) else ""
        yield remark(chip(f"Forgotten · {names}", "facts"), done)
    for call in learned.calls:
        task = call.context.notes[0].text
        if task.startswith(prompts.SELF_EDITING) and not call.error:
            yield from _self_editing(call, learned)
    yield caution(learned.warning)


def _about(edit: Edit, has_odds: bool) -> str:
    words, confidence = edit.proposal.words, edit.proposal.confidence
    parts = [] if words == edit.fact.value else [f"From “{words}”"]
    if edit.before and not edit.before.has_value(edit.fact.value):
        parts.append(f"“{edit.before.value_text}” moved to its history")
    if edit.is_as_typed:
        parts.append("It is saved as you typed it")
    if has_odds and confidence is not None and confidence < SURE_FROM:
        parts.append(f"The model is {confidence:.0%} sure that this is a lasting fact")
    return " · ".join(parts)


def _self_editing(call: Call, learned: Learned) -> Iterator[str]:
    """What the model asked for, what that cost, and the JSON before and after."""
    tokens = call.usage.input_tokens + call.usage.output_tokens
    cost = f"One more call, {tokens:,} tokens, {call.seconds:.1f} s"
    answer = tag("raw", text(call.answer.text[:600]), name="span")
    yield remark(chip(cost) + " " + answer)
    dump = json.JSONEncoder(ensure_ascii=False).encode
    yield before_and_after(learned.edits, lambda fact: dump({fact.key: fact.value}))


def before_and_after(edits: Iterable[Edit], describe: Callable[[Fact], str]) -> str:
    changes = []
    for edit in edits:
        if edit.before:
            changes.append(("removed", describe(edit.before)))
        if not edit.proposal.retracts:
            changes.append(("added", describe(edit.fact)))
    return difference(changes)
