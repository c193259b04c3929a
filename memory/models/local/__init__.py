"""The responder that needs no key: a GGUF model on llama.cpp, in this process, on the
CPU.
"""

import json
from collections.abc import Generator
from functools import partial
from typing import TYPE_CHECKING, Any

from memory.context import Context
from memory.models.caches import cleared_on_erase
from memory.models.download import Download
from memory.models.estimate import ESTIMATE
from memory.models.local import catalog, slots
from memory.models.local.ruts import until_repeat, used_openings, with_a_new_opening
from memory.models.responder import Answer, OnText, Reading, Responder
from memory.models.reuse import SharedAnswers
from memory.parts import TokenCounter

if TYPE_CHECKING:
    from memory.models.local.llama import Llama

_answers = SharedAnswers()
# How far the model has come with the request that it is on.
_reading: dict[object, Reading] = {}
cleared_on_erase(_answers.clear)
place_in_queue = _answers.place_of


class LocalResponder(Responder):
    takes_opening = True
    can_extract = True

    def __init__(
        self, context_limit: int = catalog.CONTEXT_LIMIT, model: str = ""
    ) -> None:
        """`model` is as for LOCAL_MODEL."""
        self.context_limit = context_limit
        self.reply_tokens = min(200, context_limit // 4)
        self.model = catalog.full_name(model)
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
            "starts_with": context.opening,
            "avoids_starting_with": used_openings(context),
            "json_schema": context.schema and json.loads(context.schema),
        }
        given = {name: value for name, value in optional.items() if value}
        always = {"model": self.download.name, "max_output_tokens": self.reply_tokens}
        return always | given

    def reading(self, context: Context) -> Reading | None:
        return _reading.get(self._key(context)) if self.download.loaded else None

    def answer(self, context: Context, on_text: OnText) -> Answer:
        model, key, limit = self.download.wait(), self._key(context), self.reply_tokens
        owner = slots.lane.get() if context.purpose == "reply" else context.purpose
        fresh_tokens = 0

        def on_read(reading: Reading) -> None:
            nonlocal fresh_tokens
            _reading[key], fresh_tokens = reading, max(fresh_tokens, reading.total)

        def compute() -> Generator[str, None, None]:
            prompt, schema = model.prompt(context), context.schema
            generate = partial(model.generate, prompt, limit, schema, owner, on_read)
            pieces = with_a_new_opening(generate, used_openings(context))
            try:
                yield from until_repeat(context.opening, pieces)
            finally:
                _reading.pop(key, None)

        pieces, reused = _answers.read(key, compute, on_text)
        written, warning = "".join(pieces), ""
        if sum(map(bool, pieces)) >= limit:
            warning = f"The answer stopped at the limit of {limit} tokens."
        text = context.opening + written if written.strip() else ""
        return Answer(text, reused=reused, warning=warning, fresh_tokens=fresh_tokens)

    def _key(self, context: Context) -> object:
        """Everything that an answer depends on."""
        prompt = self.download.wait().prompt(context)
        return self.model, prompt, self.reply_tokens, context.schema


def exact_counter(model: str = "") -> TokenCounter:
    """For a saved request that a model counted.

    Unless that model is in use now, it is an estimate.

    A request that names no model was counted by SmolLM2, whose sizes all count alike.
    """
    alike = (catalog.LARGE, catalog.SMALL)
    for download in catalog.in_use(alike if model in ("", *alike) else (model,)):
        if download.folder.exists():
            download.join()
        if download.loaded:
            return download.loaded.counter
    return ESTIMATE


def __getattr__(name: str) -> "Download[Llama]":
    """SMOLLM is the default model's download.

    It is made late, so that a responder can set its size first.
    """
    if name != "SMOLLM":
        raise AttributeError(name)
    return catalog.download_of(catalog.full_name(""))
