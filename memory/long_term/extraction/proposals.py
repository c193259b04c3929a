"""What an extractor reads, and what it hands back: facts to store, and to forget."""

from dataclasses import dataclass, field

from memory.long_term.facts import Fact, Facts
from memory.long_term.forgetting import names_for
from memory.transcript import Transcript

NOT_FORGOTTEN = "Nothing was forgotten, whatever the reply says."


@dataclass(frozen=True)
class Said:
    """A message. The turn before it only tells the judge what it is about."""

    message: str
    before: str = ""  # The user's previous message.
    reply: str = ""  # The assistant's reply to that.

    @classmethod
    def last_in(cls, turns: Transcript) -> "Said":
        *earlier, last = turns[-2:]
        if not earlier:
            return cls(last.question)
        return cls(last.question, earlier[0].question, earlier[0].reply)


@dataclass(frozen=True)
class Proposal:
    """Something that might become a fact."""

    key: str
    value: str
    words: str  # The part of the message that it came from.
    confidence: float | None = None  # The model's probability, if it gives one.
    retracts: bool = False  # The user said that it is not so.
    another: bool = False  # It goes beside the key's value, and not in its place.
    objection: str = ""  # Why the extractor itself would not store it.
    own_words: bool = False  # The value is a whole statement, as the user put it.
    replaces: str = ""  # The stored value that it ends.
    may_replace: Fact | None = None  # It may end this fact too. The user decides.


@dataclass
class Findings:
    proposals: list[Proposal] = field(default_factory=list)
    forget: list[Fact] = field(default_factory=list)
    is_withdrawn: bool = False  # The user asked us to forget, and then thought again.

    def decline(self, words: str, reason: str, *, offer: bool = True) -> None:
        """With `offer`, the user can still press Remember this."""
        value = words if offer else ""
        self.proposals.append(Proposal("note", value, words, objection=reason))

    def nothing_to_forget(self, words: str, facts: Facts) -> None:
        how = f"To name a fact, say “forget” and one of these: {names_for(facts)}."
        reason = f"{NOT_FORGOTTEN} {how}" if facts else "Nothing is stored."
        self.decline(words, reason, offer=False)
