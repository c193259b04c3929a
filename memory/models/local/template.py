"""A model's chat template, as the tokens that it puts between messages.

We have the template lay out four stand-in messages, and keep what lies between them.
People's words are then tokenized apart from it. So a typed "<|im_end|>" stays ordinary
text, and every count is exact.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from memory.errors import LabError
from memory.transcript import Message, Role

Tokens = tuple[int, ...]
ROLES = ("system", "user", "assistant", "user")
# Without this in the system message, SmolLM3's template adds a header with the date.
# The model must get only what the panel shows.
NO_HEADER = "/system_override"


@dataclass(frozen=True)
class Template:
    start: Tokens
    after_system: Tokens
    before_reply: Tokens
    after_reply: Tokens
    end: Tokens  # It invites the new reply.
    before_system: Tokens = ()  # One that is not the first, in a student's own request.

    def lay_out(self, request: list[Message], split: Callable[[str], Tokens]) -> Tokens:
        if request[0].role != "system":  # Or some templates would add one of their own.
            request = [Message("system", ""), *request]
        before = {
            "system": self.before_system,
            "user": self.after_reply,
            "assistant": self.before_reply,
        }
        tokens = [*self.start, *split(request[0].text)]
        for number, message in enumerate(request[1:]):
            is_first_question = not number and message.role == "user"
            tokens += self.after_system if is_first_question else before[message.role]
            tokens += split(message.text)
        return (*tokens, *self.end)

    def framing(self, role: Role) -> int:
        """Each message pays for the marks before it.

        The first question has its own, so the system evens that out.
        """
        if role == "system":
            return len(self.start) + len(self.after_system) - len(self.after_reply)
        return len(self.after_reply if role == "user" else self.before_reply)


def gaps(render: Callable[[list[dict[str, str]]], str]) -> list[str]:
    """The five texts of a `Template`.

    >>> gaps(lambda messages: "".join(f"<{m['role']}>{m['content']}" for m in messages) + "<assistant>")
    ['<system>', '<user>', '<assistant>', '<user>', '<assistant>']
    """
    usual = [{"role": role, "content": f"@@{i}@@"} for i, role in enumerate(ROLES)]
    # If a template moves or drops the system message, it joins the first question.
    merged = [{"role": "user", "content": "@@0@@\n\n@@1@@"}, *usual[2:]]
    usual[0]["content"] += NO_HEADER
    for messages in (usual, merged):
        parts = re.split(r"@@(\d)@@", render(messages).replace(NO_HEADER, ""))
        if parts[1::2] == ["0", "1", "2", "3"]:
            return parts[::2]
    raise LabError("Its chat template does not send each message once and in order.")
