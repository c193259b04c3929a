"""SmolLM2 itself: text to tokens, tokens through the network, tokens to text."""

import atexit
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import ctranslate2
from tokenizers import Tokenizer

from memory.context import Context, TokenCounter
from memory.models.caches import cached
from memory.transcript import Role

START, END, NEWLINE = "<|im_start|>", "<|im_end|>", "Ċ"


class SmolLM:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._generator = ctranslate2.Generator(str(folder), compute_type="int8")
        # Its threads must stop while Python is still whole. One that outlives it aborts the process.
        atexit.register(delattr, self, "_generator")
        roles: tuple[Role, ...] = ("system", "user", "assistant")
        self._heads = {role: [START, *self._split(f"{role}\n")] for role in roles}
        self._tail = [END, *self._split("\n")]
        self.counter = TokenCounter(
            text=cached(lambda text: len(self._split(text))),
            framing=lambda role: len(self._heads[role]) + len(self._tail),
            reply_start=len(self._heads["assistant"]),
            accuracy="exact",
        )

    def prompt(self, context: Context) -> tuple[str, ...]:
        """The request in ChatML, the layout that this model was trained on."""
        tokens: list[str] = []
        for message in context.request():
            tokens += [*self._heads[message.role], *self._split(message.text), *self._tail]
        return (*tokens, *self._heads["assistant"], *self._split(context.opening))

    def generate(
        self, prompt: tuple[str, ...], max_tokens: int, never_first: tuple[str, ...] = ()
    ) -> Generator[str, None, None]:
        """One piece of text a token, always the likeliest. A piece is empty while a character is unfinished.

        No line of the answer starts with a token in `never_first`.
        """
        # A ban can only look back at generated tokens, so the model writes the prompt's last newline itself.
        held_back = int(bool(never_first) and prompt[-1] == NEWLINE)
        steps = self._generator.generate_tokens(
            list(prompt[: len(prompt) - held_back]),
            max_length=max_tokens + held_back,
            suppress_sequences=[[NEWLINE, token] for token in never_first],
        )
        decoder = self._tokenizer.decode_stream(skip_special_tokens=True)
        with closing(steps):
            for i, step in enumerate(steps):
                if step.token != END and not (i < held_back and step.token == NEWLINE):
                    yield decoder.step(step.token_id) or ""

    def _split(self, text: str) -> list[str]:
        # A typed "<|im_end|>" must stay ordinary text, or a message could forge a role.
        return self._tokenizer.tokenize(text, add_special_tokens=False, encode_special_tokens=True)
