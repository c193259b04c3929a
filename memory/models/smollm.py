"""SmolLM2 itself: text to tokens, tokens through the network, tokens to text."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import ctranslate2
from tokenizers import Tokenizer

from memory.context import Context, TokenCounter
from memory.models.caches import cached
from memory.transcript import Role

START, END = "<|im_start|>", "<|im_end|>"


class SmolLM:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._generator = ctranslate2.Generator(str(folder), compute_type="int8")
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

    def generate(self, prompt: tuple[str, ...], max_tokens: int) -> Generator[str, None, None]:
        """One piece of text a token, always the likeliest. A piece is empty while a character is unfinished."""
        decoder = self._tokenizer.decode_stream(skip_special_tokens=True)
        with closing(self._generator.generate_tokens(list(prompt), max_length=max_tokens)) as steps:
            for step in steps:
                if step.token != END:
                    yield decoder.step(step.token_id) or ""

    def _split(self, text: str) -> list[str]:
        # A typed "<|im_end|>" must stay ordinary text, or a message could forge a role.
        return self._tokenizer.tokenize(text, add_special_tokens=False, encode_special_tokens=True)
