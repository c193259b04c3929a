"""A token allowance for each student, and one for the class. It records no words."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from memory.config import Config
from memory.context import Context
from memory.errors import Billed, LabError, OutOfTokens
from memory.models.caller import ANYONE, Caller
from memory.models.local import place_in_queue
from memory.models.responder import Answer, Likelihood, OnText, Responder, Wrapper
from memory.runtime.classroom.roll import Roll
from memory.saving.storage.storage import Storage

KEY, CLASS = "tokens", "class"
OUT = "tokens:refused"  # Who has had a request refused since the last renewal.


def renew(storage: Storage) -> None:
    """Give everyone their whole allowance again."""
    storage.write({}, drop=[KEY, OUT])


@dataclass(frozen=True)
class Allowance:
    config: Config
    storage: Storage
    user: str

    @property
    def used(self) -> int:
        return int(self.storage.get(KEY, self.user) or 0)

    def reserve(self, tokens: int) -> None:
        """Charge, then check, so that simultaneous requests cannot all slip through."""
        mine, ours = self.charge(tokens)
        for whose, total, limit in (
            ("Your", mine, self.config.student_tokens),
            ("The class's", ours, self.config.class_tokens),
        ):
            if total > limit:
                self.charge(-tokens)
                self.storage.write({OUT: {self.user: "1"}})
                raise OutOfTokens(
                    f"{whose} allowance has {max(0, limit - total + tokens):,} of its "
                    f"{limit:,} tokens left, and this request needs {tokens:,}. Ask "
                    "your instructor, or choose Quote, which is free."
                )

    def charge(self, tokens: int) -> tuple[int, int]:
        mine = self.storage.add(KEY, self.user, tokens)
        return mine, self.storage.add(KEY, CLASS, tokens)


class Metered(Wrapper):
    """A responder as one student has it."""

    def __init__(self, real: Responder, allowance: Allowance) -> None:
        super().__init__(real)
        self._allowance = allowance

    @property
    def place_in_queue(self) -> int:
        return place_in_queue(self._allowance.user)

    def weigh(
        self,
        context: Context,
        reply: str,
        places: Sequence[range],
        on_text: OnText,
        caller: Caller = ANYONE,
    ) -> list[Likelihood]:
        if not Roll(self._allowance.storage).is_instructor(self._allowance.user):
            self._allowance.reserve(context.tokens + context.counter.text(reply))
        caller = replace(caller, user=self._allowance.user)
        return self.real.weigh(context, reply, places, on_text, caller)

    def answer(
        self, context: Context, on_text: OnText, caller: Caller = ANYONE
    ) -> Answer:
        if Roll(self._allowance.storage).is_instructor(self._allowance.user):
            return self.real.answer(context, on_text, caller)
        self._allowance.reserve(reserved := context.tokens)
        # This stands if the student gives up half way: the model has read the request.
        cost = reserved
        caller = replace(caller, user=self._allowance.user)
        try:
            answer = self.real.answer(context, on_text, caller)
            counted = reserved + context.counter.text(answer.text)
            usage = answer.usage
            reported = usage.input_tokens + usage.output_tokens if usage else 0
            if context.purpose == "extraction" and answer.fresh_tokens is not None:
                counted += answer.fresh_tokens - reserved  # Its prompt was read ahead.
            cost = 0 if answer.reused else reported or counted
            return answer
        except Billed as failure:
            cost = failure.input_tokens + failure.output_tokens
            raise
        except LabError:
            cost = 0
            raise
        finally:
            # An answer that has been paid for is not thrown away over its bill.
            with suppress(LabError):
                self._allowance.charge(cost - reserved)
