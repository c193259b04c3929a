"""The check for the night before a class: fetch what is needed, try it, and say what is
wrong.
"""

import secrets
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

from memory import prompts
from memory.activities.course.loading import load_lessons
from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.models.download import Download
from memory.models.embeddings import MINILM
from memory.models.local import LocalResponder, catalog
from memory.models.providers import responder_for
from memory.models.responder import OnText
from memory.runtime.script import load_script
from memory.saving.storage.choice import storage_for
from memory.settings import Settings
from memory.text.words import mentions


def check(config: Config, on_progress: OnText) -> Iterator[tuple[bool, str]]:
    """Each line of the report, and whether it is good news."""
    checks: dict[str, Callable[[], str]] = {
        "Saving": lambda: _saving(config),
        "Lessons": lambda: _lessons(config),
        "Local model": lambda: _fetched(_local(config).download, on_progress),
        "Speed": lambda: _speed(_local(config)),
        "Embeddings": lambda: _fetched(MINILM, on_progress),
        "Responder": lambda: _secret_code(config),
    }
    # With a server it is still fetched, as the fallback for a dead network.
    if config.provider == "quote":
        del checks["Local model"], checks["Speed"]
    for name, run in checks.items():
        on_progress(f"Checking: {name.lower()}")
        try:
            yield True, f"✓ {name}: {run()}"
        except LabError as error:
            yield False, f"✗ {name}: {error}"


def _saving(config: Config) -> str:
    try:
        config.home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=config.home).close()
    except OSError as error:
        raise LabError(
            f"{config.home} cannot be written to ({error.strerror}). Set MEMORY_HOME."
        ) from None
    storage_for(config).add("installation", "checks", 1)
    return (
        "facts and sessions go in "
        f"{'Redis, and your lessons in ' if config.redis_url else ''}{config.home}."
    )


def _lessons(config: Config) -> str:
    lessons, mistakes = load_lessons(config.home)
    if mistakes:
        raise LabError(" ".join(mistakes))
    return f"all {len(lessons)} files load."


def _fetched(model: Download[Any], on_progress: OnText) -> str:
    model.start(retry=True)
    while model.running:
        model.join(2)
        on_progress(f"{model.name}: {model.stage}")
    model.wait()
    return f"{model.name} is on this computer, and needs no network."


def _local(config: Config) -> LocalResponder:
    return LocalResponder(
        config.context_limit or catalog.CONTEXT_LIMIT, config.local_model
    )


def _speed(local: LocalResponder) -> str:
    """Time one turn, with nothing of it in the model's cache, and say which model suits
    this computer.
    """
    local.download.wait()
    unseen = Settings(
        instructions=f"Check {secrets.token_hex(2)}. {prompts.INSTRUCTIONS}",
        long_term=False,
    )
    seconds = Conversation(local, unseen).send("Why is the sky blue?").call.seconds
    timed = f"one short reply takes {seconds:.1f} s on {local.download.name}."
    if local.model not in catalog.SIZES:
        return timed
    on_smallest = seconds / catalog.SIZES[local.model].slowness
    sizes = [catalog.SIZES[model] for model in catalog.fitting_memory()]
    quick = [
        size for size in sizes if on_smallest * size.slowness <= catalog.SLOW_SECONDS
    ]
    best = (quick or sizes[-1:])[0].name
    return (
        f"{timed} Recommended: LOCAL_MODEL={best}, the best that suits this computer."
    )


def _secret_code(config: Config) -> str:
    script = load_script("secret_code")
    chat = Conversation(
        responder_for(config),
        script.pin(Settings(strategy="summarize", long_term=False)),
    )
    reply = [chat.send(line) for line in script.lines][-1].turn.reply
    if chat.history.warning:
        raise LabError(chat.history.warning)
    if not mentions(reply, script.trace):
        raise LabError(
            f"{chat.responder.name} works, but did not give the code under summarize: "
            f"“{reply}”"
        )
    seconds = sum(logged.call.seconds for logged in chat.history.calls)
    return (
        f"{chat.responder.name} remembered the Secret Code under summarize, in "
        f"{seconds:.1f} s."
    )
