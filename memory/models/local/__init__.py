"""The responder that needs no key: a GGUF model on llama.cpp, in this process."""

import json
from collections.abc import Callable, Generator, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from memory.context import Context
from memory.extras import COPIED_VALUES, extras_of
from memory.models.caches import cleared_on_erase
from memory.models.caller import ANYONE, Caller
from memory.models.download import Download
from memory.models.estimate import ESTIMATE
from memory.models.local import catalog, copying, sizes, slots
from memory.models.local.weighing import Weighing
from memory.models.responder import (
    Answer,
    Likelihood,
    OnText,
    Reading,
    Responder,
    Wrapper,
)
from memory.models.reuse import SharedAnswers
from memory.tokens import TokenCounter

if TYPE_CHECKING:
    from memory.models.local.llama import Llama

NEW_CHATS = 4
_answers = SharedAnswers()
# How far the model has come with each request that it is reading.
_reading: dict[object, Reading] = {}
cleared_on_erase(_answers.clear)
place_in_queue = _answers.place_of


class LocalResponder(Responder):
    takes_opening = can_extract = gives_odds = True

    def __init__(
        self, context_limit: int = sizes.CONTEXT_LIMIT, model: str = ""
    ) -> None:
        """`model` is as for LOCAL_MODEL."""
        self.model = catalog.full_name(model)
        self.context_limit = context_limit = sizes.fitted_limit(
            self.model, context_limit
        )
        self.reply_tokens = min(200, context_limit // 4)
        self.can_judge = self.model != sizes.SMALL  # Its answers are near chance.
        self.judges_changes = self.model == sizes.LARGE
        title = catalog.title(self.model).removesuffix("-Instruct")
        self.name = f"{title}, on this computer"
        self.download: Download[Llama] = catalog.download_of(self.model, context_limit)
        self.download.start(retry=True)

    @property
    def counter(self) -> TokenCounter:
        return self.download.loaded.counter if self.download.loaded else ESTIMATE

    @property
    def preparing(self) -> bool:
        return self.download.running

    def options(self, context: Context) -> dict[str, Any]:
        optional = {
            "starts_with": extras_of(context).opening,
            "json_schema": extras_of(context).schema
            and json.loads(extras_of(context).schema),
        }
        given = {name: value for name, value in optional.items() if value}
        limit = 1 if _choices(context) else self.reply_tokens
        return {"model": self.download.name, "max_output_tokens": limit} | given

    def unload(self) -> None:
        """Its memory is given back as soon as no request is running."""
        if model := self.download.let_go():
            _answers.queue.drop_idle_work()
            _answers.queue.when_idle(model, iter([model.close]))

    def read_ahead(self, requests: Callable[[], list[Context]], lane: int = 0) -> None:
        def start(model: "Llama") -> None:
            for context in reversed(requests()):
                owners = [_owner(context, lane)]
                if context.purpose == "reply" and not lane:  # It is for any new chat.
                    owners = [slots.Owner("chat", n) for n in range(NEW_CHATS)]
                for owner in owners:
                    _answers.queue.when_idle(owner, model.steps_to_read(context, owner))

        self.download.when_loaded(start)

    def reading(self, context: Context) -> Reading | None:
        return _reading.get(self._key(context)) if self.download.loaded else None

    def answer(
        self, context: Context, on_text: OnText, caller: Caller = ANYONE
    ) -> Answer:
        model = self.download.wait()
        prompt, key = model.prompt(context), self._key(context)
        owner = _owner(context, caller.lane)
        choices, schema = _choices(context), extras_of(context).schema
        limit = self.reply_tokens
        fresh_tokens = 0
        if context.purpose == "reply":  # It is too late to read ahead for this one.
            _answers.queue.when_idle(owner, iter(()))

        def on_read(reading: Reading) -> None:
            nonlocal fresh_tokens
            _reading[key] = reading
            fresh_tokens = max(fresh_tokens, reading.total)

        def compute() -> Generator[str, None, None]:
            try:
                if choices:
                    yield json.dumps(model.odds(prompt, choices, owner, on_read))
                elif schema == COPIED_VALUES:
                    *_, last_line = context.question.split("\n")
                    steps = model.copy_from(last_line, prompt, limit, owner, on_read)
                    yield json.dumps((yield from steps))
                else:
                    yield from model.generate(prompt, limit, schema, owner, on_read)
            finally:
                _reading.pop(key, None)

        request = (prompt, limit, schema)
        if caller.is_public and (pieces := model.answers.get(request)):
            on_text("".join(pieces))
            reused = True
        else:
            share = (len(prompt) + limit) / model.room
            pieces, reused = _answers.read(key, compute, on_text, caller, share)
            if caller.is_public:
                model.answers.keep(request, [piece for piece in pieces if piece])
        answer = self._answer_in(pieces, context)
        return replace(answer, reused=reused, fresh_tokens=fresh_tokens)

    def _answer_in(self, pieces: Sequence[str], context: Context) -> Answer:
        """For a choice or for copied values, the pieces are JSON that has the odds."""
        written, answer, limit = "".join(pieces), Answer(""), self.reply_tokens
        if _choices(context):
            odds = json.loads(written)
            return replace(answer, text=max(odds, key=odds.get), odds=odds)
        if extras_of(context).schema == COPIED_VALUES:
            tokens = json.loads(written)
            written = "".join(token for token, _ in tokens).rstrip()
            answer = replace(answer, odds=copying.odds_of_pairs(tokens))
        if sum(map(bool, pieces)) >= limit:
            warning = f"The answer stopped at the limit of {limit} tokens."
            answer = replace(answer, warning=warning, is_cut_off=True)
        text = extras_of(context).opening + written if written.strip() else ""
        return replace(answer, text=text)

    def weigh(
        self,
        context: Context,
        reply: str,
        places: Sequence[range],
        on_text: OnText,
        caller: Caller = ANYONE,
    ) -> list[Likelihood]:
        model = self.download.wait()
        prompt = model.prompt(context)

        def compute() -> Generator[str, None, None]:
            weighing = Weighing(model, prompt, reply)
            for place in places:
                found = yield from weighing.of(place, with_instead=len(places) == 1)
                yield json.dumps(asdict(found))

        key = (self.model, prompt, reply, tuple(places))
        share = (len(prompt) + self.reply_tokens) / model.room
        pieces, _ = _answers.read(key, compute, on_text, caller, share)
        return [Likelihood(**json.loads(piece)) for piece in pieces if piece]

    def _key(self, context: Context) -> object:
        """Everything that an answer depends on."""
        prompt = self.download.wait().prompt(context)
        return self.model, prompt, self.reply_tokens, extras_of(context).schema


def local_of(responder: Responder) -> LocalResponder | None:
    """The local model, if that is what answers."""
    real = responder.real if isinstance(responder, Wrapper) else responder
    return real if isinstance(real, LocalResponder) else None


def _choices(context: Context) -> list[str]:
    """The allowed answers, if the request has a fixed list of them."""
    return list(json.loads(extras_of(context).schema or "{}").get("enum", ()))


def _owner(context: Context, lane: int) -> slots.Owner:
    """Whose slot of the cache the request goes in."""
    if context.purpose == "extraction":
        task = context.notes[0].text
        fixed_prompt = task if extras_of(context).has_fixed_prompt else ""
        return slots.Owner("judge", task, fixed_prompt)
    name = lane if context.purpose == "reply" else context.purpose
    return slots.Owner("chat", name)


def exact_counter(model: str = "") -> TokenCounter:
    """For a saved request. It is an estimate, unless the same model is in use now.

    A request that names no model was counted by SmolLM2, whose sizes all count alike.
    """
    alike = (sizes.MEDIUM, sizes.SMALL)
    for download in catalog.in_use(alike if model in ("", *alike) else (model,)):
        if download.folder.exists():
            download.join()
        if download.loaded:
            return download.loaded.counter
    return ESTIMATE
