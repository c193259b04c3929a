"""Version 1 of a saved conversation, field by field.

Each model stands for one of the engine's values. These names are in people's databases
and exports: to rename a value's field, rename it here too and keep the old name as its
`alias`. A new field needs a default.
"""

import json
import zlib
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from memory import context, extras, history, settings, transcript
from memory.long_term import facts, learning, ledger, selection
from memory.long_term.extraction import proposals
from memory.models import responder
from memory.models.relevance import Scores as LiveScores
from memory.saving.codec import CounterName, Many, Saved, TurnId, TurnIds
from memory.short_term import summary, task, triggers
from memory.short_term.guard import statements


def _naming_a_model(options: dict[str, Any]) -> dict[str, Any]:
    if not options.get("model"):
        raise ValueError("it names no model")
    return options


def _a_json_list(text: str) -> str:
    if not isinstance(json.loads(text), list):
        raise ValueError("it should be a list")
    return text


class Message(Saved, stands_for=transcript.Message):
    role: Literal["user", "assistant"]
    text: str


class Settings(Saved, stands_for=settings.Settings):
    instructions: str
    welcome: str = ""
    strategy: str
    max_turns: int | None
    max_messages: int | None
    max_tokens: int | None
    max_steps: int | None = None
    keep_results: int | None = None
    code: str = ""
    trigger: str = "turns"
    refresh_every: int
    trigger_percent: int = 70
    trigger_tokens: int = 400
    max_summary_tokens: int
    summary_prompt: str
    guard: bool
    long_term: bool
    extractor: str
    learn_when: str = "message"
    send_facts: str
    facts_on_short_term: bool = True
    review: bool
    keep_secrets: bool
    min_confidence: float


# A request and its answer.


class Note(Saved, stands_for=context.Note):
    source: context.Source
    label: str
    why: str
    text: str
    covers: int


class Span(Saved, stands_for=context.Span):
    source: context.Source
    why: str
    turns: TurnIds


class Hit(Saved, stands_for=extras.Hit):
    turn_id: int
    who: str
    text: str
    score: float
    sent: bool


class Sealed(Saved, stands_for=extras.Sealed):
    covers: int
    items: Annotated[str, AfterValidator(_a_json_list)]
    tokens: int


class Extras(Saved, stands_for=extras.Extras):
    opening: str
    schema_: str = Field(alias="schema")  # Pydantic has a `schema` of its own.
    attachment: Note | None = None
    hits: Many[Hit] = ()
    examples: Many[Message] = ()
    tools: str = ""
    sealed: Sealed | None = None


