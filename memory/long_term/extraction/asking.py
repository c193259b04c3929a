"""The extractors that call a model. Each makes one call, which can be inspected."""

from dataclasses import dataclass

from memory.context import Context
from memory.errors import LabError
from memory.long_term.extraction import model_extraction, self_editing
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Facts
from memory.long_term.selection import describe
from memory.models.relevance import FindEmbed, score
from memory.models.responder import Call, Responder, ask

MAX_RELATED = 8


@dataclass
class Asking:
    responder: Responder
    call: Call | None = None

    def proposals(
        self, extractor: str, message: str, facts: Facts, find_embed: FindEmbed
    ) -> list[Proposal]:
        if not self.responder.can_extract:
            raise LabError(f"{self.responder.name} cannot be asked for facts.")
        if extractor == "model":
            answer = self.ask(model_extraction.request(message, self.responder))
            return model_extraction.proposals(answer, message)
        related = _related(facts, message, find_embed)
        if extractor == "tools":
            answer = self.ask(self_editing.request(message, related, self.responder))
            return self_editing.proposals(answer, message, related)
        from memory.long_term.in_mem0 import extraction  # It is an optional extra.

        return extraction.proposals(message, related, self.responder.counter, self.ask)

    def ask(self, context: Context) -> str:
        if context.tokens > self.responder.room:
            raise LabError(
                f"The request is too long for the model: {context.tokens:,} tokens, "
                f"and it takes {self.responder.room:,}."
            )
        self.call = ask(self.responder, context)
        if self.call.error:
            raise LabError(self.call.error)
        return self.call.answer.text


def _related(facts: Facts, message: str, find_embed: FindEmbed) -> Facts:
    if len(facts) <= MAX_RELATED:
        return facts
    scores = score(
        [describe(fact) for fact in facts], message[:2000], find_embed()
    ).values
    best = sorted(range(len(facts)), key=scores.__getitem__)[-MAX_RELATED:]
    return tuple(facts[i] for i in sorted(best))
