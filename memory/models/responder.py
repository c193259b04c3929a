"""What the engine needs from a model, and the record it keeps of each call."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from secrets import token_hex
from typing import Any

from memory.context import Context, Note, Purpose
from memory.errors import LabError
from memory.extras import extras_of, with_extras
from memory.models.caller import ANYONE, Caller
from memory.tokens import TokenCounter

OnText = Callable[[str], None]
TAKEN_BACK = "It was taken back, so its words are gone. It is still counted."
NO_ODDS = (
    "This responder does not say how likely its words were. The local model does. "
    "With any responder, “What if” on Compare asks again with a part left out."
)


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int
    cached_tokens: int | None = None  # Of the input, if a server reported it.


@dataclass(frozen=True)
class Answer:
    text: str
    usage: Usage | None = None  # As a server reported it.
    reused: bool = False  # An identical request had already been computed.
    warning: str = ""
    # How many of the request's tokens were not in the model's cache.
    fresh_tokens: int | None = None
    reasoning: str = ""  # What the model wrote beside its answer. It is never resent.
    is_cut_off: bool = False  # It stopped at the limit on its length.
    # For a question with fixed answers, how likely each was. They add up to 1.
    odds: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Reading:
    """How far a model has come with the tokens of a request that are new to it."""

    done: int
    total: int


@dataclass(frozen=True)
class Likelihood:
    """How likely a model finds one word of a reply, from 0 to 1."""

    chance: float
    instead: str = ""  # How it would have gone on, if not with that word.


class Responder(ABC):
    """Turns a context into text. It keeps nothing that could change a later answer."""

    name: str  # As shown on screen.
    context_limit: int
    reply_tokens: int  # The part of the limit that is kept free for the answer.
    takes_opening = False
    can_extract = False
    can_judge = False  # It can tell a lasting fact from chatter.
    gives_odds = False  # Its answers have `odds`.
    judges_changes = False  # We have measured that it can tell when a fact has ended.
    calls_tools = False
    is_large = False  # It can be trusted to find a meaning in other words.

    @abstractmethod
    def answer(
        self, context: Context, on_text: OnText, caller: Caller = ANYONE
    ) -> Answer:
        """Pass each piece to `on_text` as it comes. With no answer, raise LabError."""

    @abstractmethod
    def options(self, context: Context) -> dict[str, Any]:
        """What goes with the messages: `model` at the least."""

    @property
    @abstractmethod
    def counter(self) -> TokenCounter: ...

    @property
    def can_compact(self) -> bool:
        """Whether it makes sealed items, and takes them back."""
        return False

    @property
    def preparing(self) -> bool:
        """Whether an answer would have to wait for a download."""
        return False

    def one_off(
        self, purpose: Purpose, task: str, question: str, opening: str = ""
    ) -> Context:
        """A request that is not part of a chat, such as one for a summary."""
        notes = (Note.instructing(task, why="Sets the model's task."),)
        context = Context(notes, (), question, self.counter, purpose)
        return with_extras(context, opening=opening if self.takes_opening else "")

    def weigh(
        self,
        context: Context,
        reply: str,
        places: Sequence[range],
        on_text: OnText,
        caller: Caller = ANYONE,
    ) -> list[Likelihood]:
        """For each word of `reply`, as the answer to this request. It needs `gives_odds`."""
        raise LabError(NO_ODDS)

    def read_ahead(self, requests: Callable[[], list[Context]], lane: int = 0) -> None:  # noqa: B027
        """Requests like these are coming. A model with a cache can read them now."""

    def reading(self, context: Context) -> Reading | None:
        """For a request that is being answered, if the responder can tell."""
        return None

    @property
    def place_in_queue(self) -> int:
        """Where this user's next request waits for a shared model. 0 if none waits."""
        return 0

    @property
    def room(self) -> int:
        """The largest request it takes, in tokens."""
        return self.context_limit - self.reply_tokens


class Wrapper(Responder):
    """Stands in for another responder. A subclass changes one thing about it."""

    def __init__(self, real: Responder) -> None:
        self.real, self.name = real, real.name
        self.calls_tools = real.calls_tools
        self.takes_opening, self.can_extract = real.takes_opening, real.can_extract
        self.can_judge, self.gives_odds = real.can_judge, real.gives_odds
        self.is_large, self.judges_changes = real.is_large, real.judges_changes

    def __getattr__(self, name: str) -> int:
        """Its limits are looked up each time, because a server may tell them late."""
        if name not in ("context_limit", "reply_tokens"):
            raise AttributeError(name)
        return int(getattr(self.real, name))

    @property
    def counter(self) -> TokenCounter:
        return self.real.counter

    @property
    def can_compact(self) -> bool:
        return self.real.can_compact

    @property
    def preparing(self) -> bool:
        return self.real.preparing

    @property
    def place_in_queue(self) -> int:
        return self.real.place_in_queue

    def answer(
        self, context: Context, on_text: OnText, caller: Caller = ANYONE
    ) -> Answer:
        return self.real.answer(context, on_text, caller)

    def weigh(
        self,
        context: Context,
        reply: str,
        places: Sequence[range],
        on_text: OnText,
        caller: Caller = ANYONE,
    ) -> list[Likelihood]:
        return self.real.weigh(context, reply, places, on_text, caller)

    def options(self, context: Context) -> dict[str, Any]:
        return self.real.options(context)

    def read_ahead(self, requests: Callable[[], list[Context]], lane: int = 0) -> None:
        self.real.read_ahead(requests, lane)

    def reading(self, context: Context) -> Reading | None:
        return self.real.reading(context)


def new_call_id() -> str:
    return token_hex(6)


@dataclass(frozen=True)
class Call:
    """One call to a model, kept so that it can be inspected as it was sent."""

    context: Context
    responder: str
    options: dict[str, Any]
    answer: Answer
    error: str
    seconds: float
    usage: Usage  # What the server reported, or else our own count.
    first_text_seconds: float | None = None
    # Lanes can share a call. By this it is counted once.
    id: str = field(default_factory=new_call_id, metadata={"ours": True})

    @property
    def model(self) -> str:
        return str(self.options["model"])

    @property
    def accuracy(self) -> str:
        return "reported" if self.answer.usage else self.context.counter.accuracy

    def borrowed(self) -> "Call":
        """For another lane, which gets the reply but never made the request."""
        question = Context((), (), self.context.question, self.context.counter)
        return replace(self, context=question, answer=Answer(self.answer.text))

    def taken_back(self) -> "Call":
        """It was paid for, so its numbers stay. Its words go."""
        empty = Context((), (), "", self.context.counter, self.context.purpose)
        answer = Answer("", self.answer.usage, self.answer.reused)
        return replace(self, context=empty, answer=answer, error=TAKEN_BACK)


def raw_request(context: Context, options: dict[str, Any]) -> dict[str, Any]:
    """The body, in a shape that OpenAI, Ollama, llama.cpp and vLLM all accept.

    Options for Chat Completions hold a place for "messages".
    """
    if "messages" in options:
        return options | {"messages": context.as_json()}
    items = [{"type": "message", **message} for message in context.as_json()]
    if sealed := extras_of(context).sealed:
        after_system = int(bool(context.notes))
        items[after_system:after_system] = json.loads(sealed.items)
    return options | {"input": items}
