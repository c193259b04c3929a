"""While a person reads or types, the local model reads what it will need next.

It writes nothing and nothing is counted. A real request always goes first.
"""

from contextlib import suppress

from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.extraction import judge
from memory.models.responder import Responder


def fixed_prompts(responder: Responder) -> None:
    """The default instructions, and the long start of each question to the judge."""

    def requests() -> list[Context]:
        judging = judge.blank_requests(responder) if responder.can_judge else []
        return [Conversation(responder).build_context(), *judging]

    responder.read_ahead(requests)


def next_request(chat: Conversation) -> None:
    """All of it but the question, unless the question decides what is sent."""

    def requests() -> list[Context]:
        with suppress(LabError):
            blank = chat.build_context()
            asked = chat.build_context(chat.history.transcript[-1].question)
            is_settled = blank.request()[:-1] == asked.request()[:-1]
            if is_settled and blank.tokens < chat.responder.room:
                return [blank]
        return []

    chat.responder.read_ahead(requests, chat.caller.lane)
