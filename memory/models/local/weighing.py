"""How likely the model finds a word of a reply, given everything before that word."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from memory.models.caller import ignore
from memory.models.local.slots import Owner
from memory.models.local.template import Tokens
from memory.models.responder import Likelihood

if TYPE_CHECKING:
    from memory.models.local.llama import Llama

OWNER = Owner("chat", "weighing")
TOKENS_INSTEAD = 5


@dataclass(frozen=True)
class Weighing:
    model: "Llama"
    prompt: Tokens
    reply: str

    def of(
        self, place: range, *, with_instead: bool
    ) -> Generator[str, None, Likelihood]:
        """A word may be several tokens, and its chance is the product of theirs.

        It yields empty pieces while it works, each of which is a chance to stop.
        """
        tokens, numbers = self.model.split(self.reply), list(self._tokens_at(place))
        chance, is_likeliest = 1.0, True
        for number in numbers:
            before = self.prompt + tokens[:number]
            odds = yield from self.model.next_token(before, OWNER)
            # A token that is not listed is no likelier than the last that is.
            own = odds.get(tokens[number], min(odds.values(), default=0))
            chance *= own
            is_likeliest = is_likeliest and own == max(odds.values(), default=0)
        if is_likeliest or not with_instead:
            return Likelihood(chance)

        before, pieces = self.prompt + tokens[: numbers[0]], []
        for piece in self.model.generate(before, TOKENS_INSTEAD, "", OWNER, ignore):
            pieces.append(piece)
            yield ""
        return Likelihood(chance, " ".join("".join(pieces).split()).rstrip("."))

    def _tokens_at(self, place: range) -> Iterator[int]:
        """Tokens are cut by bytes, and may hold only a part of a character."""
        start = len(self.reply[: place.start].encode())
        stop = len(self.reply[: place.stop].encode())
        sizes = list(map(len, self.model.pieces(self.reply)))
        for number, end in enumerate(accumulate(sizes)):
            if end > start and end - sizes[number] < stop:
                yield number
