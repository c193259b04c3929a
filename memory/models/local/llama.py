"""One loaded model: text to tokens, tokens through the network, tokens to text."""

import json
from collections.abc import Callable, Generator, Hashable, Sequence
from contextlib import closing
from pathlib import Path

from memory.context import Context
from memory.models.caches import cached, cleared_on_erase
from memory.models.local import slots
from memory.models.local.server import Server
from memory.models.local.template import Template, Tokens, gaps
from memory.models.responder import Reading
from memory.parts import TokenCounter

# Room in the cache for the other slots, beside one request of the largest size.
SPARE_TOKENS = 2048


class Llama:
    def __init__(self, path: Path, name: str, context_limit: int) -> None:
        self._server = Server(path, slots.COUNT, context_limit + SPARE_TOKENS)
        self._slots = slots.Slots()
        self._split = cached(self._tokenize)
        first, *others = gaps(self._render)
        start = self._tokenize(first, controls=True, first=True)
        between = [self._tokenize(gap, controls=True) for gap in others]
        self._template = Template(start, *between)
        self.counter = TokenCounter(
            text=lambda text: len(self._split(text)),
            framing=self._template.framing,
            reply_start=len(self._template.end),
            accuracy="exact",
            model=name,
        )
        cleared_on_erase(self._empty_slots)

    def prompt(self, context: Context) -> Tokens:
        request = self._template.lay_out(context.request(), self._split)
        return request + self._split(context.opening)

    def generate(
        self,
        prompt: Tokens,
        max_tokens: int,
        schema: str,
        owner: Hashable,
        on_read: Callable[[Reading], None],
        banned: Sequence[str] = (),
    ) -> Generator[str, None, None]:
        """One piece of text a token, always the likeliest.

        While it reads the request, the pieces are empty.
        """
        events = self._server.stream(
            "/completion",
            prompt=prompt,
            id_slot=self._slots.take(owner, prompt),
            n_predict=max_tokens,
            temperature=0,
            logit_bias=[[token, False] for token in banned],
            return_progress=True,
            **({"json_schema": json.loads(schema)} if schema else {}),
        )
        with closing(events):
            for event in events:
                if read := event.get("prompt_progress"):
                    known = read["cache"]
                    on_read(Reading(read["processed"] - known, read["total"] - known))
                yield event["content"]

    def _tokenize(
        self, text: str, *, controls: bool = False, first: bool = False
    ) -> Tokens:
        answer = self._server.post(
            "/tokenize", content=text, parse_special=controls, add_special=first
        )
        return tuple(answer["tokens"])

    def _render(self, messages: list[dict[str, str]]) -> str:
        # On a CPU, a model that reasons first would take minutes.
        options = {"chat_template_kwargs": {"enable_thinking": False}}
        answer = self._server.post("/apply-template", messages=messages, **options)
        return str(answer["prompt"])

    def _empty_slots(self) -> None:
        self._slots = slots.Slots()
        for id in range(slots.COUNT):
            self._server.post(f"/slots/{id}?action=erase")
