"""A responder that tests can steer, and shorthand for using it."""

import re
import threading
from collections import deque
from datetime import UTC, datetime

from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.file.reader import read_facts
from memory.long_term.file.records import dump
from memory.long_term.store import Snapshot
from memory.models.estimate import ESTIMATE
from memory.models.responder import Answer, Responder
from memory.settings import Settings

NOW = datetime(2027, 1, 1, tzinfo=UTC)
FAIL = LabError("It timed out.")


class Fake(Responder):
    """Replies "Noted.", and summarizes by listing the tags (like T7X) that it was
    shown, unless told otherwise.
    """

    name, reply_tokens, counter = "Fake", 0, ESTIMATE

    def __init__(self, context_limit=100_000):
        self.context_limit = context_limit
        self.seen, self.next = (
            [],
            {"reply": deque(), "summary": deque(), "extraction": deque()},
        )
        self.started, self.may_finish = threading.Event(), threading.Event()
        self.may_finish.set()

    def options(self, context):
        return {"model": "fake"}

    def answer(self, context, on_text, caller=None):
        self.seen.append(context)
        self.started.set()
        assert self.may_finish.wait(10)
        tags = " ".join(dict.fromkeys(re.findall(r"T\d+X", context.question)))
        usual = (
            f"- They mentioned {tags}".strip()
            if context.purpose == "summary"
            else "Noted."
        )
        text = (
            self.next[context.purpose].popleft()
            if self.next[context.purpose]
            else usual
        )
        if isinstance(text, Exception):
            raise text
        on_text(text)
        return Answer(text)

    def calls(self, purpose):
        return [context for context in self.seen if context.purpose == purpose]


def chat_with(responder=None, store=None, **settings):
    store = store or Snapshot()
    return Conversation(
        responder or Fake(),
        Settings(**settings),
        store,
        clock=lambda: NOW,
        find_embed=lambda: None,
    )


def say(chat, *lines):
    return [chat.send(line) for line in lines][-1]


def tagged(count, start=1):
    return [f"Here is T{n}X." for n in range(start, start + count)]


def text_of(context):
    return "\n".join(message.text for message in context.request())


def sent(exchange):
    return text_of(exchange.call.context)


def facts_of(profile):
    return read_facts(dump(profile).encode()).facts


def lines(store):
    return [fact.line for fact in store.load() if fact.is_current(NOW)]


def on_disk(store):
    return "".join(
        path.read_text("utf-8") for path in store.place.path.parent.iterdir()
    )
