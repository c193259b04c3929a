"""The night before a class: fetch what is needed, try it, and say what is wrong."""

import secrets
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, cast

from memory import prompts
from memory.activities.course.loading import load_lessons
from memory.activities.rehearsal import rehearse
from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.models.download import Download, Report
from memory.models.embeddings import MINILM
from memory.models.local import LocalResponder, catalog, sizes
from memory.models.providers import responder_for
from memory.runtime.script import load_script
from memory.saving.storage.choice import storage_for
from memory.settings import Settings
from memory.text.words import mentions


def check(config: Config, on_progress: Report) -> Iterator[tuple[bool, str]]:
    """Each line of the report, and whether it is good news."""
    checks: dict[str, Callable[[], str]] = {
        "Saving": lambda: _saving(config),
        "Lessons": lambda: _lessons(config),
        "Local model": lambda: _fetched(_local(config).download, on_progress),
        "Speed": lambda: _speed(_local(config)),
        "Embeddings": lambda: _fetched(MINILM, on_progress),
        "Responder": lambda: _secret_code(config),
        "Demos": lambda: _demos(config, on_progress),
    }
    # With a server it is still fetched, as the fallback for a dead network.
    if config.provider == "quote":
        del checks["Local model"], checks["Speed"]
    if config.provider != "local":
        del checks["Demos"]
    for name, run in checks.items():
        on_progress(f"Checking: {name.lower()}", 0)
        try:
            yield True, f"✓ {name}: {run()}"
        except LabError as error:
            yield False, f"✗ {name}: {error}"


def _saving(config: Config) -> str:
    try:
        config.home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=config.home).close()
    except OSError as error:
        problem = f"{config.home} cannot be written to ({error.strerror})"
        raise LabError(f"{problem}. Set MEMORY_HOME.") from None
    storage_for(config).add("installation", "checks", 1)
    if config.redis_url:
        return f"facts and sessions go in Redis, and your lessons in {config.home}."
    return f"facts and sessions go in {config.home}."


def _lessons(config: Config) -> str:
    lessons, mistakes = load_lessons(config.home)
    if mistakes:
        raise LabError(" ".join(mistakes))
    return f"all {len(lessons)} files load."


def _fetched(model: Download[Any], on_progress: Report) -> str:
    model.start(retry=True)
    while model.running:
        model.join(2)
        on_progress(f"{model.name}: {model.stage}", model.fraction)
    model.wait()
    return f"{model.name} is on this computer, and needs no network."


def _local(config: Config) -> LocalResponder:
    return cast(LocalResponder, responder_for(replace(config, provider="local")))


def _demos(config: Config, on_progress: Report) -> str:
    rehearse(config, on_progress)
    return "the answers of the 45-minute plan are kept, so they will need no wait."


def _speed(local: LocalResponder) -> str:
    """Time a turn that is not in the cache, and say which model suits this computer."""
    local.download.wait()
    instructions = f"Check {secrets.token_hex(2)}. {prompts.INSTRUCTIONS}"
    unseen = Settings(instructions=instructions, long_term=False)
    seconds = Conversation(local, unseen).send("Why is the sky blue?").call.seconds
    timed = f"one short reply takes {seconds:.1f} s on {local.download.name}."
    if local.model not in sizes.SIZES:
        return timed
    on_smallest = seconds / sizes.SIZES[local.model].slowness
    fitting = [sizes.SIZES[model] for model in sizes.fitting_memory()]
    quick = [x for x in fitting if on_smallest * x.slowness <= catalog.SLOW_SECONDS]
    best = quick[0] if quick else fitting[-1]
    advice = f"LOCAL_MODEL={best.name}, the best that suits this computer"
    return f"{timed} Recommended: {advice}."


def _secret_code(config: Config) -> str:
    script = load_script("secret_code")
    settings = script.pin(Settings(strategy="summarize", long_term=False))
    chat = Conversation(responder_for(config), settings)
    reply = [chat.send(line) for line in script.lines][-1].turn.reply
    if chat.history.warning:
        raise LabError(chat.history.warning)
    name = chat.responder.name
    if not mentions(reply, script.trace):
        problem = "did not give the code under summarize"
        raise LabError(f"{name} works, but {problem}: “{reply}”")
    seconds = sum(logged.call.seconds for logged in chat.history.calls)
    return f"{name} remembered the Secret Code under summarize, in {seconds:.1f} s."
