"""The model manages its own memory, by calling add, update or delete.

A server gets real tools. The local model gets a grammar that allows the same calls.
Either way a call is only a proposal, which the policy and the user may still decline.
"""

import json
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from memory import prompts
from memory.context import Context, Note, as_data
from memory.errors import LabError
from memory.extras import with_extras
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Fact, Facts, as_text
from memory.long_term.keys import canonical
from memory.models.responder import Responder
from memory.text.words import mentions, sentences

MAX_CALLS = 4  # For the grammar, as a small model would otherwise go on for ever.
TOOLS = {
    "add": ("Store a new lasting fact about the user.", ("key", "value")),
    "update": ("Give a stored fact a new value.", ("key", "value")),
    "delete": ("Mark a stored fact as no longer true.", ("key",)),
}


class _Arguments(BaseModel):
    key: str
    value: str = ""


class _Call(BaseModel):
    name: Literal["add", "update", "delete"]
    arguments: _Arguments


class _Calls(BaseModel):
    calls: list[_Call]


def request(message: str, related: Facts, responder: Responder) -> Context:
    lines = [f"{key}: {as_text(fact.value)}" for key, fact in _by_key(related).items()]
    stored = as_data(prompts.FACTS_HEADING, lines or ["(none)"])
    task = prompts.SELF_EDITING
    if not responder.calls_tools:
        task += prompts.SELF_EDITING_AS_JSON
    rules = Note.instructing(task, why="Tells the model when to call which tool.")
    facts = Note("facts", "related facts", "The model may change these.", stored)
    context = Context((rules, facts), (), message, responder.counter, "extraction")
    if responder.calls_tools:
        return with_extras(context, tools=json.dumps(_tools()))
    return with_extras(context, schema=json.dumps(_grammar(related)))


def proposals(answer: str, message: str, related: Facts) -> list[Proposal]:
    try:
        calls = _Calls.model_validate_json(answer).calls
    except ValidationError:
        problem = "The model did not call the tools as they are defined."
        raise LabError(problem) from None
    return [_proposal(call, message, related) for call in calls]


def _proposal(call: _Call, message: str, related: Facts) -> Proposal:
    key, value = call.arguments.key.strip(), call.arguments.value.strip()
    words = next((s for s in sentences(message) if mentions(s, value)), message)[:300]
    old = _by_key(related).get(key) if call.name != "add" else None
    if call.name == "delete" and old:
        return Proposal(old.key, as_text(old.value), words, retracts=True)
    objection = ""
    if call.name == "delete":
        objection = f"The model tried to delete “{key}”, which is not stored."
    elif not (key and mentions(message, value)):
        objection = f"The model gave “{value}”, and the user did not write that."
    replaces = as_text(old.value) if old else ""
    key = old.key if old else canonical(key)
    return Proposal(key, value, words, objection=objection, replaces=replaces)


def _by_key(related: Facts) -> dict[str, Fact]:
    """A key that holds several values is numbered, so that a call can name one."""
    named: dict[str, Fact] = {}
    for fact in related:
        count = 1 + sum(other.key == fact.key for other in named.values())
        named[fact.key if count == 1 else f"{fact.key}_{count}"] = fact
    return named


def _tools() -> list[dict[str, Any]]:
    return [
        {"name": name, "description": about, "parameters": _strings(fields)}
        for name, (about, fields) in TOOLS.items()
    ]


def _grammar(related: Facts) -> dict[str, Any]:
    options = []
    for name, (_, fields) in TOOLS.items():
        arguments = _strings(fields)
        if name != "add":
            arguments["properties"]["key"] = {"enum": list(_by_key(related))}
        if name == "add" or related:
            options.append(_object(name={"const": name}, arguments=arguments))
    calls = {"type": "array", "items": {"anyOf": options}, "maxItems": MAX_CALLS}
    return _object(calls=calls)


def _strings(names: tuple[str, ...]) -> dict[str, Any]:
    return _object(**{name: {"type": "string"} for name in names})


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
