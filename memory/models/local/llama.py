"""One loaded model: text to tokens, tokens through the network, tokens to text."""

import json
import math
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from memory.context import Context
from memory.errors import LabError
from memory.extras import extras_of
from memory.models.caches import cached, cleared_on_erase
from memory.models.caller import ignore
from memory.models.estimate import ESTIMATE
from memory.models.fair_queue import Work
from memory.models.local import copying
from memory.models.local.kept_answers import KeptAnswers
from memory.models.local.saved_prompts import SavedPrompts
from memory.models.local.server import Server
from memory.models.local.sizes import Cache
from memory.models.local.slots import COUNT, Owner, Slots
from memory.models.local.template import Template, Tokens, gaps
from memory.models.responder import Reading
from memory.tokens import TokenCounter

STEP_TOKENS = 32  # A reply may have to wait for this many to be read ahead.
LISTED_TOKENS = 200
OnRead = Callable[[Reading], None]


class Closed(LabError):
    pass


class Llama:
    def __init__(self, path: Path, name: str, cache: Cache) -> None:
        self.room = cache.at_once
        self.answers = KeptAnswers(path)
        self._server = Server(path, COUNT, cache.tokens)
        self.is_closed = threading.Event()
        self._slots = Slots()
        self._saved = SavedPrompts(self._server, path)
        self._turn_at = [threading.Lock() for _ in range(COUNT)]
        self.split = cached(self._tokenize)
        first, *others = gaps(self._render)
        start = self._tokenize(first, parse_special=True, add_special=True)
        others.append(others[2].replace("user", "system"))
        between = [self._tokenize(gap, parse_special=True) for gap in others]
        self._template = Template(start, *between)
        self.counter = TokenCounter(
            text=self._count,
            framing=self._template.framing,
            reply_start=len(self._template.end),
            accuracy="exact",
            model=name,
            pieces=self.pieces,
        )
        cleared_on_erase(self._empty_slots)

    def close(self) -> None:
        self.is_closed.set()
        self._server.close()

    def prompt(self, context: Context) -> Tokens:
        request = self._template.lay_out(context.request(), self.split)
        return request + self.split(extras_of(context).opening)

    def generate(
        self, prompt: Tokens, limit: int, schema: str, owner: Owner, on_read: OnRead
    ) -> Generator[str, None, None]:
        """One piece of text a token, always the likeliest, up to `limit` tokens.

        While it reads the request, the pieces are empty.
        """
        grammar = {"json_schema": json.loads(schema)} if schema else {}
        events = self._run(prompt, owner, on_read, n_predict=limit, **grammar)
        with closing(events):
            for event in events:
                yield event["content"]

    def odds(
        self, prompt: Tokens, choices: Sequence[str], owner: Owner, on_read: OnRead
    ) -> dict[str, float]:
        """Each choice's share of the probability, as the next token."""
        found = dict.fromkeys(choices, 0.0)
        for event in self._run(prompt, owner, on_read, n_predict=1, n_probs=30):
            for predicted in event.get("completion_probabilities", ()):
                for token in predicted["top_logprobs"]:
                    if choice := _started_by(token["token"], choices):
                        found[choice] += math.exp(token["logprob"])
        if not (total := sum(found.values())):
            raise LabError("it gave none of the allowed answers")
        return {choice: round(share / total, 4) for choice, share in found.items()}

    def copy_from(
        self, text: str, prompt: Tokens, limit: int, owner: Owner, on_read: OnRead
    ) -> Generator[str, None, copying.Written]:
        """A JSON object with values from the text. It yields while it works."""
        options = {"grammar": copying.grammar(text), "n_predict": limit, "n_probs": 1}
        written = []
        events = self._run(prompt, owner, on_read, **options)
        with closing(events):
            for event in events:
                tokens = event.get("completion_probabilities", ())
                odds = math.exp(sum(token["logprob"] for token in tokens))
                written.append((event["content"], odds))
                yield ""
        return written

    def next_token(
        self, prompt: Tokens, owner: Owner
    ) -> Generator[str, None, dict[int, float]]:
        """The odds of the likeliest next tokens. It yields while it reads the prompt."""
        odds = {}
        events = self._run(prompt, owner, ignore, n_predict=1, n_probs=LISTED_TOKENS)
        with closing(events):
            for event in events:
                for predicted in event.get("completion_probabilities", ()):
                    listed = predicted["top_logprobs"]
                    odds = {each["id"]: math.exp(each["logprob"]) for each in listed}
                yield ""
        return odds

    def steps_to_read(self, context: Context, owner: Owner) -> Iterator[Work]:
        """Small pieces of work that put a request in a slot, as far as its question.

        A fixed prompt is then saved, and needs no work on a later start.
        """
        fixed = self._fixed_start(owner)
        request = self._template.lay_out(context.request(), self.split)
        prompt = fixed or request[: -len(self._template.end)]

        def read(start: Tokens) -> None:
            if (id := self._slots.to_read_ahead(owner, start)) is not None:
                with self._turn(id, owner):
                    options = {"prompt": start, "id_slot": id, "n_predict": 1}
                    self._server.post("/completion", **options)
                    if start == fixed:
                        self._saved.save(id, fixed)

        for end in (*range(STEP_TOKENS, len(prompt), STEP_TOKENS), len(prompt)):
            if fixed and self._saved.has(fixed):
                return
            yield partial(read, prompt[:end])

    def _run(
        self, prompt: Tokens, owner: Owner, on_read: OnRead, **options: Any
    ) -> Generator[Any, None, None]:
        fixed = self._fixed_start(owner)
        with self._slots.take(owner, prompt) as id, self._turn(id, owner):
            # Restored every time, since llama.cpp empties a slot when it needs the room.
            if fixed and not self._saved.restore(id, fixed):
                with closing(self._events(id, fixed, on_read, n_predict=1)) as reading:
                    for _ in reading:
                        yield {"content": ""}  # A chance to stop.
                self._saved.save(id, fixed)
            yield from self._events(id, prompt, on_read, **options)

    def _events(
        self, slot: int, prompt: Tokens, on_read: OnRead, **options: Any
    ) -> Generator[Any, None, None]:
        options |= {"prompt": prompt, "temperature": 0, "return_progress": True}
        events = self._server.stream("/completion", id_slot=slot, **options)
        with closing(events):
            for event in events:
                if read := event.get("prompt_progress"):
                    done = read["processed"] - read["cache"]
                    on_read(Reading(done, read["total"] - read["cache"]))
                yield event

    def _fixed_start(self, owner: Owner) -> Tokens:
        """The tokens before the question, if they are the same for every user."""
        if not owner.fixed_prompt:
            return ()
        template = self._template
        return template.start + self.split(owner.fixed_prompt) + template.after_system

    def _turn(self, slot: int, owner: Owner) -> AbstractContextManager[object]:
        """Nobody's words may get into a slot between reading a prompt and saving it."""
        return self._turn_at[slot] if owner.group == "judge" else nullcontext()

    def _count(self, text: str) -> int:
        """After a switch of model, the old requests are still drawn.

        Their texts have been counted, and `split` remembers those until an erase.
        """
        try:
            return len(self.split(text))
        except Closed:
            return ESTIMATE.text(text)

    def _tokenize(self, text: str, **options: bool) -> tuple[Any, ...]:
        """Unless `options` say otherwise, a control token in the text stays text."""
        if self.is_closed.is_set():
            raise Closed("Another model has taken its place.")
        options = {"parse_special": False, "add_special": False} | options
        return tuple(self._server.post("/tokenize", content=text, **options)["tokens"])

    def pieces(self, text: str) -> list[bytes]:
        """A token that is only a part of a character comes as a list of bytes."""
        if self.is_closed.is_set():
            return [text.encode()]
        pieces = (token["piece"] for token in self._tokenize(text, with_pieces=True))
        return [x.encode() if isinstance(x, str) else bytes(x) for x in pieces]

    def _render(self, messages: list[dict[str, str]]) -> str:
        # On a CPU, a model that reasons first would take minutes.
        options = {"chat_template_kwargs": {"enable_thinking": False}}
        answer = self._server.post("/apply-template", messages=messages, **options)
        return str(answer["prompt"])

    def _empty_slots(self) -> None:
        self._slots = Slots()
        for id in () if self.is_closed.is_set() else range(COUNT):
            self._server.post(f"/slots/{id}?action=erase")


def _started_by(token: str, choices: Sequence[str]) -> str:
    """A long word takes several tokens, and its first is enough to tell it by.

    >>> _started_by(" Cor", ["real", "correction"]), _started_by("r", ["real"])
    ('correction', '')
    """
    start = token.strip().lower()
    for choice in choices:
        if choice.lower().startswith(start) and choice[:3].lower() == start[:3]:
            return choice
    return ""
