"""The last few requests of a student's program. They are saved, so every replica has them."""

from contextlib import suppress
from dataclasses import dataclass
from secrets import token_hex

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from memory.activities.program.given import Messages
from memory.saving.work import Work
from memory.text.words import ERASED
from memory.transcript import Message, Role

NAME = "program requests"
KEPT = 6


class Asked(BaseModel):
    """One request, and what came of it."""

    id: str = Field(default_factory=lambda: token_hex(8))
    said: list[tuple[Role, str]]
    route: str = ""
    remarks: list[str] = []  # Such as what OpenAI would have refused.
    reply: str = ""
    error: str = ""
    responder: str = ""

    @classmethod
    def of(cls, messages: Messages, **more: object) -> "Asked":
        said = [(message.role, message.text) for message in messages]
        return cls.model_validate({"said": said, **more})

    @property
    def messages(self) -> Messages:
        return tuple(Message(role, text) for role, text in self.said)

    @property
    def is_waiting(self) -> bool:
        return not (self.reply or self.error)


_LIST = TypeAdapter(list[Asked])


@dataclass(frozen=True)
class Record:
    work: Work

    def read(self) -> list[Asked]:
        """The oldest is first."""
        with suppress(ValidationError):
            return _LIST.validate_python(self.work.peek(NAME) or [])
        return []

    def add(self, asked: Asked) -> None:
        self._write([*self.read(), asked][-KEPT:])

    def finish(self, asked: Asked, reply: str, error: str) -> None:
        """If an erase has changed the request meanwhile, the reply may hold its phrase."""
        requests = self.read()
        for saved in (each for each in requests if each.id == asked.id):
            is_erased = bool(reply) and saved.said != asked.said
            saved.reply, saved.error = ERASED if is_erased else reply, error
        self._write(requests)

    def clear(self) -> None:
        self._write([])

    def _write(self, requests: list[Asked]) -> None:
        self.work.put(NAME, _LIST.dump_python(requests, mode="json"))