class Context(Saved, stands_for=extras.Extended):
    notes: Many[Note]
    spans: Many[Span]
    question: str
    counter: CounterName
    purpose: context.Purpose
    extras: Extras

    @classmethod
    def upgraded(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """The fields of the extras stood beside the others."""
        own = {name: fields[name] for name in fields if name in cls.model_fields}
        rest = {name: fields[name] for name in fields if name not in own}
        return {"extras": rest} | own


class Usage(Saved, stands_for=responder.Usage):
    input_tokens: int
    output_tokens: int
    cached_tokens: int | None = None


class Answer(Saved, stands_for=responder.Answer):
    text: str
    usage: Usage | None
    reused: bool
    warning: str
    fresh_tokens: int | None = None
    reasoning: str = ""
    is_cut_off: bool = False
    odds: dict[str, float] = Field(default_factory=dict)


class Call(Saved, stands_for=responder.Call):
    context: Context
    responder: str
    options: Annotated[dict[str, Any], AfterValidator(_naming_a_model)]
    answer: Answer
    error: str
    seconds: float
    usage: Usage
    first_text_seconds: float | None = None
    id: str

    @classmethod
    def upgraded(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """There was no id. No two calls take the very same time, so that can be one."""
        return {"id": repr(fields.get("seconds"))} | fields


class LoggedCall(Saved, stands_for=history.LoggedCall):
    turn_id: int
    call: Call


# Short-term memory.


class Statement(Saved, stands_for=statements.Statement):
    text: str
    turn_id: int


class Dropped(Saved, stands_for=summary.Dropped):
    text: str
    reason: str


class Summary(Saved, stands_for=summary.Summary):
    covers: int
    notes: Many[str]
    carried: Many[Statement]
    watched: Many[Statement]
    dropped: Many[Dropped]
    after_turn: int
    call: Call | None
    sealed: Sealed | None = None


class Compaction(Saved, stands_for=triggers.Compaction):
    cause: str
    after_turn: int
    items_before: int
    items_after: int
    tokens_before: int
    tokens_after: int


class Task(Saved, stands_for=task.Task):
    who: str
    name: str
    parameters: Many[str]
    phase: str
    scratchpad: Many[str]


# Long-term memory, as one turn saw it.


class Earlier(Saved, stands_for=facts.Earlier):
    value: Any
    timestamp: str


class Fact(Saved, stands_for=facts.Fact):
    id: str
    type: str
    key: str
    value: Any
    source: str
    timestamp: str
    words: str
    confidence: float | None
    expires: Annotated[datetime, AfterValidator(lambda at: at.astimezone(UTC))] | None
    history: Many[Earlier]
    extra: dict[str, Any]


class Scores(Saved, stands_for=LiveScores):
    values: Many[float]
    by_meaning: bool


class Selection(Saved, stands_for=selection.Selection):
    stored: Many[Fact]
    sent: Many[Fact]
    why: str
    scores: Scores | None


class Proposal(Saved, stands_for=proposals.Proposal):
    key: str
    value: str
    words: str
    confidence: float | None
    retracts: bool
    another: bool
    objection: str
    own_words: bool = False
    replaces: str = ""
    may_replace: Fact | None = None

    @classmethod
    def upgraded(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """`passing` only repeated the reason that is saved beside it."""
        return {name: fields[name] for name in fields if name != "passing"}


class Edit(Saved, stands_for=learning.Edit):
    proposal: Proposal
    fact: Fact
    corrects: bool
    before: Fact | None = None


class Declined(Saved, stands_for=learning.Declined):
    words: str
    reason: str
    proposal: Proposal | None = None


class Learned(Saved, stands_for=learning.Learned):
    edits: Many[Edit]
    held: Many[Edit]
    declined: Many[Declined]
    forgotten: Many[Fact] = ()
    erased: Many[str]
    calls: Many[Call] = ()
    warning: str
    id: str
    is_pending: bool = False

    @classmethod
    def upgraded(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """There was one call at most. `facts` was a copy of the store, and `forgets`
        repeated words of the message. There was no id.
        """
        gone = ("call", "facts", "forgets")
        calls = {"calls": [fields["call"]]} if fields.get("call") else {}
        kept = {name: fields[name] for name in fields if name not in gone}
        if "id" not in kept:
            has_changes = any(map(kept.get, ("edits", "declined", "forgotten")))
            kept["id"] = f"{zlib.crc32(json.dumps(kept).encode()):x}" * has_changes
        return kept | calls


class Change(Saved, stands_for=ledger.Change):
    before: Fact | None
    after: Fact | None
    cause: str
    is_forgetting: bool


# The history.


class Replaced(Saved, stands_for=history.Replaced):
    call: Call
    settings: Settings


class Borrowed(Saved, stands_for=history.Borrowed):
    strategy: str
    error: str


class Exchange(Saved, stands_for=history.Exchange):
    turn: TurnId
    call: Call
    settings: Settings
    summary: Summary
    selection: Selection
    learned: Learned
    task: Task
    replaced: Replaced | None = None
    script: str = ""
    script_line: int = 0
    borrowed: Borrowed | None = None


class Candidate(Saved, stands_for=history.Candidate):
    edit: Edit
    source: str
    stored: bool
    doubt: str
    ticked: bool = True


class State(Saved, stands_for=dict):
    """The settings, and the parts of the history that are not lists."""

    refreshed_after: int
    refreshed_in: str = ""
    warning: str
    task: Task
    handoff: Many[Candidate]
    escalation: str
    settings: Settings
    has_a_ledger: bool = False  # If not, one is worked out from the turns.


# Beside the lanes. These are saved whole, so an old value is never left behind.


class Action(BaseModel, extra="forbid"):
    after_turn: int
    command: str
    text: str


class Play(BaseModel, extra="forbid"):
    script: str
    title: str
    lines_played: int
    back_to: str
    facts: list[dict[str, Any]]  # As in a memory file.
    trace: str = ""
    question: str = ""


# The history's lists, each with the name that it is stored under and its kind of item.
LISTS: dict[str, tuple[str, type]] = {
    "exchanges": ("exchanges", history.Exchange),
    "summaries": ("summaries", summary.Summary),
    "calls": ("charges", history.LoggedCall),
    "compactions": ("compactions", triggers.Compaction),
}
