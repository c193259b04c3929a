"""A request that a student's program has built. It goes to the model as it came."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import cast, get_args

from memory.context import Block, Context, Source
from memory.errors import LabError
from memory.models.responder import Responder
from memory.short_term.limits import MAX_CHARACTERS, TooLarge
from memory.tokens import TokenCounter
from memory.transcript import Message, Role

MAX_MESSAGES = 1000
EXAMPLE = '[{"role": "user", "content": "Hello"}]'
Messages = tuple[Message, ...]


@dataclass(frozen=True)
class Given(Context):
    """Its roles may come in any order, which is never so in a request of the app's own."""

    messages: Messages = ()

    @classmethod
    def of(cls, messages: Messages, counter: TokenCounter) -> "Given":
        roles = [message.role for message in messages]
        if roles[0] != "system" or roles.count("system") > 1:
            counter = replace(
                counter, accuracy="estimated"
            )  # Its marks differ a little.
        return cls((), (), messages[-1].text, counter, messages=messages)

    def request(self) -> list[Message]:
        return list(self.messages)

    def blocks(self) -> list[Block]:
        blocks = []
        for number, message in enumerate(self.messages, 1):
            tokens = self.counter.message(message)
            source: Source = "instructions" if message.role == "system" else "window"
            if number == len(self.messages):
                source, tokens = "question", tokens + self.counter.reply_start
            label, why = f"message {number}", "Your program sent it."
            blocks.append(Block(source, message.role, label, why, message.text, tokens))
        return blocks


def from_list(request: object) -> Messages:
    """
    >>> from_list([{"role": "user", "content": "Hi"}])[0].text
    'Hi'
    """
    if not isinstance(request, list | tuple):
        raise LabError(f"A request is a list of messages, as in {EXAMPLE}.")
    return checked([_message(item, number) for number, item in enumerate(request, 1)])


def checked(messages: Sequence[Message]) -> Messages:
    if not messages:
        raise LabError(f"The request has no message. The smallest is {EXAMPLE}.")
    if len(messages) > MAX_MESSAGES:
        raise TooLarge(f"A request can have {MAX_MESSAGES:,} messages.")
    if sum(len(message.text) for message in messages) > MAX_CHARACTERS:
        raise TooLarge(f"A request can have {MAX_CHARACTERS:,} characters.")
    if any(x.text.encode("utf-8", "ignore").decode() != x.text for x in messages):
        raise LabError("A message has characters that are not valid text.")
    return tuple(messages)


def role_of(name: object, where: str) -> Role:
    """“developer” is OpenAI's newer name for “system”."""
    if name == "developer":
        return "system"
    if name not in get_args(Role):
        roles = '"system", "user" or "assistant"'
        raise LabError(
            f"The role of {where} is {str(name)[:40]!r}. It must be {roles}."
        )
    return cast(Role, name)


def fitted(messages: Messages, responder: Responder) -> Given:
    """A request that is too large is refused, and never cut."""
    request = Given.of(messages, responder.counter)
    if request.tokens > responder.room:
        sizes = f"{request.tokens:,} tokens, and the model takes {responder.room:,}"
        raise TooLarge(f"The request has {sizes}. Send fewer turns, or a summary.")
    return request


def changes(before: Messages, after: Messages) -> list[tuple[str, Message]]:
    """Each message that has left since the request before, and each that has come."""
    found = []
    for action, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        if action != "equal":
            found += [("removed", message) for message in before[i:j]]
            found += [("added", message) for message in after[k:m]]
    return found


def _message(item: object, number: int) -> Message:
    where = f"message {number}"
    if not (isinstance(item, dict) and {"role", "content"} <= item.keys()):
        raise LabError(f'Message {number} must be a dict with "role" and "content".')
    if not isinstance(content := item["content"], str):
        kind = type(content).__name__
        raise LabError(f"The content of {where} must be text, and it is a {kind}.")
    return Message(role_of(item["role"], where), content)
