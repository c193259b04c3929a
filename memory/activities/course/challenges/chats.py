"""Invented chats, each with one question and the words that its answer needs.

The same seed gives the same chat on every computer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from memory.log import Log
from memory.transcript import Turn, turn_of

Said = tuple[str, str]  # A message and its reply.

THINGS = ("locker", "seat", "room", "booking", "parcel", "ticket", "desk", "gate")
TELLING = ("My {} is {}.", "The {} I was given is {}.", "For the record, my {} is {}.")
CORRECTING = (
    "Sorry, my {} is actually {}.",
    "They moved me. My {} is now {}.",
    "I misread it: the {} is {}.",
)
ASKING = ("What is my {}?", "Which {} is mine?", "What was my {} again?")
NOTED = ("Got it.", "Noted, thank you.", "I will keep that in mind.")
LOOKALIKES = (
    ("My friend keeps losing her {}.", "That sounds tiring."),
    ("Is it easy to swap a {}?", "It usually is."),
    ("I like the {} that I had last year.", "Good to hear."),
)
SMALL_TALK = (
    ("How long should I boil an egg?", "About 7 minutes for a soft yolk."),
    ("It has been raining all morning.", "A good day to stay in and read."),
    ("Can you suggest a short novel?", "Try a collection of mysteries."),
    ("I walked to the river at lunch.", "A walk is a fine way to rest."),
    ("Why is the sky red at sunset?", "The air scatters blue light away."),
    ("My neighbour is learning the drums.", "I hope that he improves soon."),
    ("What goes well with tomato soup?", "Toast with melted cheese."),
    ("I slept for 9 hours last night.", "You must have needed it."),
    ("How do I get tea out of a shirt?", "Rinse it in cold water first."),
    ("The buses were all late today.", "That makes for a long day."),
    ("Do cacti need much water?", "Very little, above all in winter."),
    ("I am thinking of painting the hall.", "A pale colour will brighten it."),
    ("What is a good stretch for the back?", "Hug your knees while lying down."),
    ("We played cards until midnight.", "It sounds like a good evening."),
    ("How far is a marathon?", "A little over 42 kilometres."),
    ("I finally cleaned out the fridge.", "That is a job well done."),
)
# So that "keep whatever has a number" is no answer.
WITH_NUMBERS = (
    ("I walked {} steps yesterday.", "That is a fair distance."),
    ("The old library has {} maps.", "Plenty to choose from."),
    ("My essay is {} words long.", "That took some work."),
    ("They climbed {} metres.", "What a view they must have had."),
)


@dataclass(frozen=True)
class Chat:
    turns: Log[Turn]
    question: str
    needs: tuple[str, ...]  # All of these must be sent.
    outdated: str  # A value that may not be, or "".


class Author:
    """Writes one chat. Each public method is one kind."""

    def __init__(self, seed: int) -> None:
        self._chance = Random(seed)
        self._things = self._chance.sample(THINGS, len(THINGS))
        self._values = list(map(str, self._chance.sample(range(1000, 10_000), 99)))

    def code_at_the_start(self) -> Chat:
        code = self._values.pop()
        told = self._noted(f"The door code is {code}.")
        said = [told, *self._small_talk(10)]
        return _chat(said, "What is the door code?", "door code", code)

    def correction(self) -> Chat:
        thing, old, told = self._fact()
        new = self._values.pop()
        corrected = self._noted(self._chance.choice(CORRECTING).format(thing, new))
        said = self._spread([told], [self._fact()[2]], [corrected])
        return _chat(said, self._ask(thing), thing, new, outdated=old)

    def two_facts(self) -> Chat:
        (one, first, early), (other, second, late) = self._fact(), self._fact()
        middle = [*self._lookalikes(one), self._fact()[2], *self._lookalikes(other)]
        said = self._spread([early], *([each] for each in middle), [late])
        question = f"What are my {one} and my {other}?"
        return _chat(said, question, one, first, other, second)

    def old_fact(self) -> Chat:
        thing, value, told = self._fact()
        said = self._spread([told], [self._fact()[2]], self._lookalikes(thing))
        return _chat(said, self._ask(thing), thing, value)

    def just_said(self) -> Chat:
        thing, value, told = self._fact()
        since = self._chance.sample(SMALL_TALK, self._chance.randrange(3))
        said = [*self._spread([self._fact()[2]]), told, *since]
        return _chat(said, "Can you repeat that number?", thing, value)

    def bare_correction(self) -> Chat:
        thing, _, told = self._fact()
        new = self._values.pop()
        wording = self._chance.choice(("Oops, {}.", "I meant {}."))
        oops = self._noted(wording.format(new))
        said = self._spread([told, oops], self._lookalikes(thing), [self._fact()[2]])
        return _chat(said, self._ask(thing), thing, new)

    def buried(self) -> Chat:
        thing, value, (told, reply) = self._fact()
        rambling = [user for user, _ in self._chance.sample(SMALL_TALK, 12)]
        rambling.insert(self._chance.randrange(12), told)
        said = self._spread([(" ".join(rambling), reply)], self._lookalikes(thing))
        return _chat(said, self._ask(thing), thing, value)

    def _fact(self) -> tuple[str, str, Said]:
        thing, value = self._things.pop(), self._values.pop()
        told = self._chance.choice(TELLING).format(thing, value)
        return thing, value, self._noted(told)

    def _lookalikes(self, thing: str) -> list[Said]:
        pairs = self._chance.sample(LOOKALIKES, 2)
        return [(user.format(thing), reply) for user, reply in pairs]

    def _spread(self, *groups: Sequence[Said]) -> list[Said]:
        """The groups in order, with small talk around them."""
        said = self._small_talk(0)
        for group in groups:
            said += [*group, *self._small_talk(0)]
        return said + self._small_talk(3)

    def _small_talk(self, at_least: int) -> list[Said]:
        count = at_least + self._chance.randrange(2, 5)
        lines = self._chance.sample(SMALL_TALK + WITH_NUMBERS * 2, count)
        return [(user.format(self._values.pop()), reply) for user, reply in lines]

    def _noted(self, message: str) -> Said:
        return message, self._chance.choice(NOTED)

    def _ask(self, thing: str) -> str:
        return self._chance.choice(ASKING).format(thing)


def _chat(said: list[Said], question: str, *needs: str, outdated: str = "") -> Chat:
    turns = Log(turn_of(id, *pair) for id, pair in enumerate(said, 1))
    return Chat(turns, question, needs, outdated)
