"""The phrase that is marked wherever it stands, and that the verdict is about."""

from dataclasses import dataclass

from memory.transcript import Turn


@dataclass(frozen=True)
class Followed:
    phrase: str = ""
    # A script says which question asks for its phrase. Nothing else can know that.
    question: str = ""
    is_picked: bool = False  # By the user, who then gets a verdict on every reply.

    def has_verdict_on(self, turn: Turn) -> bool:
        return bool(self.phrase) and (self.is_picked or turn.question == self.question)
