"""Let a model find the facts, then check each against what the user really wrote."""

import json
import re

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from memory import prompts
from memory.context import Context
from memory.errors import LabError
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.keys import canonical
from memory.models.responder import Responder
from memory.parts import Note
from memory.text.words import mentions


class Found(BaseModel):
    model_config = ConfigDict(extra="forbid")
    key: str
    value: str
    words: str
    confidence: float = Field(ge=0, le=1)
    lasting: bool
    negated: bool


class Findings(BaseModel):
    model_config = ConfigDict(extra="forbid")
    facts: list[Found]


def request(message: str, responder: Responder) -> Context:
    task = Note.instructing(
        prompts.EXTRACTION, why="Tells the model what counts as a fact."
    )
    schema = json.dumps(Findings.model_json_schema())
    return Context(
        (task,), (), message, responder.counter, purpose="extraction", schema=schema
    )


def proposals(answer: str, message: str) -> list[Proposal]:
    try:
        # A server that does not enforce the schema may wrap its JSON in a code fence.
        findings = Findings.model_validate_json(
            re.sub(r"^```\w*|```$", "", answer.strip())
        )
    except ValidationError:
        raise LabError(
            "The model's answer is not the JSON that was asked for."
        ) from None
    return [_checked(found, message) for found in findings.facts]


def _checked(found: Found, message: str) -> Proposal:
    supported = (
        found.key.strip()
        and mentions(message, found.words)
        and mentions(found.words, found.value)
    )
    return Proposal(
        key=canonical(found.key),
        value=found.value.strip(),
        words=found.words,
        confidence=found.confidence,
        retracts=found.negated,
        passing=not found.lasting,
        objection="" if supported else "The user did not write that.",
    )
