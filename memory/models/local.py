"""The responder that needs no key: SmolLM2-360M-Instruct, in this process, on the CPU."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memory.context import Context, TokenCounter
from memory.models.caches import cleared_on_erase
from memory.models.download import Download, Report
from memory.models.estimate import ESTIMATE
from memory.models.responder import Answer, OnText, Responder
from memory.models.reuse import SharedAnswers

if TYPE_CHECKING:
    from memory.models.smollm import SmolLM


# These two import late, so that a start does not wait for libraries that it may never use.
def _build(downloads: Path, target: Path, report: Report) -> None:
    from memory.models.convert import build

    build(downloads, target, report)


def _load(folder: Path) -> "SmolLM":
    from memory.models.smollm import SmolLM

    return SmolLM(folder)


# Told "I'm Noor", this model likes to answer "I'm Noor", or "I'm sorry, but as an AI". No wording of the
# instructions cures that without making it repeat one phrase for ever. Ruling out these first words does.
# After "Sure" comes a list that ignores the stored facts.
NEVER_FIRST = ("I", "My", "We", "Our", "Sure")

SMOLLM = Download("SmolLM2-360M-Instruct", _build, _load)
_answers = SharedAnswers()
cleared_on_erase(_answers.clear)
place_in_queue = _answers.place_of


def exact_counter() -> TokenCounter:
    """For a saved request that this model counted. On a computer without the model, it is an estimate."""
    if SMOLLM.folder.exists():
        SMOLLM.start()
        SMOLLM.join()
    return SMOLLM.loaded.counter if SMOLLM.loaded else ESTIMATE


class LocalResponder(Responder):
    name = "SmolLM2, on this computer"
    takes_opening = True

    def __init__(self, context_limit: int = 2048) -> None:
        self.context_limit, self.reply_tokens = context_limit, min(200, context_limit // 4)
        SMOLLM.start()

    @property
    def counter(self) -> TokenCounter:
        return SMOLLM.loaded.counter if SMOLLM.loaded else ESTIMATE

    @property
    def preparing(self) -> bool:
        return SMOLLM.running

    def options(self, context: Context) -> dict[str, Any]:
        start = {"starts_with": context.opening} if context.opening else {"never_starts_with": [*NEVER_FIRST]}
        return {"model": SMOLLM.name, "max_output_tokens": self.reply_tokens, **start}

    def answer(self, context: Context, on_text: OnText) -> Answer:
        model = SMOLLM.wait()
        prompt, limit = model.prompt(context), self.reply_tokens

        def compute() -> Generator[str, None, None]:
            pieces = model.generate(prompt, limit, () if context.opening else NEVER_FIRST)
            return until_repeat(context.opening, pieces)

        pieces, reused = _answers.read((prompt, limit), compute, on_text)
        text = "".join(pieces)
        warning = f"The answer stopped at the limit of {limit} tokens." if len(pieces) >= limit else ""
        return Answer(context.opening + text if text.strip() else "", reused=reused, warning=warning)


def until_repeat(opening: str, pieces: Generator[str, None, None]) -> Generator[str, None, None]:
    """A small greedy model that repeats a line will repeat it for ever, so stop there."""
    text = opening
    with closing(pieces):
        for piece in pieces:
            text += piece
            *earlier, last = [line for line in text.split("\n")[:-1] if line.strip()] or [""]
            if "\n" in piece and len(last.split()) > 3 and last in earlier:
                return
            yield piece
